"""An orchard at Greenwich's longitude, three weeks old, whose coming nights a test chooses."""

import io
import json
import re
from pathlib import Path

import numpy as np
import pandas as pd

WEDNESDAY = pd.Timestamp("2026-03-11T00:00Z")  # the clock is UTC until the end of March
PLACE = ("--site", "orchard", "--lat", 51.5, "--lon", 0)
QUICK = ("daily", "--offline", "--no-pages")


def at(typed):
    """Such as "Thu 02:10", in the week that begins on WEDNESDAY."""
    day, time = typed.split()
    days = ["Wed", "Thu", "Fri", "Sat", "Sun", "Mon", "Tue"].index(day)
    return WEDNESDAY + pd.Timedelta(days=days) + pd.Timedelta(f"{time}:00")


def weather(lows):
    """Hourly temperatures. `lows` are those of the mornings from Thursday on; all others are near 5 °C."""
    times = pd.date_range(WEDNESDAY - pd.Timedelta(days=22), periods=34 * 24, freq="h")
    random = np.random.default_rng(0)
    mornings = 5 + random.normal(0, 1.2, 35)
    mornings[23 : 23 + len(lows)] = lows
    level = np.interp(np.arange(len(times)), 4 + 24 * np.arange(35), mornings)
    cycle = 4 - 4 * np.cos(2 * np.pi * (times.hour.to_numpy() - 4) / 24)
    return pd.Series(level + cycle + random.normal(0, 0.15, len(times)), times).round(1)


def write_readings(series, path="readings.csv"):
    series.rename("t2m").rename_axis("time").to_csv(path)
    return path


def write_guidance(series, until, path="guidance.csv"):
    """Two weather models that run every 12 hours, and miss by about a degree."""
    random, rows = np.random.default_rng(1), []
    for known in pd.date_range(series.index[0], until, freq="12h"):
        ahead = series[known : known + pd.Timedelta(hours=96)]
        for model in ("alpha", "beta"):
            error = np.convolve(random.normal(0, 1, len(ahead) + 5), np.ones(6) / 6**0.5, "valid")
            rows.append(pd.DataFrame({"known_at": known, "valid": ahead.index, "model": model, "t2m": ahead + error}))
    pd.concat(rows).round({"t2m": 2}).to_csv(path, index=False)
    return path


class Orchard:
    def __init__(self, cli, clock, lows, guided=True, start="Wed 18:10"):
        self.cli, self.clock, self.truth, self.guided = cli, clock, weather(lows), guided
        if start:
            self.move_to(start)

    def move_to(self, typed, readings=True):
        """Move the clock, and bring in the guidance and the readings up to then."""
        self.now = at(typed)
        self.clock.move_to(self.now.timestamp())
        if readings:
            self.cli("import", write_readings(self.truth[: self.now]), *PLACE)
        if self.guided:
            self.cli("import", write_guidance(self.truth, self.now), "--guidance", *PLACE)

    def daily(self, typed=None, *options, readings=True, code=0):
        if typed:
            self.move_to(typed, readings)
        return self.cli("daily", "--offline", *options, code=code)

    def table(self, *arguments, code=0):
        return pd.read_csv(io.StringIO(self.cli(*arguments, "--format", "csv", code=code).stdout))


def document():
    return json.loads(Path("store-reports/orchard.json").read_text())


def page(name="orchard"):
    body = Path(f"store-reports/{name}.html").read_text("utf-8").partition("<body>")[2]
    return " ".join(re.sub(r"<[^>]+>|&nbsp;", " ", body).replace("&#39;", "'").replace("&gt;", ">").split())
