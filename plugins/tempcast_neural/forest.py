"""How much each variable says about a later temperature, by a random forest's impurity."""

from dataclasses import dataclass

import numpy as np
lazy from sklearn.ensemble import RandomForestRegressor  # a second to import, which only a full training pays

from tempcast.core.arrays import Floats, scattered
from tempcast.core.clock import DAY


@dataclass(frozen=True)
class Forest:
    trees: int
    depth: int | None
    cases: int  # the most that it learns from

    def importance(self, readings: Floats, outcomes: Floats, seed: int) -> Floats:
        """Shares that sum to 1, from (cases, variables) at the issue hour and (cases, leads) of temperatures."""
        # Asked for the same hour's temperature, the forest would give that variable all the weight.
        later = outcomes[:, :DAY][:, -1]
        known = np.flatnonzero(~np.isnan(later))
        rows = known[scattered(len(known), self.cases)]
        forest = RandomForestRegressor(self.trees, max_depth=self.depth, random_state=seed)
        shares: Floats = forest.fit(readings[rows], later[rows]).feature_importances_
        return shares if shares.any() else np.full(len(shares), 1 / len(shares))


QUICK_FOREST = Forest(trees=20, depth=6, cases=3000)


def softened(importance: Floats) -> Floats:
    """Weights for the tuned recipe's inputs. At full strength, the importances would leave little but the first."""
    return np.asarray((importance / importance.max()) ** 0.25)
