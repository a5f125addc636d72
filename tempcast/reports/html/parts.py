"""What every page is built from."""

import re
from collections.abc import Iterable, Sequence
from datetime import date, datetime
from functools import cache
from pathlib import Path
from string.templatelib import Template

from tempcast.core.clock import Instant
from tempcast.core.site import Site
from tempcast.reports.files import INDEX
from tempcast.reports.html.markup import Html

MOST_ROWS = 35  # a month fits, and a longer period is told more briefly

_ADDRESS = re.compile(r"(https?://[^\s<>\"()]*[^\s<>\"().,;])")


def document(title: str, body: Html) -> Html:
    return t"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>{title} · tempcast</title>
<style>
{styles("chart.css")}{styles("page.css")}</style>
</head>
<body>
{body}
</body>
</html>
"""


@cache
def styles(name: str) -> Template:
    return Template(Path(__file__).with_name(name).read_text("utf-8"))


def heading(site: Site, *, has_index: bool) -> Html:
    back = has_index and t'<nav><a href="./{INDEX}">All sites</a></nav>'
    return t"<header><h1>{site.name}</h1>{back}</header>\n"


def footer(credits: Iterable[str]) -> Html:
    def linked(credit: str) -> Html:
        return [t'<a href="{each}">{each}</a>' if at % 2 else each for at, each in enumerate(_ADDRESS.split(credit))]

    return t"<footer>{[note(linked(credit)) for credit in credits]}</footer>"


def note(content: Html) -> Html:
    return content and t'<p class="note">{content}</p>\n'


def warning(sentence: str) -> Html:
    return sentence and t'<p class="warning">{with_commands(sentence)}</p>\n'


def bullets(lines: Iterable[Html]) -> Html:
    return t"<ul>{[t'<li>{line}</li>' for line in lines]}</ul>\n"


def with_commands(sentence: str) -> Html:
    """A sentence for the terminal, where commands stand between backticks."""
    return [t"<code>{each}</code>" if at % 2 else each for at, each in enumerate(sentence.split("`"))]


def columns(*blocks: Html) -> Html:
    """Side by side where there is room."""
    return t'<div class="columns">{[t"<div>{block}</div>" for block in blocks if block]}</div>\n'


def fold(summary: Html, content: Html, *, is_open: bool = False) -> Html:
    return t"<details{is_open and ' open'}><summary>{summary}</summary>{content}</details>\n"


def table(
    headers: Sequence[Html], rows: Sequence[Sequence[Html]], title: str = "", remark: Html = "", text_columns: int = 1
) -> Html:
    """The columns after the first `text_columns` hold numbers."""
    head = [t"<th>{header}</th>" for header in headers]
    body = [t"<tr>{[t'<td>{cell}</td>' for cell in row]}</tr>\n" for row in rows]
    grid = t'<table class="text-{text_columns}"><thead><tr>{head}</tr></thead>{body}</table>'
    named = title and t"<h3>{title}</h3>"
    return body and t'<div class="table">{named}<div class="scroll">{grid}</div>{note(remark)}</div>\n'


def short_date(day: date) -> str:
    return f"{day:%a} {day.day} {day:%b}"


def long_date(day: date) -> str:
    return f"{day.day} {day:%B %Y}"


def moment(instant: Instant, site: Site) -> str:
    time = datetime.fromtimestamp(instant, site.clock)
    return f"{short_date(time)} {time:%Y, %H:%M}"
