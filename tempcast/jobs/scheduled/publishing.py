"""The files that a run writes: each site's JSON and page, and the index."""

import logging
from collections.abc import Sequence
from functools import partial

from tempcast.archive.workspace import Workspace
from tempcast.core.progress import track
from tempcast.core.site import Site
from tempcast.core.situation import Situation
from tempcast.reports.data.site_json import render_json
from tempcast.reports.files import json_name, page_name, write_if_changed
from tempcast.results.run import RunLog
from tempcast.store import sites as stored_sites
lazy from tempcast.jobs.report import write_index, write_page
lazy from tempcast.jobs.verify import review
lazy from tempcast.reports.verdict import drift_warnings

log = logging.getLogger(__name__)


def write_json(workspace: Workspace, situation: Situation) -> None:
    path = workspace.settings.reports_folder / json_name(situation.site)
    workspace.protect(path)
    write_if_changed(path, render_json(situation))


def verify_and_report(workspace: Workspace, sites: Sequence[Site], run: RunLog, *, pages: bool) -> None:
    """Score each site once, for both its page and the run's summary."""
    folder, rows = workspace.settings.reports_folder, []
    for site in track(sites, "Verifying"):
        past = run.attempt(site, "verify", partial(review, workspace, site, keep=True, scores_only=not pages))
        if not past:
            continue
        verification = past.verification
        run[site].score, run[site].drifting = verification.recent, [drift.model for drift in verification.drifts]
        for warning in drift_warnings(verification, workspace.settings.unit):
            log.warning("%s: %s", site.name, warning)
        if pages:
            rows.append(run.attempt(site, "report", partial(write_page, workspace, past, folder / page_name(site))))
    if pages and len(sites) == len(stored_sites.every(workspace.db)):  # or the index would lose the other sites
        run.attempt(None, "report", partial(write_index, workspace, filter(None, rows), folder))
