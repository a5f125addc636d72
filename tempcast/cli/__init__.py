"""The command line. Commands import their jobs lazily, so that --help starts quickly."""

import atexit
import gc
import os

lazy from tempcast.cli.app import app


def main() -> None:
    # Importing pandas and torch creates a million long-lived objects. Searching them for garbage, again and again
    # and once more at exit, would be a quarter of a forecast's time.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    # After each product, numpy's idle threads would spin for 2^28 cycles, on the cores that torch and the trees need.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")

    app(prog_name="tempcast")
