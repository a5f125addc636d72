import numpy as np

from tempcast.core.raw_readings import RawReadings
from tempcast.core.site import Site
from tempcast.store import recent_readings, sites
from tests.tables import write

DAY = 86_400


def test_new_values_win_and_old_days_go(workspace, time_machine):
    site = sites.save(workspace.db, Site("here", 50, 0))
    time_machine.move_to(100 * DAY, tick=False)
    first = RawReadings.of(np.array([DAY, 0, 2 * DAY]), {"t2m": np.array([1.0, 0, 2]), "sp": np.full(3, 990.0)})
    recent_readings.save(workspace.db, site, first)
    time_machine.move_to(101 * DAY, tick=False)
    recent_readings.save(workspace.db, site, RawReadings.of(np.array([2, 5]) * DAY, {"t2m": np.array([-2.0, 5])}))

    held = recent_readings.load(workspace.db, site)
    assert (held.instants.tolist(), held["t2m"].tolist()) == ([DAY, 2 * DAY, 5 * DAY], [1, -2, 5])
    np.testing.assert_array_equal(held["sp"], [990, 990, np.nan])
    assert recent_readings.arrivals(workspace.db, site).tolist() == [100 * DAY, 101 * DAY]
    assert len(recent_readings.load(workspace.db, site, since=6 * DAY)) == 0


def test_an_import_keeps_the_exact_instants(cli, workspace):
    rows = "time,temp_f\n2024-03-05T07:10:20Z,41\n2024-03-05T07:20:20Z,32\n"
    cli("import", write(rows), "--site", "here", "--lat", 50, "--lon", 0)
    held = recent_readings.load(workspace.db, workspace.site())
    assert (held.instants.tolist(), held["t2m"].tolist()) == ([1709622620, 1709623220], [5, 0])
