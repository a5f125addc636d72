"""The names of the report files, and writing a file so that no reader ever sees half of it."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from tempcast.core.site import Site

INDEX = "index.html"


def page_name(site: Site) -> str:
    """No site's name holds a tilde, so a site named like the index clashes neither with it nor with another."""
    name = f"{site.name}.html"
    return f"{site.name}~site.html" if name.lower() == INDEX else name


def json_name(site: Site) -> str:
    return f"{site.name}.json"


def write_if_changed(path: Path, text: str) -> None:
    """A file that is already right is left alone, so that whatever watches or syncs it sees no change."""
    if not (path.is_file() and path.read_bytes() == text.encode()):
        with replacing(path) as stream:
            stream.write(text)


@contextmanager
def replacing(path: Path) -> Iterator[TextIO]:
    if path.exists() and not path.is_file():  # a pipe or a device such as /dev/stdout cannot be replaced
        with path.open("w", encoding="utf-8", newline="") as stream:
            yield stream
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        with draft.open("x", encoding="utf-8", newline="") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    except OSError as error:
        error.filename = str(path)  # the draft's name would mean nothing to the reader
        raise
    finally:
        draft.unlink(missing_ok=True)
