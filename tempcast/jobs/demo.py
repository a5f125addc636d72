"""The main job on the bundled example data, in a store of its own."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from tempcast.archive.workspace import Workspace, open_workspace
from tempcast.core.forecast import DEFAULT_MODEL
from tempcast.core.site import Origin
from tempcast.core.situation import Situation
from tempcast.ingest.import_request import ImportRequest
from tempcast.ingest.importing import import_files
from tempcast.jobs.backtest import Plan, backtest
from tempcast.jobs.forecast import Question, forecast
from tempcast.parallel.batch import raise_failures
from tempcast.settings import Settings
from tempcast.store import sites

_DATA = Path(__file__).parents[1] / "demo_data" / "beijing.csv.gz"
_ORIGIN = Origin(
    "thermometer",
    "Beijing Capital Airport",
    "Song Chen, Beijing PM2.5, UCI Machine Learning Repository, doi:10.24432/C5JS49, CC BY 4.0.",
)
_AUTUMN = Plan("2014-09-01", "2014-11-30")
_FROSTY_EVENING = "2014-11-11T17:00"


@contextmanager
def demo_workspace(settings: Settings) -> Iterator[Workspace]:
    """A temporary store that holds the example site. The user's own is never opened."""
    with (
        TemporaryDirectory() as folder,
        open_workspace(Settings(db=Path(folder, "demo.db"), unit=settings.unit)) as opened,
    ):
        site = import_files(opened, ImportRequest([_DATA], "beijing", latitude=40.08, longitude=116.585)).site
        sites.save(opened.db, replace(site, origin=_ORIGIN))
        yield opened


def train_and_forecast(workspace: Workspace) -> Situation:
    return forecast(workspace, workspace.site(), Question(at=_FROSTY_EVENING))


def replay_season(workspace: Workspace) -> None:
    raise_failures(backtest(workspace, [workspace.site()], [DEFAULT_MODEL], _AUTUMN))
