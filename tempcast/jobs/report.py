"""Writing a site's page, or every site's with an index."""

from collections.abc import Iterable
from pathlib import Path

from tempcast.archive.served import newest, ranked_runs
from tempcast.archive.situation import situation
from tempcast.archive.workspace import Workspace
from tempcast.core.errors import UsageError
from tempcast.core.forecast import Kind
from tempcast.core.progress import track
from tempcast.core.site import Site
from tempcast.core.situation import Situation
from tempcast.jobs.verify import review
from tempcast.reports.files import INDEX, page_name, write_if_changed
from tempcast.results.overview import Overview
from tempcast.results.verification import Review
lazy from tempcast.reports.html.index import IndexRow, index_row, render_index
lazy from tempcast.reports.html.page import render_page

_EXPLANATIONS = {"attention", "feature_attention", "importance"}


def report(
    workspace: Workspace,
    site: str | None = None,
    out: Path | None = None,
    *,
    backtest: bool = False,
    all_sites: bool = False,
) -> Path:
    """Write a site's page and return its path; or every site's into a folder, and return the index's."""
    sites = workspace.chosen_sites(site, all_sites)
    is_folder = out is None or out.is_dir() or (all_sites and not out.exists() and out.suffix.lower() != ".html")
    if all_sites and not is_folder:
        raise UsageError(f"--all-sites writes a page for each site, so --out must name a folder, not {out}.")
    if out and not is_folder and out.suffix.lower() not in ("", ".html", ".htm"):
        workspace.protect(out)
        raise UsageError(
            f"The report is an HTML page, so --out must end in .html, not {out.suffix}. A browser can print it as PDF."
        )
    target = out or workspace.settings.reports_folder

    def path_of(site: Site) -> Path:
        return target / page_name(site) if is_folder else target

    pages = track(sites, "Writing pages") if all_sites else sites
    rows = [write_page(workspace, review(workspace, each, backtest=backtest), path_of(each)) for each in pages]
    return write_index(workspace, rows, target) if all_sites else path_of(sites[0])


def write_page(workspace: Workspace, past: Review, path: Path) -> IndexRow:
    workspace.protect(path)
    shown = _overview(workspace, past, situation(workspace, past.verification.site))
    write_if_changed(path, render_page(shown, workspace.settings.unit))
    return index_row(shown)


def write_index(workspace: Workspace, rows: Iterable[IndexRow], folder: Path) -> Path:
    workspace.protect(folder / INDEX)
    write_if_changed(folder / INDEX, render_index(rows, workspace.settings.unit))
    return folder / INDEX


def _overview(workspace: Workspace, past: Review, now: Situation) -> Overview:
    """Where nothing is served, the newest other forecast stands in: on a backtest's page, a hindcast too."""
    verification, site = past.verification, past.verification.site
    kinds: list[Kind] = ["live", "hindcast"] if verification.kind == "backtest" else ["live"]
    runs = [run for kind in kinds for run in ranked_runs(workspace, site, kind)]
    issues = [issued for run in runs if (issued := newest(workspace, site, run))]
    if issues and not now.issued:
        now = situation(workspace, site, issues[0])
    explained = {
        each.forecast.run.model: each for each in reversed(issues) if _EXPLANATIONS & each.summary.explanation.keys()
    }
    return Overview(verification, now, list(explained.values())[::-1], past.latest, past.description)
