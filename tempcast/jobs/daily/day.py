"""What a daily run did. It is filled in step by step, and holds no curves, so that memory stays flat."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, field

import pandas as pd

from tempcast.core.errors import TempcastError
from tempcast.core.site import Site
from tempcast.core.summary import Peak
from tempcast.parallel.workers import attempt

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
class Score:
    """Of the recent live forecasts."""

    model: str
    mae: float
    hours: int
    provisional: bool


@dataclass
class SiteDay:
    site: Site
    served: list[str] = field(default_factory=list)  # the models with a current forecast; the first is the main one
    new: int = 0  # forecasts stored
    skipped: list[str] = field(default_factory=list)  # for want of a recent reading
    peaks: tuple[Peak, ...] = ()  # the main model's coming highs and lows
    alerted: list[Peak] = field(default_factory=list)
    score: Score | None = None
    drifting: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    rejected: list[str] = field(default_factory=list)


@dataclass
class Day:
    sites: dict[int, SiteDay]  # by the site's id
    troubles: list[Trouble] = field(default_factory=list)

    def __getitem__(self, site: Site) -> SiteDay:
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

    def frame(self) -> pd.DataFrame:
        """A row for each site, in °C. Trouble with the run as a whole shows in every row."""
        troubles: dict[str, list[str]] = {"": []}
        for trouble in self.troubles:
            troubles.setdefault(trouble.site, []).append(f"{trouble.step}: {trouble.message}")
        return pd.DataFrame(
            {
                "site": each.site.name,
                "models": " ".join(each.served),
                "new_forecasts": each.new,
                "alerts": len(each.alerted),
                "mae": each.score.mae if each.score else None,
                **{name: " ".join(getattr(each, name)) for name in ("skipped", "drifting", "updated", "rejected")},
                "trouble": "\n".join([*troubles[""], *troubles.get(each.site.name, [])]),
            }
            for each in self.sites.values()
        )
