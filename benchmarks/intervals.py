"""How often the 95% intervals of `verify` hold the true value, in simulation: python -m benchmarks.intervals

Each site has a forecast a day for the next two days. Its errors share spells of weather with the other sites, with the
days around them and with a rival's errors, and some spells are stormier than others.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from operator import add

import numpy as np

from benchmarks.protocol import markdown
from tempcast.core.arrays import Floats
from tempcast.core.clock import DAY
from tempcast.verification import scores
from tempcast.verification.axes import ALL
from tempcast.verification.tally import Cells, Stretch

TRIALS = 2000
SCORES = ("bias", "mae", "rmse", "skill")

_PARTS = 8  # of a forecast's 48 hours, within each of which the error is the same
_BIAS, _RIVAL_SCALE = 0.2, 1.15


@dataclass(frozen=True)
class World:
    sites: int
    days: int | None  # None for a calendar month: 28 to 31 days, from any day of the week
    memory: float = 0.5  # the correlation of one day's weather with the next day's
    shared: float = 0.7  # that of two sites' weather

    def errors(self, random: np.random.Generator, days: int) -> tuple[Floats, Floats]:
        """Ours and the rival's, each (sites, days, parts of the forecast)."""

        def spells(memory: float) -> Floats:
            fading = memory ** np.arange(30)
            noise = random.normal(size=(self.sites + 1, days + len(fading)))
            series = np.array([np.convolve(row, fading / np.linalg.norm(fading), "valid") for row in noise])
            local = self.shared**0.5 * series[0] + (1 - self.shared) ** 0.5 * series[1:]
            return np.repeat(np.stack([local[:, :-1], local[:, 1:]], axis=2), _PARTS // 2, axis=2)

        storminess, common = np.exp(0.2 * spells(0.7)), spells(self.memory)
        own, rival = (
            storminess * (0.6 * common + 0.4 * spells(self.memory) + 0.7 * random.normal(size=common.shape))
            for _ in range(2)
        )
        return own + _BIAS, _RIVAL_SCALE * rival

    def coverage(self, trials: int, *, by_site: bool = False) -> dict[str, float]:
        """`by_site` shows what would come of taking each site's weeks as independent of the other sites'."""
        random = np.random.default_rng(0)
        own, rival = World(1, None, self.memory, self.shared).errors(random, 400_000)
        rmse, rival_rmse = (float(np.sqrt(np.mean(errors**2))) for errors in (own, rival))
        true: dict[str, float] = {
            "bias": _BIAS,
            "mae": float(np.abs(own).mean()),
            "rmse": rmse,
            "skill": 1 - rmse / rival_rmse,
        }
        held = np.zeros(len(SCORES))
        for _ in range(trials):
            days = self.days or int(random.integers(28, 32))
            issued = (DAY * (random.integers(7) + np.arange(days))).repeat(_PARTS)
            weeks = [
                Cells(terms, issued, np.zeros_like(issued), Stretch(0, int(issued[-1]))).by(ALL)
                for own, rival in zip(*self.errors(random, days), strict=True)
                for terms in [scores.accuracy(own.ravel()) | scores.skill(own.ravel(), rival.ravel())]
            ]
            tally = reduce(add, (each.tally for each in weeks)) if by_site else reduce(add, weeks).tally
            figures = tally.by(ALL)["all"]
            held += [figures[name].low <= true[name] <= figures[name].high for name in SCORES]
        return dict(zip(SCORES, (held / trials).tolist(), strict=True))


def _rows() -> Iterator[list[object]]:
    for name, world, by_site in (
        ("One site, one month", World(1, None), False),
        ("Eight sites, one month", World(8, None), False),
        ("One site, a year", World(1, 365), False),
        ("Eight sites, three months", World(8, 91), False),
        ("Eight sites, a year", World(8, 365), False),
        ("Eight sites, one month, no memory", World(8, None, memory=0), False),
        ("Eight sites, a year, no memory", World(8, 365, memory=0), False),
        ("Eight sites, one month, memory 0.7", World(8, None, memory=0.7), False),
        ("Eight sites, a year, memory 0.7", World(8, 365, memory=0.7), False),
        ("Eight sites, a year, if taken as independent", World(8, 365), True),
    ):
        yield [name, *(f"{share:.1%}" for share in world.coverage(TRIALS, by_site=by_site).values())]


if __name__ == "__main__":
    print(markdown(["Record", *SCORES], list(_rows())))
