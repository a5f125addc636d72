"""Forecasts. A stored one never changes: a revision is appended, and the newest revision counts."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, astuple
from typing import Any

import numpy as np

from tempcast.core.arrays import Floats, Ints
from tempcast.core.clock import DAY, EARLIEST, LATEST, Hour
from tempcast.core.forecast import EXTREME, LEVELS, REFERENCES, Forecasts, Kind, Run, Timetable
from tempcast.core.site import Site
from tempcast.core.summary import DegreeDays, Issued, Odds, Peak, Summary
from tempcast.store.database import Database, transaction

# For each lead: t2m, the quantiles and the references, as hundredths of a degree above -300 °C. 0 is "none".
_WORD, _ZERO = np.dtype(">u2"), 30_000
_DEGREES = np.append(np.nan, (np.arange(1, 2**16) - _ZERO) / 100)
_CURVES = 1 + len(LEVELS) + len(REFERENCES)
_EXTREME_FIELDS = list(EXTREME.names or ())[1:]

_RUN = "SELECT id FROM runs WHERE site_id = ? AND model = ? AND kind = ? AND options = ? AND label = ?"
_NEWEST = f"SELECT max(id) FROM forecasts WHERE run_id = ({_RUN}) AND issued BETWEEN ? AND ? GROUP BY issued"


def runs(db: Database, site: Site, kind: Kind) -> list[Run]:
    query = "SELECT model, kind, options, label FROM runs WHERE site_id = ? AND kind = ? ORDER BY model, label, options"
    return [Run(*row) for row in db.execute(query, [site.id, kind])]


def span(db: Database, site: Site, run: Run, start: Hour = EARLIEST, end: Hour = LATEST) -> tuple[Hour, Hour] | None:
    """The first and the last issue hour from `start` to `end`."""
    edge = f"SELECT {{}}(issued) FROM forecasts WHERE run_id = ({_RUN}) AND issued BETWEEN ? AND ?"
    key = [site.id, *astuple(run), int(start), int(end)]
    first, last = (db.execute(edge.format(which), key).fetchone()[0] for which in ("min", "max"))
    return None if first is None else (first, last)


def usual_horizon(db: Database, site: Site, run: Run, start: Hour, end: Hour) -> int:
    """The lead that three quarters reach of the last hundred forecasts in a period, which must hold some."""
    query = (
        f"SELECT hours FROM forecasts WHERE run_id = ({_RUN}) AND issued BETWEEN ? AND ? ORDER BY issued DESC LIMIT 100"
    )
    horizons = sorted(hours for (hours,) in db.execute(query, [site.id, *astuple(run), int(start), int(end)]))
    return int(horizons[(len(horizons) - 1) // 4])


def timetable(db: Database, site: Site, run: Run, start: Hour, end: Hour) -> Timetable:
    """Of every revision of the forecasts issued from `start` to `end`."""
    query = f"""SELECT id, issued, made_at FROM forecasts WHERE run_id = ({_RUN}) AND issued BETWEEN ? AND ?
        ORDER BY issued, id"""
    rows = db.execute(query, [site.id, *astuple(run), int(start), int(end)]).fetchall()
    return Timetable(run, *np.array(rows, np.int64).reshape(-1, 3).T)


def load_many(db: Database, run: Run, ids: Ints) -> Forecasts:
    return _load(db, run, "SELECT value FROM json_each(?)", [json.dumps(ids.tolist())])


def load(db: Database, site: Site, run: Run, start: Hour = EARLIEST, end: Hour = LATEST) -> Forecasts:
    """The newest revision of each forecast issued from `start` to `end`."""
    return _load(db, run, _NEWEST, [site.id, *astuple(run), int(start), int(end)])


def find(db: Database, site: Site, run: Run, issued: Hour | None = None) -> int | None:
    """The id of the forecast of that issue hour, or else of the newest."""
    last = int(issued) if issued is not None else (span(db, site, run) or (0, 0))[1]
    # The live one that was made last may start earlier than the one before, if readings were excluded in between.
    hours = (last - 2 * DAY if issued is None and run.kind == "live" else last, last)
    query = f"SELECT max(id) FROM forecasts WHERE run_id = ({_RUN}) AND issued BETWEEN ? AND ?"
    found: int | None = db.execute(query, [site.id, *astuple(run), *hours]).fetchone()[0]
    return found


def load_one(db: Database, site: Site, forecast_id: int) -> Issued:
    """A backtest's forecast has an empty summary."""
    query = """SELECT briefing, model, kind, options, label FROM forecasts JOIN runs ON runs.id = run_id
        WHERE forecasts.id = ?"""
    summary, *run = db.execute(query, [forecast_id]).fetchone()
    return Issued(site, _load(db, Run(*run), "?", [forecast_id]), _summary(summary) if summary else Summary())


def save(db: Database, site: Site, forecast: Forecasts, summary: Summary) -> int:
    """Store a single forecast, unless it only repeats the stored one. Return its id."""
    run, issued, text = forecast.run, int(forecast.issued[0]), json.dumps(asdict(summary))
    with transaction(db):
        held = find(db, site, run, None if run.kind == "live" else issued)
        row = db.execute("SELECT issued, version_id, curves, briefing FROM forecasts WHERE id = ?", [held]).fetchone()
        if held and row == (issued, forecast.version[0], _pack(forecast)[0], text):
            return held
        return _insert(db, _run_id(db, site, run), forecast, text)


def replace_backtest(db: Database, site: Site, run: Run, parts: Iterable[Forecasts]) -> None:
    with transaction(db):
        db.execute(f"DELETE FROM runs WHERE id = ({_RUN})", [site.id, *astuple(run)])
        run_id = _run_id(db, site, run)
        for part in parts:
            _insert(db, run_id, part, None)


def _load(db: Database, run: Run, ids: str, values: Sequence[Any]) -> Forecasts:
    rows = db.execute(
        f"SELECT issued, made_at, version_id, regime, hours, curves FROM forecasts WHERE id IN ({ids}) ORDER BY issued",
        values,
    ).fetchall()
    extremes = db.execute(
        f"""SELECT issued, {", ".join(f'"{name}"' for name in _EXTREME_FIELDS)}
        FROM forecasts JOIN extremes ON forecast_id = id WHERE id IN ({ids})""",
        values,
    )
    records = np.fromiter(extremes, EXTREME)
    issued, made_at, version, regime, hours, blobs = zip(*rows, strict=True) if rows else [()] * 6
    curves = _unpack(blobs, max(hours, default=0))
    return Forecasts(
        run,
        np.array(issued, np.int64),
        np.array(made_at, np.int64),
        np.array(version, np.int64),
        np.array(regime, str),
        t2m=curves[:, :, 0],
        quantiles=curves[:, :, 1 : 1 + len(LEVELS)],
        references={name: curves[:, :, at] for at, name in enumerate(REFERENCES, start=1 + len(LEVELS))},
        extremes=records[np.lexsort((records["start"], records["issued"]))],
    )


def _summary(text: str) -> Summary:
    fields = json.loads(text)
    for peak in fields["peaks"]:
        peak["others"] = tuple(Odds(**odds) for odds in peak.get("others", ()))
    fields["peaks"] = tuple(Peak(**peak) for peak in fields["peaks"])
    fields["degree_days"] = tuple(DegreeDays(**day) for day in fields["degree_days"])
    return Summary(**fields | {"notes": tuple(fields["notes"])})


def _run_id(db: Database, site: Site, run: Run) -> int:
    key = [site.id, *astuple(run)]
    db.execute("INSERT OR IGNORE INTO runs (site_id, model, kind, options, label) VALUES (?, ?, ?, ?, ?)", key)
    return int(db.execute(_RUN, key).fetchone()[0])


def _insert(db: Database, run_id: int, forecasts: Forecasts, summary: str | None) -> int:
    """Return the id of the first."""
    first_id = db.execute("SELECT coalesce(max(id), 0) + 1 FROM forecasts").fetchone()[0]
    ids = first_id + np.arange(len(forecasts))
    columns = (ids, forecasts.issued, forecasts.made_at, forecasts.version, forecasts.regime)
    rows = zip(*(column.tolist() for column in columns), _pack(forecasts), strict=True)
    db.executemany(
        f"INSERT INTO forecasts VALUES (?, {run_id}, ?, ?, ?, ?, {forecasts.t2m.shape[1]}, ?, ?)",
        ((*row, summary) for row in rows),
    )
    owners = ids[np.searchsorted(forecasts.issued, forecasts.extremes["issued"])]
    db.executemany(
        f"INSERT INTO extremes VALUES (?{', ?' * len(_EXTREME_FIELDS)})",
        zip(owners.tolist(), *(forecasts.extremes[name].tolist() for name in _EXTREME_FIELDS), strict=True),
    )
    return int(first_id)


def _pack(forecasts: Forecasts) -> list[bytes]:
    curves = np.dstack([forecasts.t2m, forecasts.quantiles, *(forecasts.references[name] for name in REFERENCES)])
    words = np.nan_to_num(np.clip(np.rint(curves * 100) + _ZERO, 1, 2 * _ZERO)).astype(_WORD)
    return [row.tobytes() for row in words]


def _unpack(blobs: Sequence[bytes], hours: int) -> Floats:
    size = hours * _CURVES * _WORD.itemsize
    words = np.frombuffer(b"".join(blob.ljust(size, b"\0") for blob in blobs), _WORD)
    return _DEGREES[words].reshape(len(blobs), hours, _CURVES)
