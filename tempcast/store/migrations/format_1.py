"""Format 1. It is released, so it is never edited."""

from sqlite3 import Connection as Database

_SITE = "site_id INTEGER NOT NULL REFERENCES sites ON DELETE CASCADE"
_QUANTILES = ("q5", "q10", "q20", "q30", "q40", "q50", "q60", "q70", "q80", "q90", "q95")


def create_tables(db: Database) -> None:
    for statement in (
        """CREATE TABLE sites (
            id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE COLLATE NOCASE,
            latitude REAL NOT NULL, longitude REAL NOT NULL, zone TEXT NOT NULL, elevation REAL, source TEXT,
            origin TEXT NOT NULL, thresholds TEXT NOT NULL, models TEXT NOT NULL, watched TEXT NOT NULL,
            excluded TEXT NOT NULL)""",
        """CREATE TABLE memos (
            site_id INTEGER REFERENCES sites ON DELETE CASCADE, topic TEXT NOT NULL, memo TEXT NOT NULL)""",
        "CREATE UNIQUE INDEX memos_by_site ON memos (site_id, topic)",
        f"""CREATE TABLE history (
            {_SITE}, prompt INTEGER NOT NULL, hour INTEGER NOT NULL,
            t2m REAL, d2m REAL, sp REAL, u10 REAL, v10 REAL, tp REAL,
            provisional INTEGER NOT NULL, late INTEGER NOT NULL,
            PRIMARY KEY (site_id, prompt, hour)) WITHOUT ROWID""",
        f"""CREATE TABLE replaced (
            {_SITE}, hour INTEGER NOT NULL, variable TEXT NOT NULL, value REAL NOT NULL,
            replaced_at INTEGER NOT NULL)""",
        "CREATE INDEX replaced_by_site ON replaced (site_id, hour)",
        "CREATE TABLE weather_models (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE)",
        f"""CREATE TABLE guidance (
            {_SITE}, valid INTEGER NOT NULL, model_id INTEGER NOT NULL REFERENCES weather_models,
            known_at INTEGER NOT NULL, t2m REAL NOT NULL, d2m REAL, wind REAL, cloud REAL,
            PRIMARY KEY (site_id, valid, model_id, known_at)) WITHOUT ROWID""",
        f"""CREATE TABLE versions (
            id INTEGER PRIMARY KEY AUTOINCREMENT, {_SITE}, model TEXT NOT NULL, role TEXT NOT NULL,
            options TEXT NOT NULL, horizon INTEGER NOT NULL, first INTEGER NOT NULL, last INTEGER NOT NULL,
            rmse REAL NOT NULL, persistence_rmse REAL NOT NULL, guided INTEGER NOT NULL, code TEXT NOT NULL,
            trained_at INTEGER NOT NULL)""",
        "CREATE INDEX versions_by_site ON versions (site_id, model)",
        """CREATE TABLE weights (
            version_id INTEGER PRIMARY KEY REFERENCES versions ON DELETE CASCADE,
            facts TEXT NOT NULL, arrays BLOB NOT NULL)""",
        f"""CREATE TABLE runs (
            id INTEGER PRIMARY KEY, {_SITE}, model TEXT NOT NULL, kind TEXT NOT NULL, options TEXT NOT NULL,
            label TEXT NOT NULL, UNIQUE (site_id, kind, model, options, label))""",
        """CREATE TABLE forecasts (
            id INTEGER PRIMARY KEY, run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
            issued INTEGER NOT NULL, made_at INTEGER NOT NULL, version_id INTEGER NOT NULL, regime TEXT NOT NULL,
            hours INTEGER NOT NULL, curves BLOB NOT NULL, briefing TEXT)""",
        "CREATE INDEX forecasts_by_run ON forecasts (run_id, issued)",
        f"""CREATE TABLE extremes (
            forecast_id INTEGER NOT NULL REFERENCES forecasts ON DELETE CASCADE,
            kind TEXT NOT NULL, start INTEGER NOT NULL, "end" INTEGER NOT NULL, t2m REAL NOT NULL,
            {", ".join(f"{name} REAL NOT NULL" for name in _QUANTILES)},
            hour INTEGER NOT NULL, threshold REAL NOT NULL, chance REAL NOT NULL, onset INTEGER NOT NULL,
            hours_beyond REAL NOT NULL, PRIMARY KEY (forecast_id, start, kind)) WITHOUT ROWID""",
    ):
        db.execute(statement)


def create_views(db: Database) -> None:
    def time(seconds: str) -> str:
        return f"strftime('%Y-%m-%dT%H:%M:%SZ', {seconds}, 'unixepoch')"

    def curve(position: int) -> str:
        """Read one big-endian 16-bit count of hundredths above -300 °C. SQLite can do so only through hex."""
        word = f"hex(substr(curves, 30 * (lead - 1) + {2 * position + 1}, 2))"
        digits = (f"instr('123456789ABCDEF', substr({word}, {4 - place}, 1)) * {16**place}" for place in range(4))
        return f"(nullif({' + '.join(digits)}, 0) - 30000) / 100.0"

    curves = ("t2m", *_QUANTILES, "persistence", "climatology", "nwp")
    run = f"""sites.name AS site, model, runs.kind AS run, options, label,
        {time("issued * 3600")} AS issued, {time("made_at")} AS made_at, regime"""
    served = """forecasts JOIN runs ON runs.id = run_id JOIN sites ON sites.id = runs.site_id
        AND forecasts.id = (SELECT max(id) FROM forecasts AS revision
                            WHERE revision.run_id = forecasts.run_id AND revision.issued = forecasts.issued)"""
    db.execute(f"""CREATE VIEW hourly_history AS
        SELECT sites.name AS site, {time("hour * 3600")} AS time, t2m, d2m, sp, u10, v10, tp, provisional
        FROM history JOIN sites ON sites.id = site_id WHERE NOT prompt""")
    db.execute(f"""CREATE VIEW hourly_forecasts AS
        WITH RECURSIVE leads (lead) AS (SELECT 1 UNION ALL SELECT lead + 1 FROM leads WHERE lead < 168)
        SELECT {run}, lead, {time("(issued + lead) * 3600")} AS valid,
            {", ".join(f"{curve(position)} AS {name}" for position, name in enumerate(curves))},
            (SELECT t2m FROM history WHERE history.site_id = sites.id AND prompt = 0 AND hour = issued + lead)
                AS observed
        FROM {served} JOIN leads ON lead <= hours
        WHERE runs.kind != 'live' OR (issued + lead) * 3600 > made_at""")
    db.execute(f"""CREATE VIEW highs_and_lows AS
        SELECT {run}, extremes.kind, {time("start * 3600")} AS start, {time('"end" * 3600')} AS "end",
            t2m, {", ".join(_QUANTILES)}, threshold, chance, hours_beyond
        FROM {served} JOIN extremes ON forecast_id = forecasts.id""")
