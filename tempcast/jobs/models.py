"""Listing the installed models, or a site's trained ones."""

import pandas as pd

from tempcast.archive.workspace import Workspace
from tempcast.core.site import Site
from tempcast.plugin.registry import installed
from tempcast.reports.data.frames import models_frame, versions_frame
from tempcast.store import versions


def installed_models() -> pd.DataFrame:
    return models_frame(installed())


def trained_models(workspace: Workspace, site: Site) -> pd.DataFrame:
    return versions_frame([(site, version) for version in versions.current(workspace.db, site)])
