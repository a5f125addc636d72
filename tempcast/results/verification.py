"""A site's forecasts with their scores."""

from collections.abc import Sequence
from dataclasses import dataclass

from tempcast.core.forecast import REFERENCES, Forecasts, Kind
from tempcast.core.site import Site
from tempcast.verification.axes import Axis
from tempcast.verification.drift import Drift
from tempcast.verification.recent import RecentScore, recent_score
from tempcast.verification.scorecard import Scorecard


@dataclass(frozen=True)
class Verification:
    site: Site
    kind: Kind
    runs: Sequence[Forecasts]  # the site's main model first
    cards: Sequence[Scorecard]  # of the runs with a scored hour: against the final truth, then the provisional
    drifts: Sequence[Drift]
    uses_open_meteo: bool
    has_other_periods: bool  # some run has no forecast in the period that was asked for
    by: Axis | None = None

    @property
    def judged(self) -> list[Scorecard]:
        """The cards that get a verdict. The references are yardsticks, unless there is nothing else."""
        return judged_cards(self.cards)

    @property
    def main(self) -> list[Scorecard]:
        """The cards of the first run that has any."""
        ranked = ([card for card in self.cards if card.forecasts is run] for run in self.runs)
        return next(filter(None, ranked), [])

    @property
    def recent(self) -> RecentScore | None:
        return recent_score(self.main[0]) if self.main else None

    def is_detailed(self, card: Scorecard) -> bool:
        """Whether people are shown all of a card's figures: provisional ones only until there are final ones."""
        return card is next((each for each in self.judged if each.forecasts is card.forecasts), None)


def judged_cards(cards: Sequence[Scorecard]) -> list[Scorecard]:
    return [card for card in cards if card.forecasts.run.model not in REFERENCES] or list(cards)
