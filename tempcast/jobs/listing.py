"""Small tables of what is installed, imported, trained, forecast and replayed."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING

import pandas as pd

from tempcast.archive.workspace import Workspace
from tempcast.core.clock import HOUR, to_datetime
from tempcast.core.site import Site
from tempcast.core.summary import Peak
from tempcast.core.version import Version
from tempcast.jobs.backtest import Replay
from tempcast.plugin.registry import installed
from tempcast.store import versions

if TYPE_CHECKING:
    from tempcast.results.imported import Imported


def models_frame() -> pd.DataFrame:
    registry = installed()
    specs = sorted(registry.models.values(), key=lambda spec: spec.name)
    return pd.DataFrame(
        [(spec.name, registry.providers[spec.name], spec.summary) for spec in specs],
        columns=["model", "plugin", "summary"],
    )


def current_versions_frame(workspace: Workspace, site: Site) -> pd.DataFrame:
    return versions_frame([(site, version) for version in versions.current(workspace.db, site)])


def versions_frame(trained: Sequence[tuple[Site, Version]]) -> pd.DataFrame:
    rows = [
        (
            *(site.name, version.model, version.id),
            " ".join(f"{key}={value}" for key, value in version.options.items()),
            *(to_datetime(version.first), to_datetime(version.last)),
            *(version.horizon, version.rmse, version.persistence_rmse),
        )
        for site, version in trained
    ]
    columns = ["site", "model", "version", "options", "from", "to", "hours", "rmse", "persistence_rmse"]
    return pd.DataFrame(rows, columns=columns)


def imported_frame(imported: Imported) -> pd.DataFrame:
    first, last = map(to_datetime, imported.span)
    counts = {"added": imported.added, "replaced": imported.replaced, "flagged": sum(imported.flagged.values())}
    return pd.DataFrame([{"site": imported.site.name, "from": first, "to": last, **counts}])


def peaks_frame(peaks: Sequence[Peak]) -> pd.DataFrame:
    frame = pd.DataFrame(map(asdict, peaks), columns=list(Peak.__annotations__))
    times = ("start", "end", "hour", "onset")
    return frame.assign(**{name: pd.to_datetime(frame[name] * HOUR, unit="s", utc=True) for name in times})


def replays_frame(replays: Sequence[tuple[Site, Replay]]) -> pd.DataFrame:
    rows = [
        (
            *(site.name, replay.run.model, replay.run.label, replay.run.options),
            *(to_datetime(replay.first), to_datetime(replay.last), replay.issues, round(replay.rmse, 4)),
        )
        for site, replay in replays
    ]
    return pd.DataFrame(rows, columns=["site", "model", "label", "options", "from", "to", "forecasts", "rmse"])
