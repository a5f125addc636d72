"""What an import understood and stored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from tempcast.core import quality
from tempcast.core.arrays import Ints
from tempcast.core.clock import Hour, Instant
from tempcast.core.site import Site
from tempcast.sources.table.understood import IN_THE_FUTURE, Understood


@dataclass(frozen=True)
class Imported:
    site: Site
    hours: Ints  # that the files have a value for; of forecasts, each row's valid hour
    added: int  # hours of history that gained a value, or rows of forecasts that are new or changed
    replaced: int = 0  # hours whose value changed
    variables: tuple[str, ...] = ()
    flagged: Mapping[tuple[str, quality.Flag], int] = field(default_factory=dict)  # hours, by variable and flag
    tables: Sequence[tuple[str, Understood]] = ()
    guidance: bool = False
    rival: str | None = None
    dry_run: bool = False
    overruled: int = 0  # of the replaced hours or rows, those that were not just waiting for a nearer reading
    newest: Instant = 0  # the last reading of the tables
    notes: Sequence[str] = ()  # warnings
    undo: str | None = None  # the command, if anything was changed

    @property
    def has_future_rows(self) -> bool:
        return any(IN_THE_FUTURE in understood.dropped for _, understood in self.tables)

    @property
    def span(self) -> tuple[Hour, Hour]:
        return int(self.hours.min()), int(self.hours.max())


@dataclass(frozen=True)
class Undone:
    site: Site
    files: Sequence[str]
    imported_at: Instant
    restored: int  # hours that have their old values again
    removed: int  # hours that lost values which the import had added
    forecast_rows: int  # of guidance, or of a rival
