"""What the commands can do, returning DataFrames in UTC and °C.

Methods and arguments are named after the commands and their options; `start` and `end` stand for --from and --to.
A failure raises TempcastError, and notes go to the `tempcast` logger.
"""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tempcast.archive.workspace import Workspace, open_workspace
from tempcast.core import clock
from tempcast.core.answers import Answers
from tempcast.core.clock import When
from tempcast.core.errors import TempcastError
from tempcast.core.forecast import DEFAULT_HOURS, DEFAULT_MODEL
from tempcast.core.situation import Situation
from tempcast.parallel.batch import raise_failures, results
from tempcast.parallel.workers import Workers
from tempcast.reports.data import frames
from tempcast.settings import load_settings
from tempcast.store.database import last_change
lazy from tempcast.ingest import fetch
lazy from tempcast.ingest.import_request import ImportRequest
lazy from tempcast.ingest.importing import import_files
lazy from tempcast.ingest.undoing import undo_import
lazy from tempcast.jobs import (
    backtest,
    check_services,
    daily,
    demo,
    explain,
    export,
    forecast,
    hourly,
    models,
    report,
    rivals,
    sites,
    status,
    train,
    verify,
)
lazy from tempcast.jobs.forecast import Question
lazy from tempcast.jobs.site_list import add_sites
lazy from tempcast.reports.schedule import describe_schedule

type Models = str | Sequence[str]
type Files = str | Path | Sequence[str | Path]
type Thresholds = float | Sequence[float] | None
type Temperature = float | str


class Tempcast:
    """A store and its settings. Each call opens the store and closes it again."""

    def __init__(self, db: str | Path | None = None, *, config: str | Path | None = None, **settings: Any) -> None:
        self.settings = load_settings(config, db=db, **settings)
        self._answered: tuple[object, Situation] | None = None

    def fetch(
        self,
        site: str | None = None,
        *,
        lat: float | None = None,
        lon: float | None = None,
        place: str | None = None,
        all_sites: bool = False,
        source: str | None = None,
        station: str | None = None,
        cds_dataset: str | None = None,
        entity: str | None = None,
        refetch: bool = False,
        start: str | datetime | None = None,
        end: str | datetime | None = None,
    ) -> pd.DataFrame:
        with self._open() as workspace:
            outcome = fetch.fetch(
                workspace,
                site,
                latitude=lat,
                longitude=lon,
                place=place,
                all_sites=all_sites,
                source=source,
                station=station,
                cds_dataset=cds_dataset,
                entity=entity,
                refetch=refetch,
                start=start,
                end=end,
            )
        if outcome.failed:
            raise TempcastError(f"Incomplete: {', '.join(outcome.failed)}. Fetch again later to carry on.")
        return fetch.frame(outcome)

    def import_files(
        self,
        files: Files | bytes,
        site: str | None = None,
        *,
        lat: float | None = None,
        lon: float | None = None,
        guidance: bool = False,
        rival: str | None = None,
        tz: str | None = None,
        columns: Mapping[str, str] | None = None,
        units: Mapping[str, str] | None = None,
        dates: str | None = None,
        station: str | None = None,
        sheet: str | None = None,
        rain: str | None = None,
        new_logger: bool = False,
        dry_run: bool = False,
    ) -> pd.DataFrame:
        """Bytes are the content of a table, as `import -` reads it from a pipe."""
        answers = Answers(tz, dates, station, columns or {}, units or {}, sheet, rain)
        sources = [files] if isinstance(files, bytes) else [*map(Path, _many(files))]
        request = ImportRequest(sources, site, lat, lon, guidance, answers, dry_run, new_logger, rival)
        with self._open() as workspace:
            imported = import_files(workspace, request)
        return frames.imported_frame(imported)

    def undo_import(self, which: int | str | Path | None = None, *, site: str | None = None) -> pd.DataFrame:
        """Take back the import with this number, the newest one of this file, or else the site's newest."""
        with self._open() as workspace:
            undone = undo_import(workspace, site, Path(which) if isinstance(which, str) else which)
        return pd.DataFrame([{"site": undone.site.name, "restored": undone.restored, "removed": undone.removed}])

    def train(
        self,
        model: Models = (),
        *,
        site: str | None = None,
        all_sites: bool = False,
        until: When | None = None,
        update: bool = False,
        options: Mapping[str, Any] | None = None,
        hours: int | None = None,
        force: bool = False,
        jobs: int = 1,
        scheduler: str | None = None,
    ) -> pd.DataFrame:
        """`options` stands for --set."""
        training = train.Training(options or {}, hours, until, update, force)
        with self._open() as workspace:
            chosen = workspace.chosen_sites(site, all_sites)
            outcomes = train.train(workspace, chosen, _many(model), training, Workers(jobs, scheduler))
        raise_failures(outcomes)
        return frames.versions_frame(results(outcomes))

    def forecast(
        self,
        model: str = DEFAULT_MODEL,
        *,
        site: str | None = None,
        hours: int | None = None,
        at: When | None = None,
        below: Thresholds = (),
        offline: bool = False,
    ) -> pd.DataFrame:
        """The hourly forecast. `below` is in °C, and sets the threshold of the column `chance_below`."""
        issued = self._answer(site, _question(model, hours, at, below, offline).for_table()).issued
        assert issued
        with self._open() as workspace:
            return export.answer_table(workspace, issued)

    def peaks(
        self,
        model: str = DEFAULT_MODEL,
        *,
        site: str | None = None,
        hours: int | None = None,
        at: When | None = None,
        below: Thresholds = (),
        offline: bool = False,
    ) -> pd.DataFrame:
        """The same forecast's highs and lows, with their chances."""
        return frames.peaks_frame(self._answer(site, _question(model, hours, at, below, offline)))

    def degree_days(
        self,
        model: str = DEFAULT_MODEL,
        *,
        site: str | None = None,
        hours: int | None = None,
        at: When | None = None,
        below: Thresholds = (),
        offline: bool = False,
    ) -> pd.DataFrame:
        """The same forecast's degree days, for each whole day."""
        issued = self._answer(site, _question(model, hours, at, below, offline)).issued
        assert issued
        return frames.degree_days_frame(issued.summary.degree_days)

    def backtest(
        self,
        model: Models = (),
        *,
        start: When,
        end: When | None = None,
        site: str | None = None,
        all_sites: bool = False,
        every: int = 7,
        hours: int = DEFAULT_HOURS,
        train_from: When | None = None,
        retrain_every: int | None = None,
        options: Mapping[str, Any] | None = None,
        label: str = "",
        final_inputs: bool = False,
        jobs: int = 1,
        scheduler: str | None = None,
    ) -> pd.DataFrame:
        plan = backtest.Plan(start, end, every, hours, train_from, retrain_every, options or {}, label, final_inputs)
        with self._open() as workspace:
            chosen = workspace.chosen_sites(site, all_sites)
            outcomes = backtest.backtest(workspace, chosen, _many(model), plan, Workers(jobs, scheduler))
        raise_failures(outcomes)
        return frames.replays_frame(results(outcomes))

    def verify(
        self,
        model: Models = (),
        *,
        site: str | Sequence[str] | None = None,
        all_sites: bool = False,
        guidance: bool = False,
        start: When | None = None,
        end: When | None = None,
        by: str | None = None,
        backtest: bool = False,
        every_forecast: bool = False,
    ) -> pd.DataFrame:
        """With several sites, the rows of all of them together have the site "(pooled)"."""
        selection = verify.Selection(_many(model), start, end, by, backtest, guidance, every_forecast)
        with self._open() as workspace:
            chosen = verify.chosen_sites(workspace, _many(site or ()), all_sites)
            return frames.scores_frame(verify.verify(workspace, chosen, selection))

    def rivals(self, site: str | None = None) -> pd.DataFrame:
        """The rivals and the weather models, of one site or of all."""
        with self._open() as workspace:
            return frames.rivals_frame(rivals.held_by(workspace, workspace.chosen_sites(site, every=site is None)))

    def remove_rival(self, name: str, site: str | None = None, *, guidance: bool = False) -> None:
        """Delete a rival, or with `guidance` a weather model, without asking."""
        with self._open() as workspace:
            rivals.remove(workspace, rivals.find(workspace, workspace.site(site), name, is_guidance=guidance))

    def report(
        self,
        out: str | Path | None = None,
        *,
        site: str | None = None,
        start: When | None = None,
        end: When | None = None,
        figures: str | Path | None = None,
        backtest: bool = False,
        all_sites: bool = False,
    ) -> Path:
        """Write a page, or with `start` or `end` a statement, and return its path. `figures` is a folder."""
        page, folder = (Path(each) if each else None for each in (out, figures))
        with self._open() as workspace:
            return report.report(
                workspace, site, page, backtest=backtest, all_sites=all_sites, start=start, end=end, figures=folder
            )

    def daily(
        self,
        site: str | None = None,
        *,
        hours: int | None = None,
        offline: bool = False,
        pages: bool = True,
        jobs: int = 1,
        scheduler: str | None = None,
    ) -> pd.DataFrame:
        """A site's failure is in the column `trouble`, and is not raised."""
        with self._open() as workspace:
            run = daily.daily(
                workspace, site, hours=hours, offline=offline, pages=pages, workers=Workers(jobs, scheduler)
            )
        return frames.run_frame(run)

    def hourly(self, site: str | None = None, *, offline: bool = False) -> pd.DataFrame:
        """As with `daily`, a site's failure is in the column `trouble`."""
        with self._open() as workspace:
            return frames.run_frame(hourly.hourly(workspace, site, offline=offline))

    def export(
        self,
        table: str,
        model: Models = (),
        *,
        site: str | None = None,
        all_sites: bool = False,
        backtest: bool = False,
        latest: bool = False,
        start: When | None = None,
        end: When | None = None,
        members: int | None = None,
    ) -> pd.DataFrame:
        """The table is history, forecasts, extremes or scenarios."""
        selection = export.Selection(_many(model), backtest, latest, start, end, members)
        with self._open() as workspace:
            chosen = workspace.chosen_sites(site, all_sites)
            return pd.concat(export.export(workspace, table, chosen, selection), ignore_index=True)

    def explain(self, model: str | None = None, *, site: str | None = None, at: str | None = None) -> pd.DataFrame:
        with self._open() as workspace:
            return frames.explanation_frame(explain.explain(workspace, site, model, at))

    def models(self, site: str | None = None) -> pd.DataFrame:
        """The installed models, or a site's trained ones."""
        if site is None:
            return models.installed_models()
        with self._open() as workspace:
            return models.trained_models(workspace, workspace.site(site))

    def status(self, site: str | None = None) -> pd.DataFrame:
        with self._open() as workspace:
            return frames.status_frame(status.status(workspace, site))

    def schedule(self, time: str | Sequence[str] = "06:00", *, hourly: bool = False, systemd: bool = False) -> str:
        return describe_schedule(self.settings, _many(time), hourly=[] if hourly else None, systemd=systemd)

    def check_services(self, *, cds: bool = False) -> pd.DataFrame:
        return check_services.frame(check_services.check_services(self.settings, cds=cds))

    def demo(self, out: str | Path = "tempcast-demo.html") -> pd.DataFrame:
        """Run the demo in a store of its own, write its report, and return its scores."""
        with demo.demo_workspace(self.settings) as workspace:
            demo.train_and_forecast(workspace)
            demo.replay_season(workspace)
            report.report(workspace, out=Path(out), backtest=True)
            return frames.scores_frame(verify.verify(workspace, [workspace.site()], verify.Selection(backtest=True)))

    def sites(self) -> pd.DataFrame:
        with self._open() as workspace:
            return frames.sites_frame(sites.every_site(workspace))

    def add_sites(self, file: str | Path) -> pd.DataFrame:
        """Return the new ones."""
        with self._open() as workspace:
            return frames.sites_frame(add_sites(workspace, Path(file)).new)

    def crops(self) -> pd.DataFrame:
        """The crops and stages that `set_site` takes, with the temperatures that kill 10% and 90% of their buds."""
        return frames.crops_frame()

    def set_site(
        self,
        site: str | None = None,
        *,
        frost: Temperature | None = None,
        heat: Temperature | None = None,
        crop: str | None = None,
        stage: str | None = None,
        alert_chance: float | str | None = None,
        heating_base: Temperature | None = None,
        cooling_base: Temperature | None = None,
        growing_base: Temperature | None = None,
        hours: int | None = None,
        zone: str | None = None,
        elevation: float | str | None = None,
        models: Models = (),
    ) -> None:
        """A bare temperature is in the configured unit. `frost` and `heat` may be "off", and `crop` "none"."""
        bases = {"heating_base": heating_base, "cooling_base": cooling_base, "growing_base": growing_base}
        given = {"frost": frost, "heat": heat, "alert_chance": alert_chance, **bases, "zone": zone, "hours": hours}
        given |= {"crop": crop, "stage": stage, "elevation": elevation}
        with self._open() as workspace:
            sites.change(workspace, site, given | {"models": " ".join(_many(models)) or None})

    def watch(
        self,
        patterns: Files,
        site: str | None = None,
        *,
        guidance: bool = False,
        rival: str | None = None,
        undo: bool = False,
    ) -> None:
        with self._open() as workspace:
            sites.watch(workspace, site, list(map(str, _many(patterns))), guidance=guidance, rival=rival, undo=undo)

    def exclude(self, start: When | None, end: When | None, site: str | None = None, *, undo: bool = False) -> None:
        with self._open() as workspace:
            sites.exclude(workspace, site, start, end, undo=undo)

    def rename_site(self, site: str, new_name: str) -> None:
        with self._open() as workspace:
            sites.rename(workspace, site, new_name)

    def remove_site(self, site: str) -> None:
        """Delete a site and all that is stored for it, without asking."""
        with self._open() as workspace:
            sites.remove(workspace, site)

    def _answer(self, site: str | None, question: Question) -> Situation:
        """`forecast`, `peaks` and `degree_days` share one forecast for a minute, unless the store changes."""

        def key() -> object:
            return site, question, clock.now() // 60, last_change(self.settings.db)

        if not self._answered or self._answered[0] != key():
            with self._open() as workspace:
                issued = forecast.forecast(workspace, workspace.site(site), question)
            self._answered = key(), issued
        return self._answered[1]

    def _open(self) -> AbstractContextManager[Workspace]:
        return open_workspace(self.settings)


def _question(model: str, hours: int | None, at: When | None, below: Thresholds, offline: bool) -> Question:
    return Question(model, hours, at, () if below is None else tuple(np.atleast_1d(below).tolist()), offline)


def _many(one_or_many: Any) -> list[Any]:
    return [one_or_many] if isinstance(one_or_many, str | Path) else list(one_or_many)
