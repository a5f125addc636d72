"""A site's stored forecasts: which come first, which is the newest, and when one is stale."""

from collections.abc import Sequence

from tempcast.archive.workspace import Workspace
from tempcast.core.forecast import DEFAULT_MODEL, REFERENCES, Kind, Run
from tempcast.core.site import Site
from tempcast.core.summary import Issued
from tempcast.store import forecasts


def ranked_runs(workspace: Workspace, site: Site, kind: Kind, models: Sequence[str] = ()) -> list[Run]:
    """The site's own choice of models first, else `auto`; the references last. Only those of `models`, if given."""
    preferred = [*site.models, DEFAULT_MODEL]

    def rank(run: Run) -> tuple[bool, int]:
        return run.model in REFERENCES, preferred.index(run.model) if run.model in preferred else len(preferred)

    runs = sorted(forecasts.runs(workspace.db, site, kind), key=rank)
    return [run for run in runs if not models or any(map(run.answers_to, models))]


def newest(workspace: Workspace, site: Site, run: Run) -> Issued:
    """The run must have a forecast."""
    db = workspace.db
    _, issued = forecasts.span(db, site, run) or (0, 0)
    return Issued(site, forecasts.load(db, site, run, issued, issued), forecasts.load_summary(db, site, run, issued))
