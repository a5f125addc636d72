"""Format 2: guidance."""

from sqlite3 import Connection as Database


def add_direction(db: Database) -> None:
    db.execute("ALTER TABLE guidance ADD COLUMN direction REAL")
