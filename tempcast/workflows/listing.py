"""Small tables of what is installed, trained and replayed."""

from collections.abc import Sequence

import pandas as pd

from tempcast.core.clock import to_datetime
from tempcast.core.site import Site
from tempcast.core.version import Version
from tempcast.plugin.registry import installed
from tempcast.store import versions
from tempcast.workflows.backtest import Replay
from tempcast.workflows.workspace import Workspace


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


def replays_frame(replays: Sequence[tuple[Site, Replay]]) -> pd.DataFrame:
    rows = [
        (
            *(site.name, replay.run.model, replay.run.label, replay.run.options),
            *(to_datetime(replay.first), to_datetime(replay.last), replay.issues, round(replay.rmse, 4)),
        )
        for site, replay in replays
    ]
    return pd.DataFrame(rows, columns=["site", "model", "label", "options", "from", "to", "forecasts", "rmse"])
