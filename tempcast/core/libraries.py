"""This install: its version, the libraries that it may lack, and the command that adds them."""

import shlex
import sys
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
lazy from importlib import metadata

from tempcast.core.errors import MissingLibrary

_PACKAGES = {"sklearn": "scikit-learn"}  # where pip knows a library by another name than `import` does


@cache
def own_version() -> str:
    return metadata.version("tempcast")


def require(libraries: Sequence[str], user: str) -> None:
    """Raise MissingLibrary unless all are installed. `user` is what needs them, such as "The model dual"."""
    if missing := [_PACKAGES.get(name, name) for name in libraries if find_spec(name) is None]:
        raise MissingLibrary(
            f"{user} needs {', '.join(missing)}, which this install lacks. To add that, run: {_installer(missing)}"
        )


def _installer(libraries: Sequence[str]) -> str:
    """The command names this Python: after `pipx install` or `uv tool install`, a bare `pip` belongs to another."""
    if (metadata.distribution("tempcast").read_text("INSTALLER") or "").strip() == "uv":  # its environments have no pip
        return shlex.join(["uv", "pip", "install", "--python", sys.executable, *libraries])
    return shlex.join([sys.executable, "-m", "pip", "install", *libraries])
