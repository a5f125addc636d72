"""Format 2: what one scheduled run leaves for the next."""

from sqlite3 import Connection as Database


def drop_migration_log(db: Database) -> None:
    """The format's number says which steps have run."""
    db.execute("DROP TABLE IF EXISTS _sqlite_migrations")
