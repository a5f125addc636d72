"""Training a model for a horizon, so that its first two days do not depend on that horizon."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from tempcast.core.arrays import Floats, scattered
from tempcast.core.clock import DAY, HOUR, Hour
from tempcast.core.forecast import DEFAULT_HOURS
from tempcast.core.guidance import Guidance
from tempcast.core.record import Record
from tempcast.core.version import State, Trained
lazy from tempcast.engine.fitting import fit_version

SAMPLED_GUIDANCE = 3 * DAY  # hours, up to the last one that a version learned from

_SAMPLED_HOURS = 400  # from the whole record, and as many again from its last month


def train_model(
    record: Record, model: str, options: Mapping[str, Any], hours: int, previous: Trained | None = None
) -> Trained:
    """A version for the first two days, with an extension if `hours` reaches further. It continues `previous`."""
    trained = fit_version(record, model, options, DEFAULT_HOURS, previous)
    trained = replace(trained, sample=_sample(record, trained.version.last))
    return extend(trained, record, hours, previous and previous.extension)


def extend(trained: Trained, record: Record, hours: int, previous: Trained | None = None) -> Trained:
    """Add the extension that `hours` needs, if it needs one."""
    if not (horizon := extension_for(hours)):
        return trained
    start = previous if previous and previous.version.horizon == horizon else None
    return replace(
        trained, extension=fit_version(record, trained.version.model, trained.version.options, horizon, start)
    )


def extension_for(hours: int) -> int | None:
    """Its horizon, in whole days so that a model has few of them."""
    return -(-hours // DAY) * DAY if hours > DEFAULT_HOURS else None


def sampled_guidance(guidance: Guidance, last: Hour) -> Floats:
    hours = np.arange(last - SAMPLED_GUIDANCE, last + 1)
    return guidance.outlook(hours[None], np.array([last * HOUR])).mean.ravel()


def _sample(record: Record, last: Hour) -> State:
    """Some of the stored values, from which a later forecast can tell whether this past has been corrected."""
    known = record.history.observed
    hours = np.union1d(*(part[scattered(len(part), _SAMPLED_HOURS)] for part in (known, known[-30 * DAY :])))
    arrays = {"hours": hours, "t2m": record.history.t2m_at(hours), "guidance": sampled_guidance(record.guidance, last)}
    return State(arrays, {"excluded": record.site.excluded, "known_by": int(record.guidance.known_at.max(initial=0))})
