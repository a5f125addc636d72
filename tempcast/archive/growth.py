"""How much a site has to learn from, and when that has outgrown a trained model."""

from dataclasses import replace

from tempcast.archive.workspace import Workspace
from tempcast.core.clock import LATEST, Hour
from tempcast.core.site import Site
from tempcast.core.version import Trained
from tempcast.engine.predicting import Forecaster
from tempcast.store import guidance

GROWTH = 0.1  # of a record, that is worth training again for
_FEWEST_NEW_HOURS = 6


def stamped(workspace: Workspace, site: Site, trained: Trained) -> Trained:
    """Note what the store holds now. A model that was trained on less of it on purpose is then left alone."""
    facts = {**trained.sample.facts, "held": _hours_held(workspace, site)}
    return replace(trained, sample=replace(trained.sample, facts=facts))


def is_outgrown(workspace: Workspace, site: Site, forecaster: Forecaster) -> bool:
    """Whether new readings, or past guidance that has since arrived, would teach a model with guidance much more."""
    if not (forecaster.lineup.needs.starts_from_guidance and guidance.span(workspace.db, site)):
        return False

    def has_grown(until: Hour) -> bool:
        pairs = zip(
            _hours_held(workspace, site, until), forecaster.trained.sample.facts.get("held", (0, 0)), strict=True
        )
        return any(now - then >= max(_FEWEST_NEW_HOURS, GROWTH * then) for now, then in pairs)

    # The first look is quick, but it counts readings that are set aside, from which nothing can be learned.
    return has_grown(LATEST) and has_grown(workspace.last_reading(site))


def _hours_held(workspace: Workspace, site: Site, until: Hour = LATEST) -> tuple[int, int]:
    """How many hours the readings span, and how many of those the guidance spans too."""
    read, covered = workspace.reading_span(site), guidance.span(workspace.db, site)
    if not read:
        return 0, 0
    first, last = read[0], min(read[1], until)
    both = min(last, covered[1]) - max(first, covered[0]) if covered else 0
    return last - first, max(both, 0)
