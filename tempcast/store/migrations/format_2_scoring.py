"""Format 2: other people's forecasts, and the sums that spare `daily` from scoring the whole record again."""

from sqlite3 import Connection as Database

_SITE = "site_id INTEGER NOT NULL REFERENCES sites ON DELETE CASCADE"
_QUANTILES = ("q5", "q10", "q20", "q30", "q40", "q50", "q60", "q70", "q80", "q90", "q95")


def add_rivals(db: Database) -> None:
    db.execute(f"""CREATE TABLE rivals (
        id INTEGER PRIMARY KEY, {_SITE}, name TEXT NOT NULL, watched TEXT NOT NULL DEFAULT '[]',
        UNIQUE (site_id, name))""")
    columns = f"""rival_id INTEGER NOT NULL REFERENCES rivals ON DELETE CASCADE, valid INTEGER NOT NULL,
        known_at INTEGER NOT NULL, {", ".join(f"{name} REAL" for name in ("t2m", *_QUANTILES))}"""
    db.execute(f"CREATE TABLE rival_forecasts ({columns}, PRIMARY KEY (rival_id, valid, known_at)) WITHOUT ROWID")
    db.execute(f"""CREATE TABLE rival_forecasts_before (
        import_id INTEGER NOT NULL REFERENCES imports ON DELETE CASCADE, existed INTEGER NOT NULL, {columns},
        PRIMARY KEY (import_id, rival_id, valid, known_at)) WITHOUT ROWID""")


def add_tallies(db: Database) -> None:
    """Triggers drop a tally when anything that it was made from changes, whoever changes it."""
    db.execute(f"""CREATE TABLE tallies (
        {_SITE}, topic TEXT NOT NULL, first INTEGER NOT NULL, last INTEGER NOT NULL, read_from INTEGER NOT NULL,
        read_to INTEGER NOT NULL, basis TEXT NOT NULL, facts TEXT NOT NULL, arrays BLOB NOT NULL,
        PRIMARY KEY (site_id, topic, first))""")
    db.execute("CREATE INDEX tallies_by_reach ON tallies (site_id, read_to, read_from)")
    touched = {
        "history": "site_id = ROW.site_id AND read_to >= ROW.hour AND read_from <= ROW.hour",
        "guidance_blocks": "site_id = ROW.site_id AND read_to >= ROW.first AND read_from <= ROW.last",
        "forecasts": """site_id = (SELECT site_id FROM runs WHERE id = ROW.run_id) AND read_to >= ROW.issued
            AND read_from <= ROW.issued AND topic = (SELECT kind FROM runs WHERE id = ROW.run_id)""",
        "rival_forecasts": """site_id = (SELECT site_id FROM rivals WHERE id = ROW.rival_id)
            AND read_to >= ROW.valid AND read_from <= ROW.valid""",
    }
    for table, condition in touched.items():
        for event, row in (("INSERT", "NEW"), ("UPDATE", "NEW"), ("DELETE", "OLD")):
            _drop_tallies(db, event, table, condition.replace("ROW", row))
    _drop_tallies(db, "DELETE", "runs", "site_id = OLD.site_id AND topic = OLD.kind")
    _drop_tallies(db, "DELETE", "rivals", "site_id = OLD.site_id")


def _drop_tallies(db: Database, event: str, table: str, condition: str) -> None:
    db.execute(f"""CREATE TRIGGER {table}_{event.lower()}_drops_tallies AFTER {event} ON {table}
        BEGIN DELETE FROM tallies WHERE {condition}; END""")
