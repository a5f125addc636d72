"""Format 2: a site's crop, and each forecast's dew point, wet bulb, hourly chance of frost and scenarios."""

from sqlite3 import Connection as Database


def add_crop(db: Database) -> None:
    db.execute("ALTER TABLE sites ADD COLUMN crop TEXT")
    db.execute("ALTER TABLE sites ADD COLUMN stage TEXT")


def add_extras(db: Database) -> None:
    db.execute("ALTER TABLE forecasts ADD COLUMN extras BLOB")
    db.execute("""CREATE TABLE details (
        forecast_id INTEGER PRIMARY KEY REFERENCES forecasts ON DELETE CASCADE, run_id INTEGER NOT NULL,
        briefing TEXT NOT NULL, members BLOB NOT NULL)""")
    db.execute("CREATE INDEX details_by_run ON details (run_id)")
    columns = f"{_word(0)} / 100.0 AS d2m, {_word(1)} / 100.0 AS wet_bulb, {_word(2)} / 10000.0 AS chance_below"
    for view in ("hourly_forecasts", "served_forecasts"):
        [statement] = db.execute("SELECT sql FROM sqlite_master WHERE name = ?", [view]).fetchone()
        db.execute(f"DROP VIEW {view}")
        db.execute(statement.replace("AS observed", f"AS observed, {columns}"))


def _word(position: int) -> str:
    """SQLite can read a number from a blob only through hex."""
    word = f"hex(substr(extras, 6 * (lead - 1) + {2 * position + 1}, 2))"
    digits = (f"instr('123456789ABCDEF', substr({word}, {4 - place}, 1)) * {16**place}" for place in range(4))
    return f"iif(extras IS NULL, NULL, nullif({' + '.join(digits)}, 0) - 30000)"
