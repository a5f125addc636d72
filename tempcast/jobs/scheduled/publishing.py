"""The files that a run writes: each site's JSON and page, and the index."""

import logging
from collections.abc import Sequence
from functools import partial

from tempcast.archive.situation import situation
from tempcast.archive.workspace import Workspace
from tempcast.core.progress import track
from tempcast.core.site import Site
from tempcast.core.situation import Situation
from tempcast.reports.data.site_json import render_json
from tempcast.reports.files import INDEX, json_name, page_name, write_if_changed
from tempcast.store import recent_scores
lazy from tempcast.jobs.pages import Slots, publish, publish_forecast, publish_index
lazy from tempcast.jobs.report import overview
lazy from tempcast.jobs.scheduled.lock import pages_lock
lazy from tempcast.jobs.verify import review
lazy from tempcast.reports.html.index import standing_slot
lazy from tempcast.reports.html.markup import Html
lazy from tempcast.reports.html.page import record_slot
lazy from tempcast.reports.html.record import record_section, standing
lazy from tempcast.reports.verdict import drift_warnings
lazy from tempcast.results.run import RunLog, SiteLog
lazy from tempcast.results.verification import Review

log = logging.getLogger(__name__)


def write_json(workspace: Workspace, situation: Situation) -> None:
    path = workspace.settings.reports_folder / json_name(situation.site)
    workspace.protect(path)
    write_if_changed(path, render_json(situation))


def republish(workspace: Workspace, now: Situation) -> None:
    """Put a forecast that was served by hand into the files that the site's runs have written."""
    folder = workspace.settings.reports_folder
    if (folder / json_name(now.site)).exists():
        write_json(workspace, now)
    if (folder / page_name(now.site)).exists():
        with pages_lock(workspace):
            publish_forecast(workspace, now)
            if (folder / INDEX).exists():
                publish_index(workspace, folder, [now])


def refresh_pages(workspace: Workspace, run: RunLog) -> None:
    """Put the run's forecasts on the pages and the index. Call it under the round's lock."""

    def refresh(each: SiteLog) -> None:
        # A site that could not be forecast has no situation yet, and its page must come to say that it is stale.
        now = each.situation or situation(workspace, each.site)
        with pages_lock(workspace):
            publish_forecast(workspace, now)

    def refresh_index() -> None:
        with pages_lock(workspace):
            publish_index(workspace, workspace.settings.reports_folder, run.situations)

    for each in run.sites.values():
        run.attempt(each.site, "report", partial(refresh, each))
    run.attempt(None, "report", refresh_index)


def verify_and_report(workspace: Workspace, sites: Sequence[Site], run: RunLog, *, pages: bool) -> None:
    """Score each site once, for both its page and the run's summary."""
    unit, standings = workspace.settings.unit, dict[str, Html]()

    def fill(name: str, slots: Slots) -> None:
        with pages_lock(workspace):
            publish(workspace, workspace.settings.reports_folder / name, slots=slots)

    def add_record(site: Site, past: Review) -> None:
        shown = overview(workspace, past, keep=True)
        fill(page_name(site), {record_slot(unit): record_section(shown, unit)})
        standings[standing_slot(site, unit)] = standing(shown.scored, unit)

    for site in track(sites, "Verifying"):
        past = run.attempt(site, "verify", partial(review, workspace, site, keep=True, scores_only=not pages))
        if not past:
            continue
        verification = past.verification
        run[site].score, run[site].drifting = verification.recent, [drift.model for drift in verification.drifts]
        recent_scores.save(workspace.db, site, verification.recent)
        for warning in drift_warnings(verification, unit):
            log.warning("%s: %s", site.name, warning)
        if pages:
            run.attempt(site, "report", partial(add_record, site, past))
    if pages:
        run.attempt(None, "report", partial(fill, INDEX, standings))
