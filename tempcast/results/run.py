"""What a scheduled run did. It holds no curves, so that a run over many sites needs little memory."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, field

from tempcast.core.attempts import attempt
from tempcast.core.errors import TempcastError
from tempcast.core.site import Site
from tempcast.core.summary import Peak
from tempcast.verification.recent import RecentScore

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Trouble:
    site: str  # empty if it concerns the whole run
    step: str  # fetch, import, alert, verify, report, a model's name, or "update of" one
    message: str

    @property
    def where(self) -> str:
        return ", ".join(filter(None, [self.site, self.step]))

    def __str__(self) -> str:
        return f"{self.where}: {self.message}"


@dataclass
class SiteLog:
    site: Site
    models: list[str] = field(default_factory=list)  # those with a current forecast; the first is the main one
    new: int = 0  # forecasts stored
    skipped: list[str] = field(default_factory=list)  # models that lacked a recent reading
    peaks: tuple[Peak, ...] = ()  # the main model's coming highs and lows
    alerts: int = 0
    score: RecentScore | None = None
    drifting: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    rejected: list[str] = field(default_factory=list)


@dataclass
class RunLog:
    sites: dict[int, SiteLog]  # by the site's id
    troubles: list[Trouble] = field(default_factory=list)

    def __getitem__(self, site: Site) -> SiteLog:
        return self.sites[site.id]

    def fail(self, site: Site | None, step: str, error: Exception) -> None:
        plain = isinstance(error, TempcastError | OSError)
        trouble = Trouble(site.name if site else "", step, str(error) if plain else f"{type(error).__name__}: {error}")
        log.warning("%s", trouble)
        self.troubles.append(trouble)

    def attempt[Result](self, site: Site | None, step: str, job: Callable[[], Result]) -> Result | None:
        """Run a step, and note its failure instead of raising it."""
        result = attempt(job)
        if isinstance(result, Exception):
            self.fail(site, step, result)
            return None
        return result
