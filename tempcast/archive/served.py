"""Which forecast a site serves, and when that turns stale."""

from collections.abc import Sequence
from itertools import pairwise

from tempcast.archive.workspace import Workspace
from tempcast.core import clock
from tempcast.core.clock import DAY, HOUR, Instant
from tempcast.core.forecast import DEFAULT_MODEL, REFERENCES, Kind, Run
from tempcast.core.site import Site
from tempcast.core.summary import Issued
from tempcast.store import forecasts, history, servings
from tempcast.store.database import transaction
from tempcast.store.servings import Job, Serving

_A_DAY = DAY * HOUR
_SLACK, _LEAST_SLACK = 0.25, 2 * HOUR  # by which a run may be late
_FEWEST_GAPS = 3  # between runs, to tell how often they come

LONGEST_FRESH = int(_A_DAY * (1 + _SLACK))


def served(workspace: Workspace, site: Site) -> Issued | None:
    current = servings.current(workspace.db, site)
    return forecasts.load_one(workspace.db, site, current.forecast_id) if current else None


def stale_at(workspace: Workspace, site: Site) -> Instant | None:
    """Of the served forecast."""
    current = servings.current(workspace.db, site)
    return current.stale_at if current else None


def shelf_life(workspace: Workspace, site: Site) -> int:
    """The seconds for which the site's forecasts stay fresh."""
    current = servings.current(workspace.db, site)
    return current.stale_at - current.made_at if current else LONGEST_FRESH


def is_served_stale(workspace: Workspace, site: Site) -> bool:
    """Also if nothing is served."""
    return clock.now() > (stale_at(workspace, site) or 0)


def is_fresh(workspace: Workspace, site: Site, run: Run) -> bool:
    """Of a run's newest forecast. Only the served one is expected more often than daily."""
    latest, main = newest(workspace, site, run), served(workspace, site)
    if main and main.forecast.run == run:
        return not is_served_stale(workspace, site)
    return latest is not None and clock.now() <= latest.made_at + LONGEST_FRESH


def serve(workspace: Workspace, site: Site, model: str, job: Job) -> bool:
    """Serve the live forecast that this model made last. Return whether another was served until now."""
    db = workspace.db
    with transaction(db):
        current, forecast_id = servings.current(db, site), forecasts.find(db, site, Run(model))
        if forecast_id and not (current and current.forecast_id == forecast_id):
            made_at, readings = forecasts.load_one(db, site, forecast_id).made_at, history.span(db, site)
            gap = _usual_gap([*servings.recent(db, site), Serving(forecast_id, job, made_at, 0, None)])
            servings.save(
                db, site, Serving(forecast_id, job, made_at, made_at + _allowance(gap), readings and readings[1] * HOUR)
            )
    return forecast_id != (current and current.forecast_id)


def ranked_runs(workspace: Workspace, site: Site, kind: Kind, models: Sequence[str] = ()) -> list[Run]:
    """The site's own choice of models first, else `auto`; the references last. Only those of `models`, if given.

    A look at another horizon is left out, unless it is named in full or its model has no other live forecasts.
    """
    preferred, runs = [*site.models, DEFAULT_MODEL], forecasts.runs(workspace.db, site, kind)

    def rank(run: Run) -> tuple[bool, int]:
        return run.model in REFERENCES, preferred.index(run.model) if run.model in preferred else len(preferred)

    def is_wanted(run: Run) -> bool:
        if run.is_look and Run(run.model) in runs:
            return run.name.lower() in map(str.lower, models)
        return not models or any(map(run.answers_to, models))

    return sorted(filter(is_wanted, runs), key=rank)


def newest(workspace: Workspace, site: Site, run: Run) -> Issued | None:
    """The run's forecast that was made last."""
    found = forecasts.find(workspace.db, site, run)
    return forecasts.load_one(workspace.db, site, found) if found else None


def _allowance(gap: int) -> int:
    return gap + max(int(gap * _SLACK), _LEAST_SLACK)


def _usual_gap(recent: Sequence[Serving]) -> int:
    """The longest wait for a scheduled forecast in the last day, or a whole day until that is known."""
    runs = [each for each in recent if each.job != "forecast"]
    if len(runs) <= _FEWEST_GAPS:
        return _A_DAY
    # A few runs of `daily` within hours are somebody trying it out, not a schedule.
    if runs[-1].job == "daily" and runs[-1].made_at - runs[0].made_at < _A_DAY:
        return _A_DAY
    since = runs[-1].made_at - _A_DAY
    return min(_A_DAY, max(now.made_at - before.made_at for before, now in pairwise(runs) if now.made_at > since))
