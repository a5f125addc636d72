"""Format 2: what importing remembers."""

from sqlite3 import Connection as Database

_SITE = "site_id INTEGER NOT NULL REFERENCES sites ON DELETE CASCADE"


def move_answers(db: Database) -> None:
    db.execute(f"""CREATE TABLE layouts (
        {_SITE}, layout TEXT NOT NULL, tz TEXT, dates TEXT, station TEXT, columns TEXT NOT NULL, units TEXT NOT NULL,
        sheet TEXT, rain TEXT, head TEXT, unit TEXT, title TEXT, serial TEXT, PRIMARY KEY (site_id, layout))""")
    answers = ", ".join(f"json_extract(value, '$.{name}')" for name in ("tz", "dates", "station", "columns", "units"))
    db.execute(f"""INSERT INTO layouts (site_id, layout, tz, dates, station, columns, units, sheet)
        SELECT site_id, key, {answers}, json_extract(memo, '$.sheet')
        FROM memos, json_each(memo) WHERE topic = 'import' AND key != 'sheet'""")


def move_watched_files(db: Database) -> None:
    db.execute(f"""CREATE TABLE watched_files (
        {_SITE}, path TEXT NOT NULL, modified_ns INTEGER NOT NULL, size INTEGER NOT NULL,
        changed_ns INTEGER NOT NULL DEFAULT 0, digest TEXT NOT NULL DEFAULT '', read_until INTEGER NOT NULL DEFAULT 0,
        said TEXT NOT NULL DEFAULT '[]', PRIMARY KEY (site_id, path))""")
    db.execute("""INSERT INTO watched_files (site_id, path, modified_ns, size)
        SELECT site_id, key, json_extract(value, '$[0]'), json_extract(value, '$[1]')
        FROM memos, json_each(memo) WHERE topic = 'watched files'""")


def add_recent_readings(db: Database) -> None:
    db.execute(f"""CREATE TABLE recent_readings (
        {_SITE}, taken_at INTEGER NOT NULL, received_at INTEGER NOT NULL,
        t2m REAL, d2m REAL, sp REAL, u10 REAL, v10 REAL, tp REAL, PRIMARY KEY (site_id, taken_at)) WITHOUT ROWID""")


def add_undo(db: Database) -> None:
    db.execute("ALTER TABLE replaced ADD COLUMN watched_file TEXT")
    db.execute(f"""CREATE TABLE imports (
        id INTEGER PRIMARY KEY, {_SITE}, imported_at INTEGER NOT NULL, files TEXT NOT NULL, undone_at INTEGER,
        guidance_written BLOB, guidance_before BLOB)""")
    db.execute("CREATE INDEX imports_by_site ON imports (site_id, imported_at)")
    for table in ("history", "recent_readings", "layouts"):
        columns = db.execute("SELECT name, type, pk FROM pragma_table_info(?)", [table]).fetchall()
        db.execute(f"""CREATE TABLE {table}_before (
            import_id INTEGER NOT NULL REFERENCES imports ON DELETE CASCADE, existed INTEGER NOT NULL,
            {", ".join(f"{name} {kind}" for name, kind, _ in columns)},
            PRIMARY KEY (import_id, {", ".join(name for name, _, is_key in columns if is_key)})) WITHOUT ROWID""")


def drop_memos(db: Database) -> None:
    """Every topic has moved to a table of its own by now."""
    db.execute("DROP TABLE memos")
