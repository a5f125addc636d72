"""Who is scored at one site, and reading their forecasts a stretch at a time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import Any, Self

import numpy as np

from tempcast.archive.ledger import Ledger
from tempcast.archive.served import ranked_runs
from tempcast.core.arrays import Mask
from tempcast.core.clock import DAY, EARLIEST, LATEST, Hour
from tempcast.core.forecast import REFERENCES, Forecasts, Kind, Run, Timetable
from tempcast.core.rival import RivalForecasts
from tempcast.store import forecasts, guidance, rivals
from tempcast.verification import rounds
from tempcast.verification.axes import Axis
from tempcast.verification.entry import Entry
from tempcast.verification.scorecard import Scorecard, added
from tempcast.verification.sheet import Scoring, Sheet
from tempcast.verification.tally import Stretch
from tempcast.verification.truth import Truth

type Loaded = dict[Run, tuple[Forecasts, Mask]]
type Loader = Callable[[Hour, Hour], RivalForecasts]


@dataclass(frozen=True)
class Rules:
    kind: Kind = "live"
    models: Sequence[str] = ()  # as typed; without any, all of the site's own, and its rivals.
    weather_models: bool = False  # score each one in the guidance too
    by: Axis | None = None
    every_forecast: bool = False  # also on the days when `hourly` ran
    brief: bool = False  # work out only the hourly scores of the references, which is all that people are shown


@dataclass(frozen=True)
class Totals:
    """What some stretches add up to."""

    cards: Sequence[Scorecard] = ()
    set_aside: frozenset[Hour] = frozenset()
    uncounted: int = 0  # forecasts from days on which `hourly` ran

    def __add__(self, other: Self) -> Self:
        cards = added((card.key, card) for card in (*self.cards, *other.cards))
        return type(self)(list(cards.values()), self.set_aside | other.set_aside, self.uncounted + other.uncounted)

    def plain(self) -> list[Any]:
        return [[card.plain() for card in self.cards], sorted(self.set_aside), self.uncounted]

    @classmethod
    def from_plain(cls, plain: list[Any]) -> Self:
        cards, set_aside, uncounted = plain
        return cls(list(map(Scorecard.from_plain, cards)), frozenset(set_aside), uncounted)


@dataclass(frozen=True)
class Contest:
    """The forecasts issued from `first` to `last`."""

    ledger: Ledger
    rules: Rules
    first: Hour = EARLIEST
    last: Hour = LATEST

    @cached_property
    def all_runs(self) -> list[Run]:
        return ranked_runs(self.ledger.workspace, self.ledger.site, self.rules.kind)

    @cached_property
    def runs(self) -> list[Run]:
        """Those that were asked for, the main model first."""
        workspace, site, rules = self.ledger.workspace, self.ledger.site, self.rules
        return ranked_runs(workspace, site, rules.kind, rules.models) if rules.models else self.all_runs

    @cached_property
    def rivals(self) -> dict[str, Loader]:
        """Those that were asked for, with the weather models that were."""
        db, site, rules = self.ledger.workspace.db, self.ledger.site, self.rules
        asked, taken = {name.strip().lower() for name in rules.models}, {run.name for run in self.all_runs}

        def weather_model(name: str, start: Hour, end: Hour) -> RivalForecasts:
            return RivalForecasts.of_weather_model(guidance.load(db, site, start, end), name)

        offered = [(each.name, "rival", partial(rivals.load, db, each), not asked) for each in rivals.every(db, site)]
        for name in guidance.extents(db, site) if asked or rules.weather_models else ():
            offered.append((name, "guidance", partial(weather_model, name), rules.weather_models))
        chosen: dict[str, Loader] = {}
        for name, what, load, by_default in offered:
            shown = f"{name} ({what})" if name in (*taken, *chosen, *REFERENCES) else name
            if by_default or shown.lower() in asked:
                chosen[shown] = load
        return chosen

    @cached_property
    def spans(self) -> dict[Run, tuple[Hour, Hour]]:
        """The first and last issue in the period, of each run that takes part. Rivals need one of ours to go by."""
        db, site = self.ledger.workspace.db, self.ledger.site

        def within(runs: Sequence[Run]) -> dict[Run, tuple[Hour, Hour]]:
            return {run: span for run in runs if (span := forecasts.span(db, site, run, self.first, self.last))}

        return within(self.runs) or (dict([*within(self.all_runs).items()][:1]) if self.rivals else {})

    @property
    def names(self) -> list[str]:
        """Of all who are scored, in the order in which they are shown."""
        references = [run.name for run in self.runs if run.model in REFERENCES]
        own = [run.name for run in self.runs if run.model not in REFERENCES]
        return [*own, *self.rivals, *references] if own else [*references, *self.rivals]

    @cached_property
    def hours(self) -> tuple[Hour, Hour] | None:
        """The first and the last hour that was forecast."""
        db, site = self.ledger.workspace.db, self.ledger.site
        ends = [forecasts.load(db, site, run, end, end) for run, span in self.spans.items() for end in span]
        hours = [hour for each in ends for hour in each.valid[each.ahead].tolist()]
        return (min(hours), max(hours)) if hours else None

    def has(self, model: str) -> bool:
        """Whether that name, as typed, is among those who are scored."""
        return any(run.answers_to(model) for run in self.runs) or model.strip().lower() in map(str.lower, self.rivals)

    def clip(self, stretch: Stretch) -> Stretch:
        return Stretch(max(stretch.first, self.first), min(stretch.last, self.last))

    def kept_totals(self, stretch: Stretch) -> Totals:
        """From the ledger where it has them."""
        if (self.first, self.last) != (EARLIEST, LATEST):
            return self.score(stretch)[0]
        basis = self.rules, self._depths(stretch), list(self.rivals), next(iter(self.spans)) in self._depths(stretch)
        plain = self.ledger.kept(self.rules.kind, stretch, basis, lambda: self.score(stretch)[0].plain())
        return Totals.from_plain(plain)

    def score(self, stretch: Stretch) -> tuple[Totals, list[Sheet]]:
        """The sheets keep the weeks of the whole stretch apart, so that they can be added to other sites'."""
        within, depths = self.clip(stretch), self._depths(stretch)
        if not depths or within.first > self.ledger.last_reading:
            return Totals(), []
        loaded, uncounted = self.load(list(depths), within)
        observed = self.ledger.observed(within)
        history = observed.truth.history
        theirs = {name: load(history.start, history.end) for name, load in self.rivals.items()}
        parts = self.entries(loaded, observed.truth)
        sheets = [sheet for entries in parts for sheet in self._sheets(entries, theirs, stretch) if sheet]
        return Totals([sheet.card for sheet in sheets], frozenset(observed.set_aside.tolist()), uncounted), sheets

    def entries(self, loaded: Loaded, truth: Truth) -> Iterator[list[Entry]]:
        """Against the final hours and then against the provisional ones, where there are any."""
        history = truth.history
        for provisional in np.unique(history.provisional[history.observed - history.start]).tolist():
            part = Truth(history, truth.clock, provisional)
            yield [Entry(*loaded[run], part, self._depth[run], self.ledger.last_reading) for run in loaded]

    def load(self, runs: Sequence[Run], within: Stretch) -> tuple[Loaded, int]:
        """Each run's forecasts from a day before the stretch to a day after, and which of them count.

        One that does not count is read only if it pairs with another run's that does. Their number comes last.
        """
        db, site = self.ledger.workspace.db, self.ledger.site

        @cache
        def timetable(run: Run) -> Timetable:
            return forecasts.timetable(db, site, run, within.first - 2 * DAY, within.last + 2 * DAY)

        def counts(own: Timetable) -> Mask:
            if self.rules.every_forecast or not rounds.is_frequent(own):
                return own.is_newest
            others = [run for run in self.all_runs if run != own.run and (run.model in site.models or not site.models)]
            return rounds.counted(own, list(map(timetable, others)), site.clock)

        counted, loaded, uncounted = {run: counts(timetable(run)) for run in runs}, {}, 0
        around = self.clip(Stretch(within.first - DAY, within.last + DAY))
        for run in runs:
            own = timetable(run)
            others = [(timetable(other), counted[other]) for other in runs if rounds.is_frequent(own)]
            rows = rounds.with_partners(own, counted[run], others)
            if len(rows := rows[around.holds(own.issued[rows])]):
                loaded[run] = forecasts.load_many(db, run, own.ids[rows]), counted[run][rows]
            inside = within.holds(own.issued)
            uncounted += int(own.is_newest[inside].sum() - counted[run][inside].sum())
        return loaded, uncounted

    def _sheets(
        self, entries: list[Entry], theirs: dict[str, RivalForecasts], stretch: Stretch
    ) -> Iterator[Sheet | None]:
        def scoring(entry: Entry, others: list[Entry]) -> Scoring:
            chance = self.ledger.site.thresholds.alert_chance
            return Scoring(entry, others, stretch, self.clip(stretch), chance, self.rules.by)

        main = next(iter(self.spans))
        for entry in entries:
            run = entry.forecasts.run
            detailed = not (self.rules.brief and run.model in REFERENCES and main.model not in REFERENCES)
            guests = [entry.rival(name, rows) for name, rows in theirs.items() if detailed and len(rows)]
            if run in self.runs:
                yield scoring(entry, [*entries, *guests]).sheet(detailed=detailed)
            for guest in guests if run == main else ():
                yield scoring(guest, [*entries, *guests]).sheet()

    def _depths(self, stretch: Stretch) -> dict[Run, int]:
        """Of the runs that reach into the stretch."""
        overlap = (run for run, (first, last) in self.spans.items() if first <= stretch.last and last >= stretch.first)
        return {run: self._depth[run] for run in overlap}

    @cached_property
    def _depth(self) -> dict[Run, int]:
        """Leads are compared up to a run's usual horizon, or as far as its first forecast has been observed."""
        db, site = self.ledger.workspace.db, self.ledger.site
        return {
            run: max(1, min(forecasts.usual_horizon(db, site, run, first, last), self.ledger.last_reading - first))
            for run, (first, last) in self.spans.items()
        }
