"""Format 2: a site's own horizon, the forecast that it serves, and alerts that follow the night."""

from sqlite3 import Connection as Database

_SITE = "site_id INTEGER NOT NULL REFERENCES sites ON DELETE CASCADE"
_LIVE = "forecasts JOIN runs ON runs.id = run_id WHERE runs.site_id = sites.id AND kind = 'live'"


def add_horizon(db: Database) -> None:
    """A site keeps the horizon that most of its live forecasts have had."""
    db.execute("ALTER TABLE sites ADD COLUMN horizon INTEGER NOT NULL DEFAULT 48")
    db.execute("ALTER TABLE sites ADD COLUMN muted TEXT NOT NULL DEFAULT '[]'")
    db.execute(f"""UPDATE sites SET horizon = coalesce(
        (SELECT forecasts.hours FROM {_LIVE} GROUP BY 1 ORDER BY count(*) DESC, forecasts.hours != 48 LIMIT 1), 48)""")
    db.execute("""CREATE TABLE extensions (
        version_id INTEGER NOT NULL REFERENCES weights ON DELETE CASCADE, horizon INTEGER NOT NULL,
        facts TEXT NOT NULL, arrays BLOB NOT NULL, PRIMARY KEY (version_id, horizon))""")


def add_servings(db: Database) -> None:
    """Each site serves the newest forecast of its main model."""
    db.execute(f"""CREATE TABLE servings (
        id INTEGER PRIMARY KEY, {_SITE}, forecast_id INTEGER NOT NULL REFERENCES forecasts ON DELETE CASCADE,
        job TEXT NOT NULL, made_at INTEGER NOT NULL, stale_at INTEGER NOT NULL, reading_at INTEGER)""")
    db.execute("CREATE INDEX servings_by_site ON servings (site_id)")
    db.execute("CREATE INDEX servings_by_forecast ON servings (forecast_id)")
    db.execute("""INSERT INTO servings (site_id, forecast_id, job, made_at, stale_at)
        SELECT site_id, id, 'daily', made_at, made_at + 30 * 3600 FROM (
            SELECT site_id, forecasts.id, made_at, row_number() OVER (PARTITION BY site_id ORDER BY
                model IN ('persistence', 'climatology', 'nwp'), chosen.key IS NULL, chosen.key, model != 'auto',
                forecasts.id DESC) AS place
            FROM forecasts JOIN runs ON runs.id = run_id JOIN sites ON sites.id = site_id
            LEFT JOIN json_each(sites.models) AS chosen ON chosen.value = model
            WHERE kind = 'live' AND (chosen.key IS NOT NULL OR model NOT IN ('persistence', 'climatology', 'nwp')))
        WHERE place = 1""")
    # A forecast from an old reading reaches up to a day further than the longest horizon.
    [hourly] = db.execute("SELECT sql FROM sqlite_master WHERE name = 'hourly_forecasts'").fetchone()
    hourly = hourly.replace("lead < 168", "lead < 192")
    db.execute("DROP VIEW hourly_forecasts")
    db.execute(hourly)
    served = (
        "forecasts.id IN (SELECT forecast_id FROM servings WHERE id IN (SELECT max(id) FROM servings GROUP BY site_id))"
    )
    db.execute(hourly.replace("hourly_forecasts", "served_forecasts").replace("ON lead <=", f"ON {served} AND lead <="))


def add_alerts(db: Database) -> None:
    """Nights and days that were alerted keep their warning."""
    db.execute(f"""CREATE TABLE alerts (
        {_SITE}, url INTEGER NOT NULL, kind TEXT NOT NULL, "end" INTEGER NOT NULL, at INTEGER NOT NULL,
        standing INTEGER NOT NULL, t2m REAL, chance REAL, measured_at INTEGER, confirmed INTEGER NOT NULL DEFAULT 0,
        silence INTEGER, PRIMARY KEY (site_id, url, kind, "end")) WITHOUT ROWID""")
    db.execute("""INSERT INTO alerts (site_id, url, kind, "end", at, standing)
        SELECT site_id, url, rtrim(subject, ' 0123456789'), forget_at / 3600,
            coalesce((SELECT max(made_at) FROM servings WHERE servings.site_id = notices.site_id), 0), 1
        FROM notices WHERE site_id IS NOT NULL""")
    db.execute("DELETE FROM notices WHERE site_id IS NOT NULL")
