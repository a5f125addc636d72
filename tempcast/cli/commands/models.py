from tempcast.cli.options import Format, FormatOption


def models(format: FormatOption = Format.table) -> None:
    """List the installed models."""
