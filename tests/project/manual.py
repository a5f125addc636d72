"""Finding the code and the commands in the manual's pages."""

import re
import shlex
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@dataclass(frozen=True)
class Example:
    """Commands that a reader would type one after the other."""

    place: str  # such as daily.md:12
    commands: list[list[str]]  # the words after `tempcast`


def blocks(page, language):
    return [found[1] for found in _fenced(page.read_text("utf-8"), language)]


def examples(page):
    """Each shell block that runs tempcast, and each command in the prose that has an option."""
    text = page.read_text("utf-8")
    for found in [*_fenced(text, "sh"), *re.finditer(r"`(tempcast\s[^`]*--[^`]*)`", text)]:
        lines = found[1].replace("\\\n", " ").splitlines() if found[0].startswith("```") else [found[1]]
        if commands := [words for line in lines if (words := _arguments(line))]:
            yield Example(f"{page.name}:{text.count('\n', 0, found.start()) + 1}", commands)


def names_in_prose(page):
    """Commands that are only mentioned, such as `tempcast sites remove`."""
    return [name.split() for name in re.findall(r"`tempcast((?:\s[a-z][a-z-]*)+)`", page.read_text("utf-8"))]


def _fenced(text, language):
    return re.finditer(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def _arguments(line):
    """What tempcast is given, even in the middle of a pipeline."""
    words = shlex.split(line, comments=True)
    after = words[words.index("tempcast") + 1 :] if "tempcast" in words else []
    return list(takewhile(lambda word: not re.match(r"\d?[|&;<>]", word), after))
