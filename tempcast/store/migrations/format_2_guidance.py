"""Format 2: guidance gains the wind's direction, and moves into blocks. Its table lives on as a view."""

from sqlite3 import Connection as Database

import numpy as np

from tempcast.store.guidance_blocks import LONGEST_BLOCK, pack

_FIELDS = ("t2m", "d2m", "wind", "cloud", "direction")


def pack_guidance(db: Database) -> None:
    db.execute("""CREATE TABLE guidance_blocks (
        id INTEGER PRIMARY KEY AUTOINCREMENT, site_id INTEGER NOT NULL REFERENCES sites ON DELETE CASCADE,
        model_id INTEGER NOT NULL REFERENCES weather_models, first INTEGER NOT NULL, last INTEGER NOT NULL,
        known_at INTEGER NOT NULL, known_step INTEGER NOT NULL, fields BLOB NOT NULL)""")
    db.execute("CREATE INDEX guidance_blocks_by_site ON guidance_blocks (site_id, last)")
    query = "SELECT known_at, valid, t2m, d2m, wind, cloud, NULL FROM guidance WHERE site_id = ? AND model_id = ?"
    for series in db.execute("SELECT DISTINCT site_id, model_id FROM guidance").fetchall():
        rows = np.array(db.execute(query, series).fetchall(), float)
        blocks = pack(rows[:, 0].astype(np.int64), rows[:, 1].astype(np.int64), rows[:, 2:])
        db.executemany(f"INSERT INTO guidance_blocks VALUES (NULL{', ?' * 7})", (series + block for block in blocks))
    db.execute("DROP TABLE guidance")
    db.execute(f"""CREATE VIEW guidance AS
        WITH RECURSIVE hours (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM hours WHERE n + 1 < {LONGEST_BLOCK})
        SELECT site_id, first + n AS valid, model_id, known_at + n * known_step AS known_at,
            {", ".join(f"{_field(position)} AS {name}" for position, name in enumerate(_FIELDS))}
        FROM guidance_blocks CROSS JOIN hours WHERE n <= last - first""")


def _field(position: int) -> str:
    """SQLite can read a number from a blob only through hex."""
    word = f"hex(substr(fields, {2 * len(_FIELDS)} * n + {2 * position + 1}, 2))"
    digits = (f"instr('123456789ABCDEF', substr({word}, {4 - place}, 1)) * {16**place}" for place in range(4))
    return f"(nullif({' + '.join(digits)}, 0) - 20000) / 100.0"
