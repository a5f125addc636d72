"""The jobs' results as DataFrames, in UTC and °C."""

from collections.abc import Sequence
from dataclasses import asdict, astuple

import numpy as np
import pandas as pd

from tempcast.core.clock import HOUR, to_datetime
from tempcast.core.crops import STAGES
from tempcast.core.site import THRESHOLDS, Site
from tempcast.core.situation import Situation
from tempcast.core.summary import DegreeDays
from tempcast.core.version import Version
from tempcast.plugin.registry import Registry
from tempcast.reports.data.site_json import PEAK_COLUMNS, PEAK_TIMES, peak_fields
from tempcast.results.explanation import Explanation
from tempcast.results.replay import Replay
from tempcast.results.run import RunLog
from tempcast.results.status import Freshness
lazy from tempcast.results.imported import Imported
lazy from tempcast.results.rivals import Held
lazy from tempcast.results.verification import POOLED, Pooled
lazy from tempcast.verification.table import tabulate


def models_frame(registry: Registry) -> pd.DataFrame:
    specs = sorted(registry.models.values(), key=lambda spec: spec.name)
    return pd.DataFrame(
        [(spec.name, registry.providers[spec.name], spec.summary) for spec in specs],
        columns=["model", "plugin", "summary"],
    )


def versions_frame(trained: Sequence[tuple[Site, Version]]) -> pd.DataFrame:
    rows = [
        (
            *(site.name, version.model, version.id),
            " ".join(f"{key}={value}" for key, value in version.options.items()),
            *(to_datetime(version.first), to_datetime(version.last)),
            *(version.horizon, version.rmse, version.persistence_rmse),
        )
        for site, version in trained
    ]
    columns = ["site", "model", "version", "options", "from", "to", "hours", "rmse", "persistence_rmse"]
    return pd.DataFrame(rows, columns=columns)


def imported_frame(imported: Imported) -> pd.DataFrame:
    first, last = map(to_datetime, imported.span)
    counts = {"added": imported.added, "replaced": imported.replaced, "flagged": sum(imported.flagged.values())}
    return pd.DataFrame([{"site": imported.site.name, "from": first, "to": last, **counts}])


def peaks_frame(situation: Situation) -> pd.DataFrame:
    """A row for each low and high, and one more for each further threshold."""
    rows = [
        peak_fields(each, situation, odds)
        for each in situation.shown
        if each.peak
        for odds in (None, *each.peak.others)
    ]
    frame = pd.DataFrame(rows, columns=PEAK_COLUMNS)
    return frame.assign(**{name: pd.to_datetime(frame[name], utc=True).dt.as_unit("s") for name in PEAK_TIMES})


def replays_frame(replays: Sequence[tuple[Site, Replay]]) -> pd.DataFrame:
    rows = [
        (
            *(site.name, replay.run.model, replay.run.label, replay.run.options),
            *(to_datetime(replay.first), to_datetime(replay.last), replay.issues, round(replay.rmse, 4)),
        )
        for site, replay in replays
    ]
    return pd.DataFrame(rows, columns=["site", "model", "label", "options", "from", "to", "forecasts", "rmse"])


def degree_days_frame(days: Sequence[DegreeDays]) -> pd.DataFrame:
    return pd.DataFrame(map(asdict, days), columns=list(DegreeDays.__annotations__))


def scores_frame(pooled: Pooled) -> pd.DataFrame:
    own = [(each.site.name, card) for each in pooled.sites for card in each.cards]
    return tabulate([*own, *((POOLED, card) for card in pooled.cards)], pooled.by)


def rivals_frame(everyone: Sequence[Held]) -> pd.DataFrame:
    rows = [
        (
            *(held.site.name, held.name, held.kind, held.rows),
            *(None if hour is None else to_datetime(hour) for hour in (held.first, held.last)),
            " ".join(held.watched),
        )
        for held in everyone
    ]
    frame = pd.DataFrame(rows, columns=["site", "name", "kind", "rows", "from", "to", "watched"])
    return frame.assign(**{end: pd.to_datetime(frame[end], utc=True) for end in ("from", "to")})


def sites_frame(chosen: Sequence[Site]) -> pd.DataFrame:
    """A threshold that is turned off is blank."""
    facts = ("latitude", "longitude", "elevation", "zone", "source")
    rows = [
        (
            site.name,
            *(getattr(site, name) for name in facts),
            *(None if name in site.muted else getattr(site.thresholds, name) for name in THRESHOLDS),
            *(" ".join(site.models), site.horizon, site.crop, site.stage),
        )
        for site in chosen
    ]
    return pd.DataFrame(rows, columns=["site", *facts, *THRESHOLDS, "models", "hours", "crop", "stage"]).round(6)


def crops_frame() -> pd.DataFrame:
    rows = [astuple(buds) for stages in STAGES.values() for buds in stages.values()]
    return pd.DataFrame(rows, columns=["crop", "stage", "kill_10", "kill_90"]).round(2)


def run_frame(log: RunLog) -> pd.DataFrame:
    """A row for each site. Trouble with the run as a whole shows in every row."""
    troubles: dict[str, list[str]] = {"": []}
    for trouble in log.troubles:
        troubles.setdefault(trouble.site, []).append(f"{trouble.step}: {trouble.message}")
    return pd.DataFrame(
        {
            "site": each.site.name,
            "models": " ".join(each.models),
            "new_forecasts": each.new,
            "alerts": each.alerts,
            "mae": each.score.mae if each.score else None,
            **{name: " ".join(getattr(each, name)) for name in ("skipped", "drifting", "updated", "rejected")},
            "trouble": "\n".join([*troubles[""], *troubles.get(each.site.name, [])]),
        }
        for each in log.sites.values()
    )


def status_frame(statuses: Sequence[Freshness]) -> pd.DataFrame:
    situations = [each.situation for each in statuses]
    hours = ("last_reading", "guidance_to", "trained_to")
    return pd.DataFrame(
        {
            "site": [each.site.name for each in situations],
            **{name: _times([getattr(each, name) for each in statuses], HOUR) for name in hours},
            "forecast_at": _times([each.issued.made_at if each.issued else None for each in situations]),
            "status": ["stale" if each.stale else "ok" for each in statuses],
            "stale": [" ".join(each.stale) for each in statuses],
            "t2m": pd.Series([each.newest and each.newest.t2m for each in situations], dtype=float),
            "age_hours": pd.Series([each.reading_age for each in situations], dtype=float).div(HOUR).round(1),
            "doubtful": [" ".join(each.doubts) for each in situations],
        }
    )


def explanation_frame(explanation: Explanation) -> pd.DataFrame:
    """A row for each weight. Those of one kind sum to 1."""
    rows: list[tuple[object, ...]] = [
        (kind, variable, None, weight)
        for kind, weights in explanation.by_variable.items()
        for variable, weight in weights.items()
    ]
    rows += [("attention", None, to_datetime(hour), weight) for hour, weight in explanation.by_hour.items()]
    weights = pd.DataFrame(rows, columns=["kind", "variable", "time", "weight"])
    about = {
        "site": explanation.site.name,
        "model": explanation.model,
        "version": explanation.version,
        "issued": to_datetime(explanation.issued),
    }
    weights["time"] = pd.to_datetime(weights["time"], utc=True)
    return pd.DataFrame(about, index=weights.index).join(weights)


def _times(counts: Sequence[int | None], seconds: int = 1) -> pd.Series[pd.Timestamp]:
    return pd.to_datetime(pd.Series(np.array(counts, float) * seconds), unit="s", utc=True)
