"""What a fetch will take from each service's free quota, said before it starts."""

import logging
import math
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import accumulate

from tempcast.archive.workspace import Workspace
from tempcast.core import clock
from tempcast.ingest.download import window
from tempcast.ingest.parts import HISTORY, PAST, Job, guidance_parts, history_parts, request_for, stored_span
from tempcast.plugin.quota import Quota
from tempcast.sources import spans
from tempcast.store import fetching

log = logging.getLogger(__name__)


def cost(workspace: Workspace, job: Job) -> Counter[Quota]:
    """The calls that a job needs if nothing has to be asked twice. For a scheduled run, those that cannot wait."""
    calls: Counter[Quota] = Counter()
    span = stored_span(workspace, job.site)
    if job.source:  # the history will reach from the earliest hour ever asked for until now
        wanted = fetching.cursor(workspace.db, *job.cursor_key(HISTORY)).get("wanted", [])
        starts = [each[0] for each in (*wanted, span, (job.start,)) if each and each[0] is not None]
        span = min(starts, default=spans.DEFAULT_START), clock.current_hour()
    with suppress(Exception):  # the download will say why
        for part in (*history_parts(job), *guidance_parts(job)):
            if part.quota and (job.patience or part.kind != PAST):
                request = request_for(workspace, job, part, span)
                weight = part.cost(request if job.patience else replace(request, window=window(job)))
                calls[part.quota] += weight  # type: ignore[assignment]  # a Counter adds up fractions too
    return calls


def announce_cost(workspace: Workspace, costs: Sequence[Counter[Quota]]) -> None:
    """Warn of a job that cannot fit a free quota, and mention one that has to be paced. One cost for each site."""
    for quota in sum(costs, Counter()):
        if not quota.is_lifted(workspace.settings):
            _announce(workspace, quota, [each[quota] for each in costs])


def _announce(workspace: Workspace, quota: Quota, costs: Sequence[float]) -> None:
    total, left = sum(costs), partial(quota.left, fetching.SharedInStore(workspace.db))
    today = min(left("day"), left("month"))
    needs = f"This needs about {total:,.0f} of {quota.service}'s weighted calls"
    if total > today:
        fitting = sum(spent <= today for spent in accumulate(sorted(costs)))
        days = math.ceil((total - today) / quota.limits.get("day", total))
        log.warning(
            f"{needs}, and the free quota has {today:,.0f} left today: enough for {fitting} of {len(costs)} sites. "
            f"Fetch again on at least {days} more day{'s' * (days > 1)} to finish, ask for less with --from, "
            f"or {quota.way_out}."
        )
    elif total > left("hour"):
        log.warning(f"{needs}, more than the free quota has left this hour, so it cannot finish before the next.")
    elif minutes := int(total // quota.limits.get("minute", math.inf)):
        log.info(f"{needs}. At the free {quota.limits['minute']} a minute, expect about {minutes} min of waiting.")
