"""Forecasts. A stored one never changes: a revision is appended, and the newest revision counts."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, astuple
from typing import Any

import numpy as np

from tempcast.core.arrays import Floats, Ints
from tempcast.core.clock import DAY, EARLIEST, HOUR, LATEST, Hour
from tempcast.core.forecast import EXTRAS, EXTREME, LEVELS, REFERENCES, Forecasts, Kind, Run, Timetable
from tempcast.core.site import Site
from tempcast.core.summary import Basis, DegreeDays, Issued, Odds, Peak, Summary
from tempcast.store.database import Database, transaction

# Each value is packed as hundredths of a degree above -300 °C, and 0 is "none". A chance is packed as its percentage.
_WORD, _ZERO = np.dtype(">u2"), 30_000
_DEGREES = np.append(np.nan, (np.arange(1, 2**16) - _ZERO) / 100)
_CURVES = 1 + len(LEVELS) + len(REFERENCES)
_EXTRA_SCALES = np.array([100 if name == "chance_below" else 1 for name in EXTRAS])
_BRIEFING_EVERY = 11 * HOUR
_EXTREME_FIELDS = list(EXTREME.names or ())[1:]

_RUN = "SELECT id FROM runs WHERE site_id = ? AND model = ? AND kind = ? AND options = ? AND label = ?"
_NEWEST = f"SELECT max(id) FROM forecasts WHERE run_id = ({_RUN}) AND issued BETWEEN ? AND ? GROUP BY issued"
_DETAILED = "forecasts JOIN runs ON runs.id = forecasts.run_id LEFT JOIN details ON forecast_id = forecasts.id"
_BRIEFING = "coalesce(details.briefing, forecasts.briefing)"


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
    """The summary is empty where none was kept: in a backtest, and for most past forecasts of an hourly site."""
    query = f"SELECT {_BRIEFING}, model, kind, options, label FROM {_DETAILED} WHERE forecasts.id = ?"
    summary, *run = db.execute(query, [forecast_id]).fetchone()
    return Issued(site, _load(db, Run(*run), "?", [forecast_id]), _summary(summary) if summary else Summary())


def load_members(db: Database, forecast_id: int) -> Floats | None:
    """(members, leads) of the ensemble. Only a model's newest forecast and the served one keep theirs."""
    query = "SELECT hours, members FROM details JOIN forecasts ON id = forecast_id WHERE id = ?"
    row = db.execute(query, [forecast_id]).fetchone()
    return _DEGREES[np.frombuffer(row[1], _WORD)].reshape(-1, row[0]) if row else None


def save(db: Database, site: Site, forecast: Forecasts, summary: Summary, members: Floats | None = None) -> int:
    """Store a single forecast, unless it only repeats the stored one. Return its id."""
    run, issued, text = forecast.run, int(forecast.issued[0]), json.dumps(asdict(summary), separators=(",", ":"))
    with transaction(db):
        held = find(db, site, run, None if run.kind == "live" else issued)
        query = f"SELECT issued, version_id, curves, extras, {_BRIEFING} FROM {_DETAILED} WHERE forecasts.id = ?"
        row = db.execute(query, [held]).fetchone()
        if held and row == (issued, forecast.version[0], *(blobs[0] for blobs in _blobs(forecast)), text):
            return held
        run_id = _run_id(db, site, run)
        if members is None or run.kind != "live" or run.is_look:
            return _insert(db, run_id, forecast, text)
        forecast_id = _insert(db, run_id, forecast, text if _is_briefing_due(db, run_id, forecast) else None)
        _replace_details(db, site, run_id, forecast_id, text, members)
        return forecast_id


def replace_backtest(db: Database, site: Site, run: Run, parts: Iterable[Forecasts]) -> None:
    with transaction(db):
        db.execute(f"DELETE FROM runs WHERE id = ({_RUN})", [site.id, *astuple(run)])
        run_id = _run_id(db, site, run)
        for part in parts:
            _insert(db, run_id, part, None)


def _load(db: Database, run: Run, ids: str, values: Sequence[Any]) -> Forecasts:
    rows = db.execute(
        f"""SELECT issued, made_at, version_id, regime, hours, curves, coalesce(extras, x'')
        FROM forecasts WHERE id IN ({ids}) ORDER BY issued""",
        values,
    ).fetchall()
    extremes = db.execute(
        f"""SELECT issued, {", ".join(f'"{name}"' for name in _EXTREME_FIELDS)}
        FROM forecasts JOIN extremes ON forecast_id = id WHERE id IN ({ids})""",
        values,
    )
    records = np.fromiter(extremes, EXTREME)
    issued, made_at, version, regime, hours, curve_blobs, extra_blobs = zip(*rows, strict=True) if rows else [()] * 7
    curves = _unpack(curve_blobs, max(hours, default=0), _CURVES)
    extras = (_unpack(extra_blobs, max(hours, default=0), len(EXTRAS)) / _EXTRA_SCALES).round(4)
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
        extras={name: extras[:, :, at] for at, name in enumerate(EXTRAS)},
    )


def _summary(text: str) -> Summary:
    fields = json.loads(text)
    for peak in fields["peaks"]:
        peak["others"] = tuple(Odds(**odds) for odds in peak.get("others", ()))
    fields["peaks"] = tuple(Peak(**peak) for peak in fields["peaks"])
    fields["degree_days"] = tuple(DegreeDays(**day) for day in fields["degree_days"])
    fields["humidity"] = Basis(fields["humidity"]) if fields.get("humidity") else None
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
    rows = zip(*(column.tolist() for column in columns), *_blobs(forecasts), strict=True)
    db.executemany(
        f"""INSERT INTO forecasts (id, run_id, issued, made_at, version_id, regime, hours, curves, extras, briefing)
        VALUES (?, {run_id}, ?, ?, ?, ?, {forecasts.t2m.shape[1]}, ?, ?, ?)""",
        ((*row, summary) for row in rows),
    )
    owners = ids[np.searchsorted(forecasts.issued, forecasts.extremes["issued"])]
    db.executemany(
        f"INSERT INTO extremes VALUES (?{', ?' * len(_EXTREME_FIELDS)})",
        zip(owners.tolist(), *(forecasts.extremes[name].tolist() for name in _EXTREME_FIELDS), strict=True),
    )
    return int(first_id)


def _is_briefing_due(db: Database, run_id: int, forecast: Forecasts) -> bool:
    """A summary is larger than its forecast's curves, so an hourly site keeps only two a day for good."""
    query = "SELECT 1 FROM forecasts WHERE run_id = ? AND issued > ? AND made_at > ? AND briefing IS NOT NULL"
    since = int(forecast.issued[0]) - 2 * DAY, int(forecast.made_at[0]) - _BRIEFING_EVERY
    return not db.execute(query, [run_id, *since]).fetchone()


def _replace_details(db: Database, site: Site, run_id: int, forecast_id: int, summary: str, members: Floats) -> None:
    """Keep the summary and the ensemble of a run's newest forecast, and of the one that is served until then."""
    served = "SELECT forecast_id FROM servings WHERE site_id = ? ORDER BY id DESC LIMIT 1"
    db.execute(f"DELETE FROM details WHERE run_id = ? AND forecast_id NOT IN ({served})", [run_id, site.id])
    db.execute("INSERT INTO details VALUES (?, ?, ?, ?)", [forecast_id, run_id, summary, _pack(members[None])[0]])


def _blobs(forecasts: Forecasts) -> tuple[list[bytes], list[bytes]]:
    """Each forecast's `curves` and `extras`."""
    curves = np.dstack([forecasts.t2m, forecasts.quantiles, *(forecasts.references[name] for name in REFERENCES)])
    unknown = np.full_like(forecasts.t2m, np.nan)
    extras = np.dstack([forecasts.extras.get(name, unknown) for name in EXTRAS])
    return _pack(curves), _pack(extras * _EXTRA_SCALES)


def _pack(values: Floats) -> list[bytes]:
    words = np.nan_to_num(np.clip(np.rint(values * 100) + _ZERO, 1, 2 * _ZERO)).astype(_WORD)
    return [row.tobytes() for row in words]


def _unpack(blobs: Sequence[bytes], hours: int, columns: int) -> Floats:
    size = hours * columns * _WORD.itemsize
    words = np.frombuffer(b"".join(blob.ljust(size, b"\0") for blob in blobs), _WORD)
    return _DEGREES[words].reshape(len(blobs), hours, columns)
