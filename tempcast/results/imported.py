"""What an import understood and stored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tempcast.core import quality
from tempcast.core.arrays import Ints
from tempcast.core.clock import Hour
from tempcast.core.site import Site
from tempcast.sources.table.rows import Understood


@dataclass(frozen=True)
class Imported:
    site: Site
    hours: Ints  # that the files have a value for; of guidance, each row's valid hour
    added: int  # hours of history that gained a value, or rows of guidance that are new or changed
    replaced: int = 0  # hours whose value changed
    variables: tuple[str, ...] = ()
    flagged: Mapping[tuple[str, quality.Flag], int] = field(default_factory=dict)  # hours, by variable and flag
    tables: Sequence[tuple[Path, Understood]] = ()
    guidance: bool = False
    dry_run: bool = False

    @property
    def span(self) -> tuple[Hour, Hour]:
        return int(self.hours.min()), int(self.hours.max())
