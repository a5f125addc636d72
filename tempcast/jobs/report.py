"""Writing the pages."""

from collections.abc import Iterable
from pathlib import Path

from tempcast.archive.workspace import Workspace
from tempcast.core.errors import UsageError
from tempcast.core.progress import track
from tempcast.jobs.overview import Overview, overview
from tempcast.reports.files import replacing
from tempcast.reports.html.index import INDEX, IndexRow, index_row, page_name, render_index
from tempcast.reports.html.page import render_page
from tempcast.settings import Settings
from tempcast.store import sites


def report(
    workspace: Workspace,
    site: str | None = None,
    out: Path | None = None,
    *,
    backtest: bool = False,
    all_sites: bool = False,
) -> Path:
    """Write a site's page and return its path; or every site's into a folder, and return the index's."""
    settings = workspace.settings
    if not all_sites:
        return write_page(overview(workspace, site, backtest=backtest), settings, out)
    if site is not None:
        raise UsageError("Give either --site or --all-sites.")
    if out and not out.is_dir() and (out.exists() or out.suffix.lower() == ".html"):
        raise UsageError(f"--all-sites writes a page for each site, so --out must name a folder, not {out}.")
    folder = out or settings.reports_folder

    def publish(name: str) -> IndexRow:
        shown = overview(workspace, name, backtest=backtest)
        write_page(shown, settings, folder)
        return index_row(shown)

    every = sites.every(workspace.db) or [workspace.site()]  # which says how to start
    folder.mkdir(parents=True, exist_ok=True)
    return write_index((publish(each.name) for each in track(every, "Writing pages")), settings, folder)


def write_page(shown: Overview, settings: Settings, out: Path | None = None) -> Path:
    """`out` is the file or an existing folder; by default the reports folder."""
    path = out if out and not out.is_dir() else (out or settings.reports_folder) / page_name(shown.site)
    if path.exists() and path.samefile(settings.db):
        raise UsageError(f"{path} is the store. Give --out another file, such as report.html.")
    page = render_page(shown, settings.unit)
    with replacing(path) as stream:
        stream.write(page)
    return path


def write_index(summaries: Iterable[IndexRow], settings: Settings, folder: Path | None = None) -> Path:
    path = (folder or settings.reports_folder) / INDEX
    with replacing(path) as stream:
        stream.writelines(render_index(summaries, settings.unit))
    return path
