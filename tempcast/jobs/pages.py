"""Keeping the pages and the index up to date.

A page has two parts that change at different rates. Every run writes the forecast, and carries over the track record
that it finds in the file. `daily` and `report` then fill in a new record, and leave the forecast that they find there.
So `hourly` need not score anything, and a slow `daily` cannot put an old forecast back.
"""

from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path

from tempcast.archive.situation import situation
from tempcast.archive.workspace import Workspace
from tempcast.core.attempts import attempt
from tempcast.core.site import Site
from tempcast.core.situation import Situation
from tempcast.reports.files import INDEX, page_name, write_if_changed
from tempcast.reports.html.index import index_page
from tempcast.reports.html.markup import Html, filled, render, slots_of
from tempcast.reports.html.page import site_page
from tempcast.store import credits, sites

type Slots = Mapping[str, Html]


def publish(workspace: Workspace, path: Path, page: Html = None, slots: Slots = frozendict()) -> None:
    """Write a new page, or new contents for its slots, or both. What is not given stays as it is in the file.

    In the reports folder, hold `pages_lock`.
    """
    workspace.protect(path)
    held = path.read_text("utf-8", errors="replace") if path.is_file() else ""
    if text := render(page) or held:
        write_if_changed(path, filled(text, slots_of(held) | {name: render(each) for name, each in slots.items()}))


def publish_forecast(workspace: Workspace, now: Situation) -> None:
    page = site_page(now, credits.of(workspace.db, now.site), workspace.settings.unit, has_index=True)
    publish(workspace, workspace.settings.reports_folder / page_name(now.site), page)


def publish_index(workspace: Workspace, folder: Path, known: Iterable[Situation], slots: Slots = frozendict()) -> None:
    """It lists every site. Those that are not `known` are read now, and one that cannot be read stops no other."""
    by_id, every = {each.site.id: each for each in known}, sites.every(workspace.db)
    found = [by_id.get(site.id) or attempt(partial(situation, workspace, site)) for site in every]
    situations = [each for each in found if isinstance(each, Situation)]
    pages = {name for site in every if (folder / (name := page_name(site))).exists()}
    index = index_page(situations, pages, credits_of(workspace, every), workspace.settings.unit)
    publish(workspace, folder / INDEX, index, slots)


def credits_of(workspace: Workspace, shown: Iterable[Site]) -> list[str]:
    """Without those that another one contains."""
    every = dict.fromkeys(credit for site in shown for credit in credits.of(workspace.db, site))
    return [each for each in every if not any(each in other and each != other for other in every)]
