"""The reproduction page. Every figure and verdict on it comes from the results."""

from collections.abc import Iterator, Sequence

import numpy as np

from benchmarks.papers.claims import claims
from benchmarks.papers.estimates import mean_of, share_positive
from benchmarks.papers.hourly import EVERY, HORIZONS, ISSUED
from benchmarks.papers.results import COMPARED, DAILY_MSE, DAILY_RMSE, MODELS, SCHEMES, Results
from benchmarks.papers.runs import DAILY, SEEDS
from benchmarks.protocol import markdown
from tempcast.core.periods import PERIODS

_AHEAD = [f"{horizon} h" for horizon in HORIZONS]

_INTRODUCTION = """\
# Do the published results hold?

This page tests two studies with their own training recipes (`--set recipe=paper`): the Dual-Attention-BiLSTM study
of Shijiazhuang (Atmosphere 16(10):1175, 2025) and the CNN-LSTM-Attention study (arXiv 2412.07997).
[Neural models](neural-models.md) describes the networks and what we chose where the studies are silent.

`python -m benchmarks.reproduction --jobs 2` writes it. That takes some hours of CPU time, and resumes if interrupted.
The figures below are from {seeds}.

## The claims

A claim **holds** if the whole 95% interval, in brackets, passes the test. It **fails** if none of it does, and
is otherwise **not settled**. Intervals come from resampling the test's weeks and the seeds. A published error counts
as reached within 25%. Scores are means over the four horizons unless the claim names one.
"""

_PROTOCOL = f"""\
## Protocol and limits

- **Shijiazhuang** is the first study's city, but these are city readings (weather.com.cn via CGQAQ/weather-archive,
  CC BY-NC 3.0) without rain, and not its ERA5-Land series of 2022. **Campinas** is its kind of data (ERA5-Land,
  Copernicus Climate Change Service) in a milder climate. A claim that fails here may still fit the study's test.
- There is one network for each horizon. It trains on the year that ends a fortnight before 2025, less the held-out
  blocks that tempcast always keeps. `bilstm-kalman` is the very same network as `bilstm`, with its filter.
- The test is 2025: {len(ISSUED):,} forecasts, one every {EVERY} hours. A score for 24 h pools leads 1 to 24.
- The study only names `bilstm-kalman` and `td-lstm`, so their results are those of our reading.
- The daily task trains on all the years before 2025, because one year is only 365 cases. That is nine years at
  Campinas, but only two at Shijiazhuang, which is little for so large a network. Its study used other data.
- Errors are forecast minus observed, in °C, so a positive bias is too warm.
"""

_SCHEMES = """\
## The four schemes

RMSE / MAE. The study gives one pair for each scheme, which for `dual` is the mean over the horizons. The last column
is the lowest and highest mean RMSE of a single seed.
"""

_EXTREMES = """\
## Peaks and valleys

Each cell is the bias of the forecast's own high or low, and in brackets its error at the hour of the observed one.
The second is the study's view. It selects on the outcome, so that even an ideal forecast looks cold at highs and warm
at lows, and no verdict rests on it. A day or night counts if all but two of its hours were forecast and observed.
The last two columns pool the horizons: the share of extremes that were too warm, and by how much those were.
"""

_DAILY = """\
## The daily task

Thirty days in, and the mean temperature of day 31 out. Persistence repeats day 30. The published MSE and RMSE cannot
both be right, since one is not the square of the other.
"""


def page(sites: Sequence[Results], seeds: Sequence[int]) -> str:
    return "\n".join(_sections(sites, seeds))


def _sections(sites: Sequence[Results], seeds: Sequence[int]) -> Iterator[str]:
    names = [results.site.title() for results in sites]
    partial = f"**only {len(seeds)} of its {len(SEEDS)} seeds**, so the intervals understate the luck of training"
    yield _INTRODUCTION.format(seeds=f"{len(seeds)} seeds" if len(seeds) == len(SEEDS) else partial)
    yield from _verdicts(sites, names)
    yield _PROTOCOL
    yield _SCHEMES
    for name, results in zip(names, sites, strict=True):
        rows = (_scheme_row(results, model) for model in (*SCHEMES, "persistence"))
        yield markdown([name, *_AHEAD, "Mean", "Published", "Seeds"], rows)
    yield "## The three models\n\nRMSE / MAE.\n"
    yield markdown(["Model", "Data", *_AHEAD], _compared_rows(sites))
    yield _EXTREMES
    for name, results in zip(names, sites, strict=True):
        for kind in PERIODS:
            rows = (_extreme_row(results, model, kind) for model in MODELS)
            yield markdown([f"{name}, {kind}s", *_AHEAD, "Too warm", "By"], rows)
    yield _DAILY
    yield markdown(
        ["Model", "Data", "MSE", "RMSE"], [[f"`{DAILY}`", "published", DAILY_MSE, DAILY_RMSE], *_daily_rows(sites)]
    )


def _verdicts(sites: Sequence[Results], names: Sequence[str]) -> Iterator[str]:
    holding, failing, open_ = "Claims that hold at both sites", "Claims that fail at both sites", "Mixed or not settled"
    rows: dict[str, list[list[str]]] = {holding: [], failing: [], open_: []}
    for claim in claims():
        verdicts = set(map(claim.verdict, sites))
        group = holding if verdicts == {"holds"} else failing if verdicts == {"fails"} else open_
        rows[group].append([claim.says, claim.test, *map(claim.evidence, sites)])
    held, failed, unsettled = map(len, rows.values())
    yield f"**Of {held + failed + unsettled} claims, {held} held at both sites and {failed} failed at both.**\n"
    for group, found in rows.items():
        yield f"### {group}\n"
        yield markdown(["Claim", "Test", *names], found) if found else "None.\n"


def _pair(rmse: float, mae: float) -> str:
    return f"{rmse:.2f} / {mae:.2f}"


def _by_horizon(results: Results, model: str) -> list[str]:
    scores = (results.hourly[model, horizon] for horizon in HORIZONS)
    return [_pair(each.rmse[0], each.mae[0]) for each in scores]


def _scheme_row(results: Results, model: str) -> list[str]:
    mean = _pair(*(results.over_horizons(model, score)[0] for score in ("rmse", "mae")))
    by_seed = results.over_horizons(model, "rmse_by_seed")
    published = _pair(*SCHEMES[model]) if model in SCHEMES else ""
    spread = f"{by_seed.min():.2f} to {by_seed.max():.2f}" if len(by_seed) > 1 else ""
    return [f"`{model}`", *_by_horizon(results, model), mean, published, spread]


def _compared_rows(sites: Sequence[Results]) -> Iterator[list[str]]:
    for model in (*COMPARED, "persistence"):
        if model in COMPARED:
            yield [f"`{model}`", "published", *(_pair(*published) for published in COMPARED[model])]
        for results in sites:
            yield [f"`{model}`", results.site.title(), *_by_horizon(results, model)]


def _extreme_row(results: Results, model: str, kind: str) -> list[str]:
    views = (results.hourly[model, horizon].extremes[kind] for horizon in HORIZONS)
    biases = [f"{mean_of(view.curve)[0]:+.2f} ({mean_of(view.at_hour)[0]:+.2f})" for view in views]
    errors = results.extreme_errors(model, kind, "curve")
    return [f"`{model}`", *biases, f"{share_positive(errors)[0]:.0%}", f"{errors[errors > 0].mean():.2f}"]


def _daily_rows(sites: Sequence[Results]) -> Iterator[list[object]]:
    for results in sites:
        for model, mse in results.daily_mse.items():
            yield [f"`{model}`", results.site.title(), mse[0], np.sqrt(mse[0])]
