"""Forecasts' scores: of one site, of several together, and what a site's page adds to them."""

from collections.abc import Sequence
from dataclasses import dataclass

from tempcast.core.clock import Hour
from tempcast.core.forecast import Kind
from tempcast.core.recent_score import RecentScore
from tempcast.core.site import Site
from tempcast.verification.axes import Axis
from tempcast.verification.description import Description
from tempcast.verification.drift import Drift
from tempcast.verification.recent import Latest
from tempcast.verification.scorecard import Scorecard

POOLED = "(pooled)"  # in the place of a site's name, which cannot start with a bracket


@dataclass(frozen=True)
class Scores:
    kind: Kind
    cards: Sequence[Scorecard]  # of those with a scored hour, the main model first. Final comes before provisional.
    by: Axis | None

    @property
    def judged(self) -> list[Scorecard]:
        """The cards that get a verdict. The references are yardsticks, unless we have nothing else."""
        has_model = any(not (card.is_reference or card.is_rival) for card in self.cards)
        return [card for card in self.cards if not (has_model and card.is_reference)]

    @property
    def main(self) -> list[Scorecard]:
        """The cards of the first model that has any."""
        return [card for card in self.cards if card.name == self.cards[0].name]

    def is_detailed(self, card: Scorecard) -> bool:
        """Whether people are shown all of a card's figures: provisional ones only until there are final ones."""
        return card is next((each for each in self.judged if each.name == card.name), None)


@dataclass(frozen=True)
class Verification(Scores):
    site: Site
    drifts: Sequence[Drift]
    recent: RecentScore | None
    credits: list[str]
    set_aside: int  # hours that were not scored because their readings are doubted
    uncounted: int  # forecasts from days on which `hourly` ran
    unmatched: Sequence[str]  # rivals that share no scored hour with us
    only_rivals: bool  # none of our own models was asked for
    forecast_hours: tuple[Hour, Hour] | None  # where nothing is scored, the first and last that were forecast
    has_other_periods: bool  # some run has no forecast in the period that was asked for


@dataclass(frozen=True)
class Pooled(Scores):
    """Its cards hold the cases of all the sites. With one site there are none."""

    sites: Sequence[Verification]


@dataclass(frozen=True)
class Review:
    """All that a site's page tells of the past."""

    verification: Verification
    latest: Latest | None  # of the main model
    description: Description | None
