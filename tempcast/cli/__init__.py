"""The command line. Commands import their workflows when they run, so that --help starts quickly."""


def main() -> None:
    from tempcast.cli.app import app

    app()
