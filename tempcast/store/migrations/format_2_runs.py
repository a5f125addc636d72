"""Format 2: what one scheduled run leaves for the next."""

from sqlite3 import Connection as Database


def drop_migration_log(db: Database) -> None:
    """The format's number says which steps have run."""
    db.execute("DROP TABLE IF EXISTS _sqlite_migrations")


def move_bases_and_notices(db: Database) -> None:
    db.execute("""CREATE TABLE bases (
        site_id INTEGER NOT NULL REFERENCES sites ON DELETE CASCADE, model TEXT NOT NULL, digest TEXT NOT NULL,
        version_id INTEGER NOT NULL, made_at INTEGER NOT NULL, PRIMARY KEY (site_id, model)) WITHOUT ROWID""")
    db.execute("""INSERT INTO bases
        SELECT site_id, key, json_extract(value, '$[0]'), json_extract(value, '$[1]'), json_extract(value, '$[2]')
        FROM memos, json_each(memo) WHERE topic = 'daily basis'""")
    db.execute("""CREATE TABLE notices (
        site_id INTEGER REFERENCES sites ON DELETE CASCADE, url INTEGER NOT NULL, subject TEXT NOT NULL,
        forget_at INTEGER NOT NULL)""")
    db.execute("""INSERT INTO notices SELECT site_id, url.key + 1, sent.key, sent.value
        FROM memos, json_each(memo) AS url, json_each(url.value) AS sent WHERE topic = 'alerts'""")


def add_recent_scores(db: Database) -> None:
    db.execute("""CREATE TABLE recent_scores (
        site_id INTEGER PRIMARY KEY REFERENCES sites ON DELETE CASCADE, day INTEGER NOT NULL, model TEXT NOT NULL,
        mae REAL NOT NULL, bias REAL NOT NULL, hours INTEGER NOT NULL, provisional INTEGER NOT NULL)""")
