"""The forecasts that a site has from others."""

from dataclasses import dataclass
from typing import Literal

from tempcast.core.clock import Hour
from tempcast.core.site import Site


@dataclass(frozen=True)
class Held:
    site: Site
    name: str
    kind: Literal["rival", "guidance"]
    rows: int
    first: Hour | None  # valid hours; None while a watched rival has no rows
    last: Hour | None
    watched: tuple[str, ...] = ()
