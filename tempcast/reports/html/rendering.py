"""The template engine. It escapes every value."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from tempcast.reports import phrases, verdict
from tempcast.reports.html.chart import draw


def template(name: str) -> Template:
    return _environment().get_template(name)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals.update(draw=draw, phrases=phrases, verdict=verdict)
    return environment
