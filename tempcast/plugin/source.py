"""The interface of a source, of history or of guidance."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from tempcast.core.clock import EARLIEST, HOUR, LATEST, Hour, Instant
from tempcast.core.errors import TempcastError
from tempcast.core.guidance import Guidance
from tempcast.core.history import History
from tempcast.core.raw_readings import RawReadings
from tempcast.core.site import Origin, Site
from tempcast.core.station import Station
from tempcast.settings import Settings


class ServiceError(TempcastError):
    """A service did not deliver. `passing` says whether asking again in a moment may help."""

    def __init__(self, message: str, *, passing: bool = False) -> None:
        super().__init__(message)
        self.passing = passing


class Unavailable(ServiceError):
    """The trouble is not with this request, so others to the same service would fail too."""


class LimitReached(Unavailable):
    """The service's quota is used up for now."""


class Usage(NamedTuple):
    resets_at: Instant
    calls: float


class Shared:
    """What all sites and processes share through the store. This class stands in where there is no store."""

    def ledger(self, service: str) -> AbstractContextManager[dict[str, Usage]]:
        """The calls made in each period, to read and change. The store is locked meanwhile, so be quick."""
        return nullcontext({})

    def site_count(self) -> int:
        return 0

    def stations(self, download: Callable[[], list[Station]]) -> list[Station]:
        return download()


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
    shared: Shared = field(default_factory=Shared)
    unattended: bool = False  # nobody is watching, so a minute's wait is better than a day without data
    periods: Sequence[tuple[Hour, Hour]] = ()  # of the site's history, for a source that accompanies it
    window: tuple[Hour, Hour] = (EARLIEST, LATEST)  # hours outside it can wait for another request
    refetch: bool = False  # ask for the period again, whatever the memo says has arrived
    only_new: bool = False  # this may come every few minutes, so ask only if there can be something new
    spare_only: bool = False  # a Quota keeps back what every site's current forecast needs
    deadline: Instant = LATEST * HOUR  # a Quota does not wait beyond it


@dataclass(frozen=True)
class Chunk:
    """A finished piece of a download. The host stores each one whole before it asks for the next."""

    history: History = field(default_factory=History.blank)
    prompt: History = field(default_factory=History.blank)
    guidance: Guidance = field(default_factory=Guidance.none)
    origin: Origin | None = None
    elevation: float | None = None  # of the site itself, where the service knows it
    memo: Mapping[str, Any] = field(default_factory=dict)  # JSON, merged into what the next request carries
    credit: str = ""  # shown wherever the site's data appears; a history's credit goes in its origin
    readings: RawReadings | None = None  # those behind the newest hours, so that an alarm need not wait for the next


class Source(Protocol):
    """Built as `Class()`. One whose service limits its calls adds a `quota`, and `cost(request)` in those calls."""

    @property
    def terms(self) -> str:
        """The data's licence and credit, shown the first time."""

    @property
    def delayed(self) -> bool:
        """For history, that it is a reanalysis and needs a prompt series. For guidance, that it is past forecasts."""

    def fetch(self, request: Request) -> Iterator[Chunk]: ...
