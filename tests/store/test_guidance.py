"""Guidance is stored in blocks, and reads back as the rows that were given."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tempcast.core.guidance import Guidance
from tempcast.core.site import Site
from tempcast.store import digests, guidance, sites
from tempcast.store.database import open_store

MODELS, START = ("b", "a"), 480_000
VIEW = """SELECT name, known_at, valid, t2m, d2m, wind, cloud, direction
    FROM guidance JOIN weather_models ON id = model_id"""

VALUES = st.tuples(st.sampled_from([-89.25, 0, 56.7]), *[st.sampled_from([None, -5, 0.01, 360])] * 4)
# Stretches of hours that were known at once, or each an hour later. They overlap and cross.
STRETCHES = st.tuples(st.integers(0, 1), st.integers(0, 6), st.sampled_from([1, 2, 5, 200]), st.integers(0, 1), VALUES)


def rows_of(stretches):
    return [
        (MODELS[model], (START - 300 + step * (first + n)) * 3600, START + first + n, *values)
        for model, first, length, step, values in stretches
        for n in range(length)
    ]


def as_guidance(rows):
    keys = np.array([(MODELS.index(row[0]), *row[1:3]) for row in rows], np.int64).reshape(-1, 3)
    return Guidance(MODELS, *keys.T, np.array([row[3:] for row in rows], float).reshape(-1, 5))


def as_rows(found):
    values = np.where(np.isnan(found.values), None, found.values).tolist()
    keys = zip(found.model.tolist(), found.known_at.tolist(), found.valid.tolist(), values, strict=True)
    return [(found.models[model], known_at, valid, *fields) for model, known_at, valid, fields in keys]


def by_key(rows):
    return sorted(rows, key=lambda row: row[:3])


@given(st.lists(st.tuples(st.booleans(), st.lists(STRETCHES, max_size=3)), max_size=4), st.integers(-2, 210))
def test_any_saves_and_removals_leave_what_a_dictionary_would(steps, since):
    with open_store(Path(":memory:")) as db:
        site, expected = sites.save(db, Site("here", 0, 0)), {}
        for is_removal, stretches in steps:
            rows, before, digest = rows_of(stretches), dict(expected), digests.checksums(db, site, 0, 0)
            for key, values in {row[:3]: row[3:] for row in rows}.items():
                old = expected.pop(key, values)
                if not is_removal:
                    expected[key] = tuple(a if b is None else b for a, b in zip(old, values, strict=True))
            if is_removal:
                guidance.remove(db, site, as_guidance(rows))
            else:
                assert guidance.save(db, site, as_guidance(rows)) == len(expected.items() - before.items())
            assert (digests.checksums(db, site, 0, 0) == digest) == (expected == before)
        rows = by_key(key + values for key, values in expected.items())
        assert by_key(as_rows(guidance.load(db, site))) == by_key(db.execute(VIEW)) == rows
        hours = [row[2] for row in rows]
        assert guidance.span(db, site) == ((min(hours), max(hours)) if hours else None)
        part = guidance.load(db, site, START + since, START + since + 2)
        assert by_key(as_rows(part)) == [row for row in rows if 0 <= row[2] - START - since <= 2]
        assert list(part.models) == sorted({row[0] for row in as_rows(part)})


def test_runs_and_fixed_leads_each_fill_whole_blocks(workspace):
    site, values = sites.save(workspace.db, Site("here", 0, 0)), (1, 2, 3, 4, 5)
    runs = [("a", (START + run) * 3600, START + run + lead, *values) for run in range(0, 60, 6) for lead in range(168)]
    leads = [("b", (hour - days * 24) * 3600, hour, *values) for days in (1, 2) for hour in range(START, START + 384)]
    guidance.save(workspace.db, site, as_guidance(runs + leads))
    assert workspace.db.execute("SELECT count(*) FROM guidance_blocks").fetchone() == (10 + 2 * 2,)


@pytest.mark.parametrize("released", ["made up", "real"])
def test_the_view_has_the_rows_of_the_released_table(released, request, tmp_path):
    real = released == "real" and request.getfixturevalue("shared") / "released/format-1.zip"
    shutil.unpack_archive(real or Path(__file__).with_name("format_1.zip"), tmp_path)
    with closing(sqlite3.connect("store.db")) as db:
        table = db.execute("SELECT * FROM guidance")
        columns, rows = [column[0] for column in table.description], table.fetchall()
    with open_store(tmp_path / "store.db") as db:
        view = db.execute("SELECT * FROM guidance ORDER BY site_id, valid, model_id, known_at")
        assert [column[0] for column in view.description] == [*columns, "direction"]
        assert rows and view.fetchall() == [(*row, None) for row in rows]
