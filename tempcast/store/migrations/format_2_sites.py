"""Format 2: a site's settings."""

from sqlite3 import Connection as Database


def move_watched_guidance(db: Database) -> None:
    db.execute("ALTER TABLE sites ADD COLUMN watched_guidance TEXT NOT NULL DEFAULT '[]'")
    db.execute("""UPDATE sites SET watched_guidance = json_extract(memo, '$.patterns')
        FROM memos WHERE site_id = sites.id AND topic = 'watched guidance'""")
