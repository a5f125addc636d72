"""Model versions. Their weights are safetensors and JSON, never pickles."""

import json
from dataclasses import asdict, replace
from typing import Any, Literal

import numpy as np
import safetensors
import safetensors.numpy

from tempcast.core.clock import Hour, now
from tempcast.core.errors import TempcastError
from tempcast.core.forecast import DEFAULT_HOURS
from tempcast.core.site import Site
from tempcast.core.version import State, Trained, Version
from tempcast.store.database import Database, select, transaction, upsert

Role = Literal["live", "hindcast", "rejected"]

_ERRORS, _SAMPLE = "", "?"  # these states are filed under names that no model can have


def save(db: Database, site: Site, trained: Trained, role: Role) -> Trained:
    """Add a version. Every version stays on record, but only the newest of each role keeps its weights."""
    version = replace(trained.version, trained_at=now())
    row = asdict(version) | {"id": None, "site_id": site.id, "role": role}
    row["horizon"] = trained.horizon
    row["options"] = json.dumps(row["options"], sort_keys=True)
    with transaction(db):
        db.execute(
            "DELETE FROM weights WHERE version_id IN"
            " (SELECT id FROM versions WHERE site_id = :site_id AND model = :model AND role = :role)",
            row,
        )
        version_id = upsert(db, "versions", row)
        if role != "rejected":
            db.execute("INSERT INTO weights VALUES (?, ?, ?)", [version_id, *_packed(trained)])
            save_extension(db, version_id, trained.extension)
    return replace(trained, version=replace(version, id=version_id))


def save_extension(db: Database, version_id: int, extension: Trained | None) -> None:
    """It is dropped if another process has replaced the version meanwhile."""
    if extension:
        statement = "INSERT OR REPLACE INTO extensions SELECT version_id, ?, ?, ? FROM weights WHERE version_id = ?"
        db.execute(statement, [extension.version.horizon, *_packed(extension), version_id])


def outdate_guided(db: Database, site: Site) -> None:
    """Have the models that learned from guidance trained afresh, as they are when their code has changed."""
    db.execute(
        "UPDATE versions SET code = '' WHERE site_id = ? AND guided AND id IN (SELECT version_id FROM weights)",
        [site.id],
    )


def newest(db: Database, site: Site, model: str, role: Role = "live") -> Version | None:
    query = "SELECT * FROM versions WHERE site_id = ? AND model = ? AND role = ? ORDER BY id DESC LIMIT 1"
    return next(map(_version, select(db, query, [site.id, model, role])), None)


def current(db: Database, site: Site) -> list[Version]:
    """The live version of each model that was trained for the site."""
    query = """SELECT * FROM versions WHERE id IN
        (SELECT max(id) FROM versions WHERE site_id = ? AND role = 'live' GROUP BY model) ORDER BY model"""
    return [_version(row) for row in select(db, query, [site.id])]


def last_tried(db: Database, site: Site, model: str) -> Hour | None:
    """The end of the newest data that the model was trained on, whether or not that version was accepted."""
    query = "SELECT max(last) FROM versions WHERE site_id = ? AND model = ? AND role != 'hindcast'"
    last: Hour | None = db.execute(query, [site.id, model]).fetchone()[0]
    return last


def load(db: Database, version: Version, extension: int | None = None) -> Trained:
    """With its extension to that horizon, if one is stored."""
    row = db.execute("SELECT facts, arrays FROM weights WHERE version_id = ?", [version.id]).fetchone()
    trained = _unpacked(row, replace(version, horizon=DEFAULT_HOURS))
    query = "SELECT facts, arrays FROM extensions WHERE version_id = ? AND horizon = ?"
    if extension and (row := db.execute(query, [version.id, extension]).fetchone()):
        return replace(trained, extension=_unpacked(row, replace(version, horizon=extension)))
    return trained


def pack(states: dict[str, State]) -> tuple[str, bytes]:
    arrays = {
        f"{owner}/{name}": np.asarray(array, order="C")
        for owner, state in states.items()
        for name, array in state.arrays.items()
    }
    return json.dumps({owner: dict(state.facts) for owner, state in states.items()}), safetensors.numpy.save(arrays)


def unpack(facts: str, blob: bytes) -> dict[str, State]:
    owners = json.loads(facts)
    arrays: dict[str, dict[str, Any]] = {owner: {} for owner in owners}
    for key, array in safetensors.numpy.load(blob).items():
        owner, _, name = key.partition("/")
        arrays[owner][name] = array
    return {owner: State(arrays[owner], owners[owner]) for owner in owners}


def _packed(trained: Trained) -> tuple[str, bytes]:
    return pack({**trained.states, _ERRORS: trained.errors, _SAMPLE: trained.sample})


def _unpacked(row: tuple[str, bytes], version: Version) -> Trained:
    try:
        states = unpack(*row)
    except (TypeError, ValueError, safetensors.SafetensorError) as error:
        advice = f"Run `tempcast train --model {version.model}`."
        raise TempcastError(f"The stored weights of {version.model} cannot be read. {advice}") from error
    errors, sample = states.pop(_ERRORS), states.pop(_SAMPLE)
    return Trained(version, states, errors, sample)


def _version(row: dict[str, Any]) -> Version:
    del row["site_id"], row["role"]
    row.update(options=json.loads(row["options"]), guided=bool(row["guided"]))
    return Version(**row)
