"""Format 2: what one fetch leaves for the next."""

from sqlite3 import Connection as Database

_SITE = "REFERENCES sites ON DELETE CASCADE"


def type_fetch_memos(db: Database) -> None:
    def entries(topic: str) -> str:
        return f"FROM memos, json_each(memo) WHERE topic = '{topic}'"

    def items(count: int) -> str:
        return ", ".join(f"json_extract(value, '$[{position}]')" for position in range(count))

    for statement in (
        f"CREATE TABLE fetch_cursors (site_id INTEGER {_SITE}, part TEXT NOT NULL, memo TEXT NOT NULL)",
        "CREATE UNIQUE INDEX fetch_cursors_by_site ON fetch_cursors (site_id, part)",
        """CREATE TABLE quota (service TEXT NOT NULL, period TEXT NOT NULL, resets_at INTEGER NOT NULL,
            calls REAL NOT NULL, PRIMARY KEY (service, period)) WITHOUT ROWID""",
        """CREATE TABLE stations (listed_at INTEGER NOT NULL, code TEXT NOT NULL, name TEXT NOT NULL,
            latitude REAL NOT NULL, longitude REAL NOT NULL, elevation REAL, country TEXT NOT NULL,
            since TEXT NOT NULL)""",
        "CREATE TABLE terms_shown (terms TEXT PRIMARY KEY) WITHOUT ROWID",
        f"""CREATE TABLE credits (site_id INTEGER NOT NULL {_SITE}, credit TEXT NOT NULL,
            PRIMARY KEY (site_id, credit)) WITHOUT ROWID""",
        # Open-Meteo's series were fetched for its terrain's height, even where the site had an elevation of its own.
        """INSERT INTO fetch_cursors
            SELECT site_id, substr(topic, 7), iif(source = 'open-meteo',
                json_set(memo, '$.elevation', elevation + json_extract(origin, '$.height_difference_m')), memo)
            FROM memos JOIN sites ON sites.id = site_id WHERE topic IN ('fetch history', 'fetch prompt series')""",
        # Format 1 kept no note of holes, so they are found in the history. Each is due for a look at once.
        """UPDATE fetch_cursors SET memo = json_set(memo, '$.holes', json((
            SELECT json_group_array(json_array(hour + 1, next - 1, newest, newest))
            FROM (SELECT hour, lead(hour) OVER (ORDER BY hour) AS next, max(hour) OVER () AS newest FROM history
                WHERE site_id = fetch_cursors.site_id AND prompt = (part != 'history') AND t2m IS NOT NULL)
            WHERE next > hour + 1 AND EXISTS (SELECT 1 FROM json_each(memo, '$.held')
                WHERE json_extract(value, '$[0]') <= hour AND next <= json_extract(value, '$[1]')))))
            WHERE part != 'history' OR site_id IN (SELECT id FROM sites WHERE source = 'open-meteo')""",
        # Past guidance had three days and no direction, so what was held is wanted again.
        f"""INSERT INTO fetch_cursors
            SELECT site_id, 'guidance from previous-runs', json_group_object(key, json_object('wanted', json(value)))
            {entries("fetch past guidance")} AND type = 'array' GROUP BY site_id""",
        f"INSERT INTO fetch_cursors SELECT NULL, key, value {entries('fetches without history')} AND type != 'null'",
        f"INSERT INTO quota SELECT 'Open-Meteo', key, {items(2)} {entries('open-meteo quota')}",
        f"""INSERT INTO stations SELECT json_extract(memo, '$.listed') * 3600, {items(7)}
            FROM memos, json_each(memo, '$.rows') WHERE topic = 'stations'""",
        f"INSERT INTO terms_shown SELECT key {entries('terms shown')}",
        """INSERT INTO credits
            SELECT DISTINCT site_id, 'Weather data by Open-Meteo.com (https://open-meteo.com), CC BY 4.0'
            FROM memos WHERE topic LIKE 'fetch %' AND topic != 'fetch history'""",
        """DELETE FROM memos WHERE topic LIKE 'fetch%'
            OR topic IN ('open-meteo quota', 'stations', 'station calls', 'terms shown')""",
    ):
        db.execute(statement)
