"""A real site whose readings and guidance arrive as the clock moves."""

import json
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from tempcast.core.site import Origin, Site, Thresholds
from tempcast.store import guidance, history, sites
from tests.data import read_guidance, read_history

# Budva hardly ever freezes, so it is watched for the chill that citrus minds.
PLACES = {"new_york": (40.779, -73.88, "America/New_York", 0), "budva": (42.29, 18.84, "Europe/Podgorica", 7)}
AGE = 21 * 24


class RealSite:
    """It is three weeks old on its first day."""

    def __init__(self, workspace, shared, travel, name, first_day):
        *place, zone, self.frost = PLACES[name]
        site = Site(
            name, *place, zone, source="table", origin=Origin("thermometer", name), thresholds=Thresholds(self.frost)
        )
        self.db, self.travel, self.site, self.clock = (
            workspace.db,
            travel,
            sites.save(workspace.db, site),
            ZoneInfo(zone),
        )
        self.history = read_history(shared / "data" / f"{name}.csv")
        self.guidance = read_guidance(shared / "data" / f"{name}.guidance.csv.gz")
        self.now = int(datetime.fromisoformat(first_day).replace(tzinfo=self.clock).timestamp()) - AGE * 3600

    def move_to(self, time, readings=True):
        before, self.now = self.now, int(time.timestamp())
        self.travel.move_to(self.now)
        if readings:
            history.save(self.db, self.site, self.history.between(before // 3600 + 1, self.now // 3600))
        known = self.guidance.known_at
        guidance.save(self.db, self.site, self.guidance.where((known > before) & (known <= self.now)))

    def document(self):
        return json.loads(Path(f"store-reports/{self.site.name}.json").read_text())
