"""What a fetch will cost in Open-Meteo's weighted calls, said before it starts."""

import logging
import math
from collections.abc import Sequence
from functools import partial
from itertools import accumulate

from tempcast.archive.workspace import Workspace
from tempcast.core import clock
from tempcast.core.errors import TempcastError
from tempcast.ingest.download import (
    HISTORY,
    PAST,
    PROMPT,
    Job,
    prompt_periods,
    request_for,
    shared_memo,
    stored_span,
)
from tempcast.plugin.registry import build_source
from tempcast.sources.guidance import open_meteo as guidance
from tempcast.sources.history import reanalysis as archive
from tempcast.sources.open_meteo import quota
from tempcast.sources.spans import DEFAULT_START

log = logging.getLogger(__name__)


def cost(workspace: Workspace, job: Job) -> float:
    """The calls that a job needs if nothing has to be asked twice."""
    request = partial(request_for, workspace, job)
    calls = guidance.live_cost(request(PAST)) if job.end is None else 0.0
    span = stored_span(workspace, job.site)
    if job.source:
        starts = [start for start in (job.start, span and span[0]) if start is not None] or [DEFAULT_START]
        try:
            source = build_source(job.source)
            final = archive.plan_final(request(HISTORY)) if isinstance(source, archive.Reanalysis) else []
        except TempcastError:  # the download will say why
            return calls
        span = min([*starts, *(start for start, _ in final)]), clock.current_hour()
        prompt = archive.plan_prompt(request(PROMPT), prompt_periods(workspace, job, span[0])) if source.delayed else []
        calls += archive.cost(final + prompt)
    return calls + (guidance.past_cost(request(PAST), span) if span else 0)


def announce_cost(workspace: Workspace, costs: Sequence[float]) -> None:
    """Warn of a job that cannot fit the free quota, and mention one that has to be paced. One cost for each site."""
    if workspace.settings.open_meteo_key:
        return
    total, left = sum(costs), partial(quota.left, partial(shared_memo, workspace))
    today = min(left(quota.DAILY), left(quota.MONTHLY))
    needs = f"This needs about {total:,.0f} of Open-Meteo's weighted calls"
    if total > today:
        fitting = sum(spent <= today for spent in accumulate(sorted(costs)))
        days = math.ceil((total - today) / quota.DAILY.calls)
        log.warning(
            f"{needs}, and the free quota has {today:,.0f} left today: enough for {fitting} of {len(costs)} sites. "
            f"Fetch again on at least {days} more day{'s' * (days > 1)} to finish, ask for less with --from, "
            "or set a paid open_meteo_key."
        )
    elif total > left(quota.HOURLY):
        log.warning(f"{needs}, more than the free quota has left this hour, so it cannot finish before the next.")
    elif minutes := int(total // quota.MINUTELY.calls):
        log.info(f"{needs}. At the free {quota.MINUTELY.calls} a minute, expect about {minutes} min of waiting.")
