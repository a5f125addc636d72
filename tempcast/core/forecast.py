"""Forecasts as they are stored and scored: many issues of one model, in arrays."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray

from tempcast.core.arrays import Floats, Ints, Mask
from tempcast.core.clock import HOUR
from tempcast.core.prediction import NORMAL

LEVELS = (5, 10, 20, 30, 40, 50, 60, 70, 80, 90, 95)
QUANTILE_NAMES = tuple(f"q{level}" for level in LEVELS)
REFERENCES = ("persistence", "climatology", "nwp")
EXTRAS = ("d2m", "wet_bulb", "chance_below")  # °C, °C, and the chance of the frost threshold or below
DEFAULT_MODEL = "auto"
DEFAULT_HOURS = 48

EXTREME = np.dtype(
    [
        ("issued", "i8"),
        ("kind", "U4"),  # high or low
        ("start", "i8"),
        ("end", "i8"),  # inclusive
        ("t2m", "f8"),
        *((name, "f8") for name in QUANTILE_NAMES),
        ("hour", "i8"),  # when the extreme most likely falls
        ("threshold", "f8"),  # of frost for a low, of heat for a high
        ("chance", "f8"),  # that the extreme is at or beyond the threshold
        ("onset", "i8"),  # the first hour by which that chance reaches the site's alert chance; past `end` if none
        ("hours_beyond", "f8"),  # the expected number of such hours
    ]
)

Kind = Literal["live", "hindcast", "backtest"]


@dataclass(frozen=True)
class Run:
    """A series of forecasts that are scored together."""

    model: str
    kind: Kind = "live"
    options: str = ""  # "key=value ...", sorted: a backtest's, or the horizon of a look (see `is_look`)
    label: str = ""

    @property
    def name(self) -> str:
        """The model, with whatever tells this run from its other backtests."""
        detail = " ".join(filter(None, [self.label, self.options]))
        return f"{self.model} ({detail})" if detail else self.model

    @property
    def is_look(self) -> bool:
        """Live forecasts at another horizon or threshold than the site's are kept apart from its record."""
        return self.kind == "live" and bool(self.options)

    def answers_to(self, typed: str) -> bool:
        """Whether --model names this run, in any letter case."""
        return typed.strip().lower() in (self.model.lower(), self.name.lower())


@dataclass(frozen=True)
class Timetable:
    """When a run's forecasts were issued and made, in order of issue and then of revision."""

    run: Run
    ids: Ints  # in the store
    issued: Ints
    made_at: Ints

    @property
    def is_newest(self) -> Mask:
        """Whether each is the last revision for its hour."""
        return np.append(self.issued[:-1] != self.issued[1:], True)[: len(self.issued)]


@dataclass(frozen=True)
class Forecasts:
    """A row for each issue, in time order. Columns are leads 1, 2, ...; they are NaN past a row's own horizon."""

    run: Run
    issued: Ints  # (issues,) hours
    made_at: Ints  # (issues,) instants
    version: Ints  # (issues,) of the model; 0 in a backtest
    regime: NDArray[np.str_]  # (issues,)
    t2m: Floats  # (issues, leads)
    quantiles: Floats  # (issues, leads, levels)
    references: Mapping[str, Floats]  # (issues, leads) for each of REFERENCES on the same case, NaN if it had none
    extremes: NDArray[np.void]  # EXTREME records of the periods wholly inside a forecast and wholly `ahead`
    extras: Mapping[str, Floats] = frozendict()  # (issues, leads) for each of EXTRAS, NaN where unknown

    def __len__(self) -> int:
        return len(self.issued)

    def __getitem__(self, rows: Ints | Mask | slice) -> Self:
        return replace(
            self,
            issued=self.issued[rows],
            made_at=self.made_at[rows],
            version=self.version[rows],
            regime=self.regime[rows],
            t2m=self.t2m[rows],
            quantiles=self.quantiles[rows],
            references={name: curves[rows] for name, curves in self.references.items()},
            extremes=self.extremes[np.isin(self.extremes["issued"], self.issued[rows])],
            extras={name: curves[rows] for name, curves in self.extras.items()},
        )

    @property
    def valid(self) -> Ints:
        return self.issued[:, None] + np.arange(1, self.t2m.shape[1] + 1)

    @property
    def ahead(self) -> Mask:
        """The hours that are shown and scored: for a live forecast, only those after it was made."""
        forecast = ~np.isnan(self.t2m)
        return forecast & (self.valid * HOUR > self.made_at[:, None]) if self.run.kind == "live" else forecast

    @property
    def status(self) -> NDArray[np.str_]:
        """(issues,) what a reader is told of each: normal, fallback or hindcast."""
        if self.run.kind == "hindcast":
            return np.full(len(self), "hindcast")
        return np.where(self.regime == NORMAL, "normal", "fallback")

    def quantile(self, level: int) -> Floats:
        return self.quantiles[:, :, LEVELS.index(level)]
