"""Bringing files into a site."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from tempcast.core.arrays import Ints
from tempcast.core.clock import HOUR
from tempcast.core.guidance import FIELDS, Guidance
from tempcast.core.history import VARIABLES, History
from tempcast.core.site import Origin, Site
from tempcast.store import guidance as guidance_store
from tempcast.store import history, sites
from tempcast.store.database import transaction
from tempcast.workflows.workspace import Workspace, claim


@dataclass(frozen=True)
class Imported:
    site: Site
    added: int  # hours of history, or rows of guidance
    replaced: int


def import_files(
    workspace: Workspace,
    paths: Sequence[Path | str],
    site_name: str | None = None,
    *,
    latitude: float | None = None,
    longitude: float | None = None,
    guidance: bool = False,
) -> Imported:
    table = pd.concat([pd.read_csv(path) for path in paths])
    with transaction(workspace.db):
        site = workspace.site_at(site_name or workspace.site().name, latitude, longitude)
        if guidance:
            site = sites.save(workspace.db, site)
            model, models = pd.factorize(table.model, sort=True)
            values = table.reindex(columns=FIELDS).to_numpy(np.float64)
            rows = Guidance(tuple(models), model, _seconds(table.known_at), _seconds(table.valid) // HOUR, values)
            return Imported(site, guidance_store.save(workspace.db, site, rows), 0)
        site = sites.save(workspace.db, replace(claim(site, "table"), origin=Origin("thermometer", "imported files")))
        columns = {name: table[name].to_numpy(np.float64) for name in VARIABLES if name in table}
        saved = history.save(workspace.db, site, History.of(_seconds(table.time) // HOUR, columns))
        return Imported(site, saved.added, saved.replaced)


def _seconds(times: "pd.Series[str]") -> Ints:
    return pd.to_datetime(times, utc=True).dt.as_unit("s").astype("int64").to_numpy()
