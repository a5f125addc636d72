"""Format 2: a version that was trained on only a few days has no score."""

from sqlite3 import Connection as Database


def allow_unscored(db: Database) -> None:
    # Most releases of SQLite cannot drop a NOT NULL, so each column is replaced by a copy.
    for column in ("rmse", "persistence_rmse"):
        db.execute("ALTER TABLE versions ADD COLUMN copy REAL")
        db.execute(f"UPDATE versions SET copy = {column}")
        db.execute(f"ALTER TABLE versions DROP COLUMN {column}")
        db.execute(f"ALTER TABLE versions RENAME COLUMN copy TO {column}")
