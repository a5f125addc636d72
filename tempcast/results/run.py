"""What a scheduled run did. It holds little for each site, so that a run over many needs little memory."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Literal, Self

from tempcast.core.attempts import attempt
from tempcast.core.errors import TempcastError
from tempcast.core.recent_score import RecentScore
from tempcast.core.site import Site
from tempcast.core.situation import Sensed, Situation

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


@dataclass(frozen=True)
class Notice:
    """Something that a person should look into, though the run went on."""

    site: Site
    subject: str  # tells it from the site's other notices, and stays the same for as long as it lasts
    text: str

    def __str__(self) -> str:
        return f"{self.site.name}: {self.text}"


@dataclass
class SiteLog:
    site: Site
    models: list[str] = field(default_factory=list)  # those with a current forecast; the first is the main one
    new: int = 0  # forecasts stored
    skipped: list[str] = field(default_factory=list)  # models that lacked a recent reading
    sensed: Sensed | None = None  # while forecasting
    situation: Situation | None = None
    alerts: int = 0
    score: RecentScore | None = None
    drifting: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    rejected: list[str] = field(default_factory=list)


@dataclass
class RunLog:
    job: Literal["daily", "hourly"]
    sites: dict[int, SiteLog]  # by the site's id
    troubles: list[Trouble] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)

    @classmethod
    def begin(cls, job: Literal["daily", "hourly"], sites: Iterable[Site]) -> Self:
        return cls(job, {site.id: SiteLog(site) for site in sites})

    @property
    def situations(self) -> list[Situation]:
        return [each.situation for each in self.sites.values() if each.situation]

    def __getitem__(self, site: Site) -> SiteLog:
        return self.sites[site.id]

    def warn(self, site: Site, subject: str, text: str) -> None:
        """Print a warning, also under --quiet, and have it alerted once."""
        self.notices.append(Notice(site, subject, text))
        log.warning("%s", self.notices[-1])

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
