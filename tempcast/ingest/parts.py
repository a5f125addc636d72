"""What is to be fetched for one site, and the parts of that, each with its own source and cursor."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from tempcast.archive.workspace import Workspace
from tempcast.core.clock import LATEST, Hour
from tempcast.core.site import Site
from tempcast.plugin.quota import Quota
from tempcast.plugin.registry import build_source, guidance_sources
from tempcast.plugin.source import Request, Source
from tempcast.sources import spans
from tempcast.sources.history.reanalysis import PromptSeries
from tempcast.sources.spans import Span
from tempcast.store import fetching, history

HISTORY, PROMPT, CURRENT, PAST = "history", "prompt series", "current guidance", "past guidance"


@dataclass(frozen=True)
class Job:
    """Apart from the source, its fields go into each Request, which explains them."""

    site: Site  # perhaps not stored yet
    source: str | None  # None: guidance only
    start: Hour | None = None
    end: Hour | None = None
    options: Mapping[str, str] = field(default_factory=dict)
    patience: int = 0
    unattended: bool = False
    refetch: bool = False
    only_new: bool = False

    @property
    def awaits_history(self) -> bool:
        """A site is stored and tied to its source only with its first temperatures, so a failure leaves no trace."""
        return bool(self.source and not self.site.source)

    def cursor_key(self, part_name: str) -> tuple[int | None, str]:
        if part_name == HISTORY and self.awaits_history:
            return None, f"{self.source} {self.site.name} {self.site.latitude} {self.site.longitude}"
        return self.site.id, part_name


@dataclass(frozen=True, eq=False)
class Part:
    kind: str
    name: str
    source: Source

    @property
    def quota(self) -> Quota | None:
        return getattr(self.source, "quota", None)

    @property
    def goes_by_window(self) -> bool:
        """An archive whose calls are limited is fetched a window at a time. Any other source is fetched whole."""
        return self.quota is not None and self.source.delayed

    def cost(self, request: Request) -> float:
        return float(getattr(self.source, "cost", lambda request: 1)(request))


def history_parts(job: Job) -> list[Part]:
    if not job.source:
        return []
    own = Part(HISTORY, HISTORY, build_source(job.source))
    if not own.source.delayed:
        return [own]
    prompt = Part(PROMPT, PROMPT, PromptSeries())
    return [prompt] if job.only_new else [own, prompt]  # what is days late can wait for the daily run


def guidance_parts(job: Job) -> list[Part]:
    sources = guidance_sources().items()
    parts = [Part(PAST if source.delayed else CURRENT, f"guidance from {name}", source) for name, source in sources]
    return [part for part in parts if (not job.only_new if part.kind == PAST else job.end is None)]


def stored_span(workspace: Workspace, site: Site) -> Span | None:
    return workspace.span(site) if history.span(workspace.db, site) else None


def request_for(workspace: Workspace, job: Job, part: Part, record: Span | None) -> Request:
    """A request that carries on where this part stopped. `record` is the span of history that the others accompany."""
    periods = [record] if record else []
    if record and part.kind == PROMPT:  # up to now, but not between two periods that were fetched on their own
        first = record[0]
        wanted = fetching.cursor(workspace.db, *job.cursor_key(HISTORY)).get("wanted") or [(first, first)]
        periods = spans.within([*wanted, (wanted[-1][1], LATEST), (first, wanted[0][0])], (first, LATEST))
    return Request(
        **{name: value for name, value in vars(job).items() if name != "source"},
        settings=workspace.settings,
        memo=fetching.cursor(workspace.db, *job.cursor_key(part.name)),
        shared=fetching.SharedInStore(workspace.db),
        periods=periods,
    )
