"""The command line. Commands import their workflows when they run, so that --help starts quickly."""

import atexit
import gc


def main() -> None:
    # Importing pandas and torch creates a million long-lived objects. Searching them for garbage, again and again
    # and once more at exit, would be a quarter of a forecast's time.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)

    from tempcast.cli.app import app

    app(prog_name="tempcast")
