"""Forecasts. A stored one never changes: a revision is appended, and the newest revision is the one served."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, astuple, replace
from typing import Any

import numpy as np

from tempcast.core.arrays import Floats
from tempcast.core.clock import EARLIEST, LATEST, Hour
from tempcast.core.forecast import EXTREME, LEVELS, REFERENCES, Forecasts, Kind, Run
from tempcast.core.site import Site
from tempcast.core.summary import DegreeDays, Peak, Summary
from tempcast.store.database import Database, transaction

# For each lead: t2m, the quantiles and the references, as hundredths of a degree above -300 °C. 0 is "none".
_WORD, _ZERO = np.dtype(">u2"), 30_000
_CURVES = 1 + len(LEVELS) + len(REFERENCES)
_EXTREME_FIELDS = list(EXTREME.names or ())[1:]

_RUN = "SELECT id FROM runs WHERE site_id = ? AND model = ? AND kind = ? AND options = ? AND label = ?"
_SERVED = f"SELECT max(id) FROM forecasts WHERE run_id = ({_RUN}) AND issued BETWEEN ? AND ? GROUP BY issued"


def runs(db: Database, site: Site, kind: Kind) -> list[Run]:
    query = "SELECT model, kind, options, label FROM runs WHERE site_id = ? AND kind = ? ORDER BY model, label, options"
    return [Run(*row) for row in db.execute(query, [site.id, kind])]


def span(db: Database, site: Site, run: Run) -> tuple[Hour, Hour] | None:
    """The first and the last issue hour."""
    query = f"SELECT {{}}(issued) FROM forecasts WHERE run_id = ({_RUN})"
    first, last = (db.execute(query.format(end), [site.id, *astuple(run)]).fetchone()[0] for end in ("min", "max"))
    return None if first is None else (first, last)


def load(db: Database, site: Site, run: Run, start: Hour = EARLIEST, end: Hour = LATEST) -> Forecasts:
    """The forecasts issued from `start` to `end`."""
    key = [site.id, *astuple(run), int(start), int(end)]
    rows = db.execute(
        f"SELECT issued, made_at, version_id, regime, hours, curves FROM forecasts WHERE id IN ({_SERVED})"
        " ORDER BY issued",
        key,
    ).fetchall()
    extremes = db.execute(
        f"""SELECT issued, {", ".join(f'"{name}"' for name in _EXTREME_FIELDS)}
        FROM forecasts JOIN extremes ON forecast_id = id WHERE id IN ({_SERVED})""",
        key,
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
        **_named(curves),
        extremes=records[np.lexsort((records["start"], records["issued"]))],
    )


def load_summary(db: Database, site: Site, run: Run, issued: Hour) -> Summary:
    """The summary of one forecast. A backtest's is empty."""
    key = [site.id, *astuple(run), int(issued), int(issued)]
    row = db.execute(f"SELECT briefing FROM forecasts WHERE id IN ({_SERVED})", key).fetchone()
    if not (row and row[0]):
        return Summary()
    fields = json.loads(row[0])
    fields["peaks"] = tuple(Peak(**peak) for peak in fields["peaks"])
    fields["degree_days"] = tuple(DegreeDays(**day) for day in fields["degree_days"])
    return Summary(**fields | {"notes": tuple(fields["notes"])})


def save(db: Database, site: Site, forecast: Forecasts, summary: Summary) -> Forecasts:
    """Store a single forecast, unless the stored one already says the same. Return it as the store holds it."""
    issued = int(forecast.issued[0])
    with transaction(db):
        held = load(db, site, forecast.run, issued, issued)
        same = len(held) == 1 and (held.version[0], _pack(held)) == (forecast.version[0], _pack(forecast))
        if same and _thresholds(held).items() >= _thresholds(forecast).items():
            return held
        _insert(db, _run_id(db, site, forecast.run), forecast, json.dumps(asdict(summary)))
    curves = _unpack(_pack(forecast), forecast.t2m.shape[1])
    return replace(forecast, **_named(curves))


def replace_backtest(db: Database, site: Site, run: Run, parts: Iterable[Forecasts]) -> None:
    with transaction(db):
        db.execute(f"DELETE FROM runs WHERE id = ({_RUN})", [site.id, *astuple(run)])
        run_id = _run_id(db, site, run)
        for part in parts:
            _insert(db, run_id, part, None)


def _run_id(db: Database, site: Site, run: Run) -> int:
    key = [site.id, *astuple(run)]
    db.execute("INSERT OR IGNORE INTO runs (site_id, model, kind, options, label) VALUES (?, ?, ?, ?, ?)", key)
    return int(db.execute(_RUN, key).fetchone()[0])


def _insert(db: Database, run_id: int, forecasts: Forecasts, summary: str | None) -> None:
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


def _thresholds(forecasts: Forecasts) -> dict[Any, float]:
    return dict(forecasts.extremes[["kind", "threshold"]].tolist())


def _pack(forecasts: Forecasts) -> list[bytes]:
    curves = np.dstack([forecasts.t2m, forecasts.quantiles, *(forecasts.references[name] for name in REFERENCES)])
    words = np.nan_to_num(np.clip(np.rint(curves * 100) + _ZERO, 1, 2 * _ZERO)).astype(_WORD)
    return [row.tobytes() for row in words]


def _named(curves: Floats) -> dict[str, Any]:
    references = {name: curves[:, :, at] for at, name in enumerate(REFERENCES, start=1 + len(LEVELS))}
    return {"t2m": curves[:, :, 0], "quantiles": curves[:, :, 1 : 1 + len(LEVELS)], "references": references}


def _unpack(blobs: Sequence[bytes], hours: int) -> Floats:
    size = hours * _CURVES * _WORD.itemsize
    words = np.frombuffer(b"".join(blob.ljust(size, b"\0") for blob in blobs), _WORD)
    degrees = (np.arange(2**16) - _ZERO) / 100
    degrees[0] = np.nan
    return degrees[words].reshape(len(blobs), hours, _CURVES)
