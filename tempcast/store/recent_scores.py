"""Each site's recent score as `daily` last worked it out, so that a forecast can show it without verifying."""

from dataclasses import asdict

from tempcast.core import clock
from tempcast.core.recent_score import RecentScore
from tempcast.core.site import Site
from tempcast.store.database import Database, upsert

_KEPT = 2  # days


def load(db: Database, site: Site, model: str) -> RecentScore | None:
    query = (
        "SELECT model, mae, bias, hours, provisional FROM recent_scores WHERE site_id = ? AND model = ? AND day >= ?"
    )
    row = db.execute(query, [site.id, model, _today() - _KEPT]).fetchone()
    return RecentScore(*row) if row else None


def save(db: Database, site: Site, score: RecentScore | None) -> None:
    if score and score != load(db, site, score.model):
        upsert(db, "recent_scores", {"site_id": site.id, "day": _today(), **asdict(score)})


def _today() -> int:
    return clock.current_hour() // clock.DAY
