"""Made-up weather with seasons, a daily cycle, fronts, gaps and guidance. It is for checks, never for scores."""

from pathlib import Path

import numpy as np
import pandas as pd

from tempcast.core.arrays import Floats, Ints
from tempcast.core.clock import DAY, HOUR, YEAR, Hour, to_datetime64
from tempcast.core.guidance import FIELDS, Guidance
from tempcast.core.history import VARIABLES, History
from tempcast.core.record import Record
from tempcast.core.site import Site

START: Hour = 473_352  # 2024-01-01


def made_up_record(days: int, *, start: Hour = START, guided: bool = True, seed: int = 0) -> Record:
    random = np.random.default_rng(seed)
    hours = np.arange(start, start + days * DAY)

    def wandering(size: float, memory: int) -> Floats:
        kernel = np.exp(-np.arange(6 * memory) / memory)
        noise = random.standard_normal(len(hours) + len(kernel) - 1)
        return size * np.convolve(noise, kernel / np.linalg.norm(kernel), "valid")

    front = wandering(3, 48)
    t2m = 10 - 9 * np.cos(2 * np.pi * (hours % YEAR) / YEAR) - 4 * np.cos(2 * np.pi * (hours - 3) / DAY) + front
    columns = {
        "t2m": t2m + wandering(0.5, 2),
        "d2m": t2m - 2 - np.abs(wandering(3, 12)),
        "sp": 990 - front + wandering(4, 60),
        "u10": wandering(3, 10),
        "v10": front / 2 + wandering(2, 10),
        "tp": np.maximum(wandering(1, 4) - 1.2, 0),
    }
    history = History.of(hours, {name: values.round(2) for name, values in columns.items()})
    history.values[1:-1][random.random(len(hours) - 2) < 0.01] = np.nan
    curves: list[Floats] = [t2m + bias + wandering(1.2, 8) for bias in (1.5, -0.5)]
    guidance = _guidance(hours, curves, history) if guided else Guidance.none()
    return Record(Site("made-up", 50, 0), history, guidance=guidance)


def _guidance(hours: Ints, curves: list[Floats], history: History) -> Guidance:
    """Each model runs once a day, for 72 hours."""
    model, run, lead = np.indices((len(curves), len(hours) // DAY, 72)).reshape(3, -1)
    inside = run * DAY + lead < len(hours)
    model, run, rows = model[inside], run[inside], (run * DAY + lead)[inside]
    t2m = np.array(curves)[model, rows]
    east, north = history["u10"][rows], history["v10"][rows]
    direction = np.degrees(np.arctan2(-east, -north)) % 360
    cloud = 50 + 40 * np.tanh(np.nan_to_num(east) / 3)
    values = np.column_stack([t2m, t2m - 4, np.hypot(east, north), cloud, direction])
    return Guidance(("alpha", "beta"), model, hours[run * DAY] * HOUR, hours[rows], values.round(2))


def write_tables(record: Record, folder: Path) -> tuple[Path, Path]:
    """Save the history and the guidance as the tables that `import` reads."""
    history, guidance = record.history, record.guidance
    paths = folder / "history.csv", folder / "guidance.csv"
    times = {"time": _text(history.hours)}
    pd.DataFrame(times | {name: history[name] for name in VARIABLES}).to_csv(paths[0], index=False)
    keys = {"known_at": _text(guidance.known_at // HOUR), "valid": _text(guidance.valid)}
    names = [guidance.models[position] for position in guidance.model]
    values = dict(zip(FIELDS, guidance.values.T, strict=True))
    pd.DataFrame({**keys, "model": names, **values}).to_csv(paths[1], index=False)
    return paths


def _text(hours: Ints) -> np.ndarray:
    return np.datetime_as_string(to_datetime64(hours), timezone="UTC")
