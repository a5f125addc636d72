"""Train the papers' models as published, and write docs/reproduction.md: python -m benchmarks.reproduction"""

from pathlib import Path
from typing import Annotated

import typer
from joblib import Parallel, delayed
from platformdirs import user_cache_path

from benchmarks.papers.hourly import SITES
from benchmarks.papers.page import page
from benchmarks.papers.results import results_of
from benchmarks.papers.runs import SEEDS, runs_of

PAGE = Path(__file__).parents[1] / "docs" / "reproduction.md"
CACHE = user_cache_path("tempcast") / "reproduction"


def main(
    jobs: Annotated[int, typer.Option(min=1, help="Networks to train at once, each on one core.")] = 1,
    cache: Annotated[Path, typer.Option(help="Where finished runs are kept. Empty it after changing a model.")] = CACHE,
    train: Annotated[bool, typer.Option(help="Without, report only the seeds that are already complete.")] = True,
) -> None:
    cache.mkdir(parents=True, exist_ok=True)
    if train:
        waiting = [run for seed in SEEDS for run in runs_of(seed) if not run.file(cache).exists()]
        pool = Parallel(jobs, batch_size=1, return_as="generator")
        for number, _ in enumerate(pool(delayed(run.train)(cache) for run in waiting), start=1):
            typer.echo(f"{number} of {len(waiting)} networks trained", err=True)
    seeds = [seed for seed in SEEDS if all(run.file(cache).exists() for run in runs_of(seed))]
    if not seeds:
        raise SystemExit(f"No seed is complete in {cache}. Run without --no-train.")
    PAGE.write_text(page([results_of(site, seeds, cache) for site in SITES], seeds), encoding="utf-8")


if __name__ == "__main__":
    typer.run(main)
