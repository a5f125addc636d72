"""Writing a site's page or its statement for a period, or every site's with an index."""

import re
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path

from tempcast.archive.served import newest, ranked_runs
from tempcast.archive.situation import situation
from tempcast.archive.workspace import Workspace
from tempcast.core.clock import When, parse_period
from tempcast.core.errors import UsageError
from tempcast.core.forecast import Kind
from tempcast.core.progress import track
from tempcast.core.site import Site
from tempcast.jobs.pages import credits_of, publish, publish_index
from tempcast.jobs.scheduled.lock import pages_lock
from tempcast.jobs.verify import review
from tempcast.reports.files import INDEX, page_name, write_if_changed
from tempcast.reports.html.figure import Figure
from tempcast.reports.html.index import standing_slot
from tempcast.reports.html.markup import Html, components
from tempcast.reports.html.page import record_slot, site_page
from tempcast.reports.html.record import record_section, standing
from tempcast.results.overview import Overview, Statement
from tempcast.results.verification import Review
from tempcast.store import credits, forecasts
lazy from tempcast.reports.html.statement import statement_card, statement_index, statement_page


@dataclass(frozen=True)
class _Request:
    backtest: bool
    start: When | None
    end: When | None
    figures: Path | None

    @property
    def is_statement(self) -> bool:
        return self.start is not None or self.end is not None


def report(
    workspace: Workspace,
    site: str | None = None,
    out: Path | None = None,
    *,
    backtest: bool = False,
    all_sites: bool = False,
    start: When | None = None,
    end: When | None = None,
    figures: Path | None = None,
) -> Path:
    """Write a site's page and return its path; or every site's into a folder, and return the index's."""
    sites, request = workspace.chosen_sites(site, all_sites), _Request(backtest, start, end, figures)
    _check(workspace, out, figures, all_sites=all_sites)
    target = out or _default_folder(workspace, request)
    is_folder = out is None or all_sites or out.is_dir()
    paths = {each: target / page_name(each) if is_folder else target for each in sites}
    index = target / INDEX if all_sites else None
    (_write_statements if request.is_statement else _write_pages)(workspace, request, paths, index)
    return index or paths[sites[0]]


def overview(workspace: Workspace, past: Review, *, keep: bool = False) -> Overview:
    """A live record can be judged once its scores have intervals. Until then a backtest stands in, if there is one."""
    site, main, stand_in = past.verification.site, past.verification.main, None
    is_young = past.verification.kind == "live" and not any(card.overall["mae"].has_interval for card in main)
    if is_young and forecasts.runs(workspace.db, site, "backtest"):
        replay = review(workspace, site, backtest=True, keep=keep, scores_only=bool(past.latest))
        stand_in = replay if replay.verification.cards else None
    kinds: list[Kind] = ["live", "hindcast"] if past.verification.kind == "backtest" else ["live"]
    runs = [run for kind in kinds for run in ranked_runs(workspace, site, kind)]
    return Overview(site, past, stand_in, [issued for run in runs if (issued := newest(workspace, site, run))])


def _check(workspace: Workspace, out: Path | None, figures: Path | None, *, all_sites: bool) -> None:
    if figures and (figures.is_file() or (figures.suffix.lower() in (".svg", ".csv") and not figures.exists())):
        raise UsageError(f"--figures writes several files, so it must name a folder, not {figures}.")
    if not out or out.is_dir():
        return
    if all_sites and (out.exists() or out.suffix.lower() == ".html"):
        raise UsageError(f"--all-sites writes a page for each site, so --out must name a folder, not {out}.")
    workspace.protect(out)
    if not all_sites and out.suffix.lower() not in ("", ".html", ".htm"):
        raise UsageError(
            f"The report is an HTML page, so --out must end in .html, not {out.suffix}. A browser can print it as PDF."
        )


def _default_folder(workspace: Workspace, request: _Request) -> Path:
    """A statement has a folder for its period, so that it replaces neither the site's page nor another statement."""
    if not request.is_statement:
        return workspace.settings.reports_folder
    first, last = (re.split("[T ]", str(typed or "").strip().upper())[0] for typed in (request.start, request.end))
    name = f"{'backtest_' * request.backtest}{first or 'start'}_{last or 'end'}"
    return workspace.settings.reports_folder / "statements" / name


def _write_pages(workspace: Workspace, request: _Request, paths: dict[Site, Path], index: Path | None) -> None:
    unit, home = workspace.settings.unit, workspace.settings.reports_folder
    is_home = all(path.resolve() == (home / page_name(site)).resolve() for site, path in paths.items())
    index, standings, known = home / INDEX if is_home else index, {}, []

    def lock() -> AbstractContextManager[object]:
        return pages_lock(workspace) if is_home else nullcontext()

    for site in _tracked(list(paths)):
        shown = overview(workspace, review(workspace, site, backtest=request.backtest))
        record, standings[standing_slot(site, unit)] = record_section(shown, unit), standing(shown.scored, unit)
        with lock():  # the forecast is read under it, so that a newer one is never replaced
            served = situation(workspace, site)
            # Where nothing is served, the newest other forecast stands in: on a backtest's page, a hindcast too.
            now = situation(workspace, site, shown.newest[0]) if shown.newest and not served.issued else served
            page = site_page(now, credits.of(workspace.db, site), unit, has_index=bool(index))
            publish(workspace, paths[site], page, {record_slot(unit): record})
        if not (is_home and served.issued):  # or the index reads it again, as a run may have served a newer one
            known.append(now)
        _write_figures(workspace, site, [page, record], request.figures)
    if index:
        with lock():
            publish_index(workspace, index.parent, known, standings)


def _write_statements(workspace: Workspace, request: _Request, paths: dict[Site, Path], index: Path | None) -> None:
    unit, cards = workspace.settings.unit, []
    for site in _tracked(list(paths)):
        past = review(workspace, site, request.start, request.end, backtest=request.backtest)
        statement = Statement(site, past, *parse_period(request.start, request.end, site.clock))
        page = statement_page(statement, credits.of(workspace.db, site), unit, has_index=bool(index))
        publish(workspace, paths[site], page)
        _write_figures(workspace, site, page, request.figures)
        cards.append(statement_card(statement, unit))
    if index:
        publish(workspace, index, statement_index(cards, credits_of(workspace, paths)))


def _tracked(sites: Sequence[Site]) -> Iterable[Site]:
    return track(sites, "Writing pages") if len(sites) > 1 else sites


def _write_figures(workspace: Workspace, site: Site, page: Html, folder: Path | None) -> None:
    if not folder:
        return
    owed = credits.of(workspace.db, site)
    for figure in components(page, Figure):
        for suffix, text in (("svg", figure.svg(site.name, owed)), ("csv", figure.csv())):
            path = folder / f"{site.name}.{figure.name}.{suffix}"
            workspace.protect(path)
            write_if_changed(path, text)
