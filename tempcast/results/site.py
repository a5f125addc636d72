"""A site with what the store holds for it."""

from dataclasses import dataclass

from tempcast.core.clock import Hour
from tempcast.core.site import Site


@dataclass(frozen=True)
class SiteDetails:
    site: Site
    history: tuple[Hour, Hour] | None
    guidance: tuple[Hour, Hour] | None
    models: list[str]  # those that `daily` runs
    rivals: dict[str, tuple[str, ...]]  # each with the patterns that are watched for it
