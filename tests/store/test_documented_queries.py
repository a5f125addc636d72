"""The queries in docs/store.md give what the exports give."""

import io
import re
from datetime import timedelta
from pathlib import Path

import pandas as pd
import pytest
import time_machine

from tests.loggers import NOW, add_site, log, query, stored_forecasts

MANUAL = (Path(__file__).parents[2] / "docs/store.md").read_text("utf-8")


def test_every_table_and_view_is_documented(workspace):
    names = {name for (name,) in query("SELECT name FROM sqlite_master WHERE type IN ('table', 'view')")}
    assert {name for name in names if f"| `{name}` |" not in MANUAL} == {"sqlite_sequence"}


def test_the_example_queries_agree_with_the_exports(cli, shared):
    with time_machine.travel(NOW.timestamp(), tick=False) as traveller:
        add_site(cli, shared)
        cli("daily", "--offline", "--no-pages")
        traveller.shift(timedelta(1))
        cli("import", log(shared, "new.csv", end=NOW + timedelta(1), days=1))
        cli("daily", "--offline", "--no-pages")
    history, forecasts, extremes = (
        pd.read_csv(io.StringIO(cli("export", table).stdout)) for table in ("history", "forecasts", "extremes")
    )
    daily, latest, errors, frosts, _ = map(query, re.findall(r"```sql\n(.*?)```", MANUAL, re.DOTALL))

    by_day = history.groupby(history.time.str[:10]).t2m.agg(["min", "max"])
    assert daily == list(by_day.itertuples(name=None))
    newest = forecasts.query("model == 'auto' and issued == issued.max()")
    assert latest == list(newest[["valid", "t2m", "q10", "q90"]].itertuples(index=False, name=None))
    missed = (forecasts.t2m - forecasts.valid.map(history.set_index("time").t2m)).abs().groupby(forecasts.model)
    assert {model: mae for model, _, mae, _ in errors} == pytest.approx(missed.mean().to_dict())
    assert len(frosts) == len(extremes.query("model == 'auto' and kind == 'low' and chance >= 0.3")) > 0
    assert stored_forecasts("backup.db") == stored_forecasts()
