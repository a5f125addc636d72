"""Which models a site runs, and which of their stored versions can still forecast."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from tempcast.archive.growth import GROWTH, is_outgrown
from tempcast.archive.workspace import Workspace
from tempcast.core.arrays import Mask, known_mean
from tempcast.core.clock import DAY, Hour, current_hour
from tempcast.core.forecast import DEFAULT_MODEL, REFERENCES
from tempcast.core.record import Record
from tempcast.core.site import Site
from tempcast.core.version import Trained, Version
from tempcast.engine.lineup import Lineup
from tempcast.engine.predicting import Forecaster
from tempcast.engine.training import SAMPLED_GUIDANCE, extension_for, sampled_guidance
from tempcast.plugin.registry import installed, is_available
from tempcast.store import guidance, samples, versions
lazy from tempcast.engine.fitting import LONGEST_TRAINING

UPDATE_AFTER = 7 * DAY  # hours of readings that a model has not seen

_MATERIAL = 0.3  # °C, as the root mean square of the change
_MATERIAL_IN_GUIDANCE = 2.0  # more, because a further weather model moves the mean too
_GONE = 3.0  # °C that a removed or excluded reading counts as


def site_models(workspace: Workspace, site: Site) -> list[str]:
    """The site's own choice, or else `auto`, every trained model and the references. The references come last."""
    idle = idle_models(workspace, site)
    chosen = [model for model in site.models if model not in idle]
    trained = [version.model for version in versions.current(workspace.db, site) if version.model not in idle]
    models = dict.fromkeys(chosen or [DEFAULT_MODEL, *trained, *REFERENCES])
    if len(models) > 1 and not workspace.has_current_guidance(site):
        models.pop("nwp", None)
    return sorted(models, key=REFERENCES.__contains__)


def main_models(workspace: Workspace, site: Site) -> list[str]:
    """Those whose forecast may be served, the preferred one first. References count only where there is no other."""
    models = site_models(workspace, site)
    return [model for model in models if model not in REFERENCES] or models


def idle_models(workspace: Workspace, site: Site) -> list[str]:
    """Those that this install cannot run. One that the site names and nobody provides is left to fail aloud."""
    named = [model for model in site.models if model in installed().models]
    wanted = named if site.models else [version.model for version in versions.current(workspace.db, site)]
    return [model for model in wanted if not is_available(model)]


def usable(workspace: Workspace, site: Site, version: Version | None, hours: int) -> Forecaster | None:
    """Load a version, unless its code or the data that it learned from has changed since.

    It comes with the extension that `hours` needs, if that has been trained.
    """
    if version is None:
        return None
    lineup = Lineup.of(version.model, version.options)
    covered = lineup.guided and not version.guided and guidance.span(workspace.db, site)
    missed_guidance = covered and covered[0] < version.last - 3 * DAY
    if version.code != lineup.code or missed_guidance:
        return None
    trained = versions.load(workspace.db, version, extension_for(hours))
    return None if _past_has_changed(workspace, site, trained) else Forecaster(trained, lineup)


def live_forecaster(workspace: Workspace, site: Site, model: str, hours: int) -> Forecaster | None:
    """The model's live version, unless it has to be trained again before it forecasts."""
    stored = usable(workspace, site, versions.newest(workspace.db, site, model), hours)
    return None if stored and is_outgrown(workspace, site, stored) else stored


def is_due_for_update(workspace: Workspace, site: Site, model: str) -> bool:
    """After a week of new readings, or sooner while that is a large part of the record."""
    if not (span := workspace.reading_span(site)):
        return False
    tried = versions.last_tried(workspace.db, site, model) or 0
    due_at = tried + min(max(GROWTH * (tried - span[0]), DAY), UPDATE_AFTER)
    # The span is quicker to read, but it counts a stuck sensor's readings, from which nothing can be learned.
    return span[1] >= due_at and workspace.last_reading(site) >= due_at


def training_record(workspace: Workspace, site: Site, until: Hour | None) -> Record:
    last = workspace.known_past(site)[1]
    if until is None:  # the guidance may begin after the last reading
        return workspace.record(site, last - LONGEST_TRAINING, max(last, current_hour()))
    return workspace.record(site, min(until, last) - LONGEST_TRAINING, until).until(until)


def record_of(workspace: Workspace, site: Site, trained: Trained) -> Record:
    """What a version was trained on. Its newest guidance may have arrived after its last reading."""
    record = training_record(workspace, site, None)
    known = record.guidance.known_by(trained.sample.facts["known_by"])
    return replace(record.until(trained.version.last), guidance=known)


def _past_has_changed(workspace: Workspace, site: Site, trained: Trained) -> bool:
    """Whether readings or guidance have been corrected, removed or excluded by enough to matter."""
    then, version = trained.sample.arrays, trained.version

    def is_excluded(periods: Iterable[Sequence[Hour]]) -> Mask:
        return np.array([(then["hours"] >= first) & (then["hours"] <= last) for first, last in periods]).any(axis=0)

    change = np.nan_to_num(samples.t2m_at(workspace.db, site, then["hours"]) - then["t2m"], nan=_GONE)
    change = np.where(is_excluded(site.excluded) != is_excluded(trained.sample.facts["excluded"]), _GONE, change)
    if known_mean(change**2) > _MATERIAL**2:
        return True
    if not version.guided:
        return False
    now = sampled_guidance(
        guidance.load(workspace.db, site, version.last - SAMPLED_GUIDANCE, version.last), version.last
    )
    return bool(known_mean((now - then["guidance"]) ** 2) > _MATERIAL_IN_GUIDANCE**2)
