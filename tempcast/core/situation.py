"""Where a site stands now. Every screen, page, alert and file is worded from this one summary."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from tempcast.core.clock import DAY, HOUR, Hour, Instant
from tempcast.core.periods import LOW, Period
from tempcast.core.site import Site
from tempcast.core.summary import Issued, Peak


@dataclass(frozen=True)
class Reading:
    at: Instant
    t2m: float
    trusted: bool  # False if quality control leaves it out


class Sensed(NamedTuple):
    readings: tuple[Reading, ...]  # of the last days
    doubts: dict[str, str]  # in words, under their subjects


@dataclass(frozen=True)
class Prospect:
    """A night or day that is not over yet, with its forecast and with what has been measured in it."""

    period: Period
    end: Hour
    date: date  # a night has that of its evening
    position: int  # 0 for the one that leads, 1 for the next, and -1 for the tail of the one before
    peak: Peak | None
    watched: bool  # False where the site has turned this kind off
    alarming: bool  # it is watched, and its chance reaches the site's alert chance
    crossing: Reading | None = None  # its first reading past the threshold
    past_since: Instant | None = None  # set while the newest readings are past the threshold

    @property
    def start(self) -> Hour:
        return self.end + 1 - self.period.length

    @property
    def at_risk(self) -> bool:
        return self.alarming or self.past_since is not None

    @property
    def onset(self) -> Instant | None:
        """When protection should start: as measured if the threshold has been passed, else as forecast."""
        forecast = self.peak and self.peak.onset
        return self.past_since or (forecast * HOUR if forecast and self.alarming else None)

    @property
    def wet_bulb_onset(self) -> Instant | None:
        """The same by the wet bulb, which is never warmer than the air, and so never later."""
        if not (self.peak and self.peak.wet_bulb is not None and self.watched):
            return None
        forecast = self.peak.wet_bulb_onset and self.peak.wet_bulb_onset * HOUR
        return min(filter(None, [forecast, self.onset]), default=None)


@dataclass(frozen=True)
class Situation:
    site: Site
    now: Instant
    issued: Issued | None
    stale_at: Instant | None
    thresholds: Mapping[str, float]  # of frost and heat, unless turned off
    prospects: Sequence[Prospect]  # every night and day that is not over, with or without a forecast, in time order
    newest: Reading | None
    is_silent: bool  # the newest reading is unusually old for this site
    doubts: Mapping[str, str]  # a sentence for "readings" and for "guidance", if some were lately set aside
    credits: Sequence[str] = ()  # to show with the data

    @property
    def is_stale(self) -> bool:
        return self.stale_at is not None and self.now > self.stale_at

    @property
    def is_live(self) -> bool:
        """False for a hindcast, whose `now` lies in the past."""
        return not self.issued or self.issued.forecast.run.kind == "live"

    @property
    def reading_age(self) -> int | None:
        """In seconds."""
        return max(0, self.now - self.newest.at) if self.newest else None

    @property
    def shown(self) -> list[Prospect]:
        """Those with a forecast, in time order. A tail comes after the one that leads, and only while at risk."""
        kept = [each for each in self.prospects if each.peak and (each.position >= 0 or each.at_risk)]
        return sorted(kept, key=lambda each: each.end + (DAY + 1) * (each.position < 0))

    @property
    def headlines(self) -> list[Prospect]:
        """The same for people to read: tonight first, then this morning, and then the rest."""
        return sorted(self.shown, key=lambda each: each.period is not LOW or each.position > 0)

    def find(self, period: Period, position: int = 0) -> Prospect | None:
        return next((each for each in self.shown if each.period is period and each.position == position), None)
