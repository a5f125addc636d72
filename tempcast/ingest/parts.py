"""The parts of a site's download, each with its own source and cursor."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from tempcast.archive.workspace import Workspace
from tempcast.core.clock import LATEST, Hour
from tempcast.core.site import Site
from tempcast.plugin.registry import build_source, guidance_sources
from tempcast.plugin.source import Request, Source
from tempcast.sources import spans
from tempcast.sources.history.reanalysis import PromptSeries
from tempcast.sources.spans import Span
from tempcast.store import fetching

HISTORY, PROMPT, CURRENT, PAST = "history", "prompt series", "current guidance", "past guidance"


@dataclass(frozen=True)
class Job:
    site: Site  # perhaps not stored yet
    source: str | None  # None: guidance only
    start: Hour | None = None
    end: Hour | None = None
    options: Mapping[str, str] = field(default_factory=dict)
    patience: int = 0
    unattended: bool = False

    @property
    def awaits_history(self) -> bool:
        """A site is stored and tied to its source only with its first temperatures, so a failure leaves no trace."""
        return bool(self.source and not self.site.source)

    def cursor_key(self, part_name: str) -> tuple[int | None, str]:
        if part_name == HISTORY and self.awaits_history:
            return None, f"{self.source} {self.site.name} {self.site.latitude} {self.site.longitude}"
        return self.site.id, part_name


@dataclass(frozen=True)
class Part:
    kind: str
    name: str
    source: Source = field(compare=False)


def history_parts(job: Job) -> list[Part]:
    if not job.source:
        return []
    source = build_source(job.source)
    return [Part(HISTORY, HISTORY, source), *[Part(PROMPT, PROMPT, PromptSeries())] * source.delayed]


def guidance_parts(job: Job) -> list[Part]:
    """Current forecasts first. A fetch that ends in the past needs none."""
    parts = [Part(PAST if one.delayed else CURRENT, f"guidance from {name}", one) for name, one in guidance_sources()]
    return sorted((part for part in parts if part.kind == PAST or job.end is None), key=lambda part: part.kind)


def request_for(workspace: Workspace, job: Job, part: Part, history: Span | None) -> Request:
    """A request that carries on where this part stopped. `history` is the span that the other parts accompany."""
    periods = [history] if history else []
    if history and part.kind == PROMPT:  # up to now, but not between two periods that were fetched on their own
        first = history[0]
        wanted = fetching.cursor(workspace.db, *job.cursor_key(HISTORY)).get("wanted") or [(first, first)]
        periods = spans.within([*wanted, (wanted[-1][1], LATEST), (first, wanted[0][0])], (first, LATEST))
    memo, shared = fetching.cursor(workspace.db, *job.cursor_key(part.name)), fetching.SharedInStore(workspace.db)
    asked = job.start, job.end, job.options
    return Request(job.site, workspace.settings, *asked, memo, job.patience, shared, job.unattended, periods)
