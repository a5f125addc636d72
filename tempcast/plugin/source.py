"""The source interface."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from typing import Any, Protocol

from tempcast.core.clock import Hour
from tempcast.core.guidance import Guidance
from tempcast.core.history import History
from tempcast.core.site import Origin, Site
from tempcast.settings import Settings

# Opens, by topic, a JSON memo that all sites and processes share. The store is locked meanwhile, so be quick.
SharedMemos = Callable[[str], AbstractContextManager[dict[str, Any]]]


@dataclass(frozen=True)
class SourceSpec:
    name: str
    summary: str
    target: str  # "module:Class", imported on first use


@dataclass(frozen=True)
class Request:
    site: Site
    settings: Settings
    start: Hour | None = None  # None: the source's default the first time, and only what is new after that
    end: Hour | None = None  # None: up to now
    options: Mapping[str, str] = field(default_factory=dict)  # such as the station
    memo: Mapping[str, Any] = field(default_factory=dict)  # as this source's last chunk for the site left it
    patience: int = 60  # seconds that it is worth waiting for a limit to lift; 0 when a forecast is waiting
    shared: SharedMemos = field(default=lambda topic: nullcontext({}))
    unattended: bool = False  # nobody is watching, so a minute's wait is better than a day without data


@dataclass(frozen=True)
class Chunk:
    """A finished piece of a download. The host stores each one whole before it asks for the next."""

    history: History = field(default_factory=History.blank)
    prompt: History = field(default_factory=History.blank)
    guidance: Guidance = field(default_factory=Guidance.none)
    origin: Origin | None = None
    elevation: float | None = None  # of the site itself, where the service knows it
    memo: Mapping[str, Any] = field(default_factory=dict)  # JSON, merged into what the next request carries


class Source(Protocol):
    """Built as `Class()`."""

    @property
    def terms(self) -> str:
        """The data's licence and credit, shown the first time."""

    @property
    def delayed(self) -> bool:
        """Whether this is a reanalysis that runs days behind, so that the host fetches a prompt series beside it."""

    def fetch(self, request: Request) -> Iterator[Chunk]: ...
