"""Telling whether anything that a model's last live forecast was made from has changed since."""

import hashlib
from dataclasses import replace

from tempcast.archive.workspace import Workspace
from tempcast.core import clock
from tempcast.core.record import LEAD_IN
from tempcast.core.site import Site
from tempcast.core.summary import Issued
from tempcast.core.version import Version
from tempcast.store import bases, digests, forecasts, versions
from tempcast.store.bases import Basis
from tempcast.store.database import transaction


def digest_of(workspace: Workspace, site: Site) -> str:
    """Of the site's settings and its last weeks of data."""
    last = workspace.known_past(site)[1]
    settings = site.horizon, site.zone, site.thresholds, site.buds, site.elevation, site.excluded
    made_from = settings, digests.checksums(workspace.db, site, last - LEAD_IN, last)
    return hashlib.sha256(repr(made_from).encode()).hexdigest()[:16]


def is_current(workspace: Workspace, site: Site, model: str, digest: str, within: float) -> bool:
    """Whether the model's last forecast is under `within` seconds old, and had this digest and today's version."""
    basis, version = bases.load(workspace.db, site).get(model), versions.newest(workspace.db, site, model)
    if not (basis and version):
        return False
    return (basis.digest, basis.version_id) == (digest, version.id) and 0 <= clock.now() - basis.made_at < within


def keep_live(workspace: Workspace, issued: Issued, digest: str) -> bool:
    """Store a forecast of the site's own horizon with its basis. Return whether it says anything new."""
    db, site, run = workspace.db, issued.site, issued.forecast.run
    with transaction(db):
        bases.save(db, site, run.model, Basis(digest, int(issued.forecast.version[0]), issued.made_at))
        before = forecasts.find(db, site, run)
        return forecasts.save(db, site, issued.forecast, issued.summary, issued.members) != before


def wait_for_new_data(workspace: Workspace, site: Site, version: Version) -> None:
    """A run ends by updating its models. Keep the next run from forecasting again only because of that."""
    if basis := bases.load(workspace.db, site).get(version.model):
        bases.save(workspace.db, site, version.model, replace(basis, version_id=version.id))
