"""An alert about one night or day, and what is remembered of it once it has been delivered."""

from dataclasses import dataclass
from enum import Enum, auto

from tempcast.core.clock import Instant
from tempcast.core.situation import Prospect, Reading, Situation


class Reason(Enum):
    """The most urgent first."""

    MEASURED = auto()
    WORSE = auto()
    WARNING = auto()
    SILENCE = auto()
    REMINDER = auto()
    ALL_CLEAR = auto()


@dataclass(frozen=True)
class Told:
    """The last message about a night or day."""

    at: Instant
    standing: bool  # False after an all-clear
    t2m: float | None = None
    chance: float | None = None
    measured_at: Instant | None = None  # when the alarm on a reading went out
    confirmed: bool = False  # whether that reading was trusted
    silence: Instant | None = None  # the last reading before a silence that was reported

    def covers(self, crossing: Reading) -> bool:
        """An alarm on a doubted reading does not stand for a real crossing later that night."""
        return self.measured_at is not None and (
            self.confirmed or not crossing.trusted or crossing.at <= self.measured_at
        )


@dataclass(frozen=True)
class Alert:
    situation: Situation
    prospect: Prospect
    reason: Reason
    before: Told | None

    @property
    def told(self) -> Told:
        situation, peak, crossing = self.situation, self.prospect.peak, self.prospect.crossing
        before = self.before or Told(0, standing=False)
        measured = crossing if self.reason is Reason.MEASURED else None
        return Told(
            situation.now,
            # A lone reading raises no warning that would have to be called off.
            standing=self.reason is not Reason.ALL_CLEAR and (self.prospect.alarming or before.standing),
            t2m=peak.t2m if peak else None,
            chance=peak.chance if peak else None,
            measured_at=situation.now if measured else before.measured_at,
            confirmed=measured.trusted if measured else before.confirmed,
            silence=situation.newest.at if situation.newest and situation.is_silent else None,
        )
