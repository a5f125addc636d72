"""What the commands can do, returning DataFrames in UTC and °C.

Methods and arguments are named after the commands and their options; `start` and `end` stand for --from and --to.
A failure raises TempcastError, and notes go to the `tempcast` logger.
"""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd

from tempcast.archive.workspace import Workspace, open_workspace
from tempcast.core.clock import When
from tempcast.core.errors import TempcastError
from tempcast.ingest.importing import import_files
from tempcast.jobs import backtest, demo, export, listing, status, train
from tempcast.jobs import sites as site_settings
from tempcast.jobs.daily.publishing import daily
from tempcast.jobs.explain import explain
from tempcast.jobs.forecast import Issued, issue_forecast
from tempcast.jobs.report import report
from tempcast.jobs.site_list import add_sites
from tempcast.jobs.verify import verify
from tempcast.parallel.batch import raise_failures, results
from tempcast.parallel.workers import Workers
from tempcast.reports import schedule
from tempcast.reports.terminal import sites
from tempcast.settings import load_settings

Models = str | Sequence[str]
Files = str | Path | Sequence[str | Path]


class Tempcast:
    """A store and its settings. Each call opens the store and closes it again."""

    def __init__(self, db: str | Path | None = None, *, config: str | Path | None = None, **settings: Any) -> None:
        self.settings = load_settings(config, db=db, **settings)

    def fetch(
        self, site: str | None = None, *, lat: float | None = None, lon: float | None = None, **options: Any
    ) -> pd.DataFrame:
        """Options: place, all_sites, source, station, cds_dataset, start, end."""
        from tempcast.ingest import fetch

        with self._open() as workspace:
            outcome = fetch.fetch(workspace, site, latitude=lat, longitude=lon, **options)
        if outcome.failed:
            raise TempcastError(f"Incomplete: {', '.join(outcome.failed)}. Fetch again later to carry on.")
        return fetch.frame(outcome)

    def import_files(
        self,
        files: Files,
        site: str | None = None,
        *,
        lat: float | None = None,
        lon: float | None = None,
        **options: Any,
    ) -> pd.DataFrame:
        """Options: guidance, tz, columns, units, dates, station, sheet, dry_run."""
        with self._open() as workspace:
            imported = import_files(workspace, _many(files), site, latitude=lat, longitude=lon, **options)
        return listing.imported_frame(imported)

    def train(
        self,
        model: Models = (),
        *,
        site: str | None = None,
        all_sites: bool = False,
        jobs: int = 1,
        scheduler: str | None = None,
        **training: Any,
    ) -> pd.DataFrame:
        """Also takes until, update, hours, force, and options (a mapping, as --set)."""
        with self._open() as workspace:
            chosen, workers = workspace.chosen_sites(site, all_sites), Workers(jobs, scheduler)
            outcomes = train.train(workspace, chosen, _many(model), train.Training(**training), workers)
        raise_failures(outcomes)
        return listing.versions_frame(results(outcomes))

    def forecast(self, model: str = "auto", **options: Any) -> pd.DataFrame:
        """The hourly forecast. Options: site, hours, at, offline."""
        issued = self._issue(model, **options)
        return export.forecasts_frame(issued.site, issued.forecast)

    def peaks(self, model: str = "auto", **options: Any) -> pd.DataFrame:
        """That forecast's highs and lows with their chances. Also takes below, in °C."""
        return listing.peaks_frame(self._issue(model, **options).summary.peaks)

    def degree_days(self, model: str = "auto", **options: Any) -> pd.DataFrame:
        """That forecast's degree days, for each whole day."""
        days = self._issue(model, **options).summary.degree_days
        return pd.DataFrame(map(asdict, days), columns=["date", "heating", "cooling", "growing"])

    def backtest(
        self,
        model: Models = (),
        *,
        start: When,
        site: str | None = None,
        all_sites: bool = False,
        jobs: int = 1,
        scheduler: str | None = None,
        **plan: Any,
    ) -> pd.DataFrame:
        """Also takes end, every, hours, train_from, retrain_every, options, label and final_inputs."""
        with self._open() as workspace:
            chosen, workers = workspace.chosen_sites(site, all_sites), Workers(jobs, scheduler)
            outcomes = backtest.backtest(workspace, chosen, _many(model), backtest.Plan(start, **plan), workers)
        raise_failures(outcomes)
        return listing.replays_frame(results(outcomes))

    def verify(self, model: Models = (), *, site: str | None = None, **options: Any) -> pd.DataFrame:
        """Options: start, end, by, backtest."""
        with self._open() as workspace:
            return verify(workspace, site, _many(model), **options).frame()

    def report(self, out: str | Path | None = None, *, site: str | None = None, **options: Any) -> Path:
        """Options: backtest, all_sites."""
        with self._open() as workspace:
            return report(workspace, site, Path(out) if out else None, **options)

    def daily(
        self, site: str | None = None, *, jobs: int = 1, scheduler: str | None = None, **options: Any
    ) -> pd.DataFrame:
        """Options: hours, offline, pages. A site's failure is in the column `trouble`, and is not raised."""
        with self._open() as workspace:
            return daily(workspace, site, workers=Workers(jobs, scheduler), **options).frame()

    def export(
        self, table: str, model: Models = (), *, site: str | None = None, all_sites: bool = False, **options: Any
    ) -> pd.DataFrame:
        """The table is history, forecasts or extremes. Options: backtest, latest, start, end."""
        with self._open() as workspace:
            chosen, selection = workspace.chosen_sites(site, all_sites), export.Selection(_many(model), **options)
            return pd.concat(export.export(workspace, table, chosen, selection), ignore_index=True)

    def explain(self, model: str | None = None, *, site: str | None = None, at: str | None = None) -> pd.DataFrame:
        with self._open() as workspace:
            return explain(workspace, site, model, at).frame()

    def models(self, site: str | None = None) -> pd.DataFrame:
        """The installed models, or a site's trained ones."""
        if site is None:
            return listing.models_frame()
        with self._open() as workspace:
            return listing.current_versions_frame(workspace, workspace.site(site))

    def status(self, site: str | None = None) -> pd.DataFrame:
        with self._open() as workspace:
            return status.frame(status.status(workspace, site))

    def schedule(self, time: str = "06:00", *, systemd: bool = False) -> str:
        return schedule.schedule(self.settings, time, systemd=systemd)

    def check_services(self, *, cds: bool = False) -> pd.DataFrame:
        from tempcast.jobs import check_services

        return check_services.frame(check_services.check_services(self.settings, cds=cds))

    def demo(self, out: str | Path = "tempcast-demo.html") -> pd.DataFrame:
        """Run the demo in a store of its own, write its report, and return its scores."""
        with demo.demo_workspace(self.settings) as workspace:
            demo.train_and_forecast(workspace)
            demo.replay_season(workspace)
            report(workspace, out=Path(out), backtest=True)
            return verify(workspace, backtest=True).frame()

    def sites(self) -> pd.DataFrame:
        with self._open() as workspace:
            return site_settings.sites_frame(site_settings.every_site(workspace))

    def add_sites(self, file: str | Path) -> pd.DataFrame:
        """Return the new ones."""
        with self._open() as workspace:
            return site_settings.sites_frame(add_sites(workspace, Path(file)).new)

    def set_site(self, site: str | None = None, *, models: Models = (), **values: float | str) -> None:
        """The options of `sites set`, such as frost=-2. A bare temperature is in the configured unit."""
        typed: Mapping[str, object] = {**values, **({"models": " ".join(_many(models))} if models else {})}
        with self._open() as workspace:
            site_settings.change(workspace, site, {name: str(value) for name, value in typed.items()})

    def watch(self, patterns: Files, site: str | None = None, *, guidance: bool = False, undo: bool = False) -> None:
        with self._open() as workspace:
            site_settings.watch(workspace, site, list(map(str, _many(patterns))), guidance=guidance, undo=undo)

    def exclude(self, start: str | None, end: str | None, site: str | None = None, *, undo: bool = False) -> None:
        with self._open() as workspace:
            site_settings.exclude(workspace, site, start, end, undo=undo)

    def rename_site(self, site: str, new_name: str) -> None:
        with self._open() as workspace:
            sites.rename(workspace, site, new_name)

    def remove_site(self, site: str) -> None:
        """Delete a site and all that is stored for it, without asking."""
        with self._open() as workspace:
            sites.remove(workspace, site)

    def _issue(self, model: str, site: str | None = None, **options: Any) -> Issued:
        with self._open() as workspace:
            return issue_forecast(workspace, workspace.site(site), model, **options)

    def _open(self) -> AbstractContextManager[Workspace]:
        return open_workspace(self.settings)


def _many(one_or_many: Any) -> list[Any]:
    return [one_or_many] if isinstance(one_or_many, str | Path) else list(one_or_many)
