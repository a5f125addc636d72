"""HTML from template strings. Only their literal text is markup: every value in them is escaped.

A page may have slots, which are named parts that one run fills and later runs carry over as they are.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from string.templatelib import Template

_SLOT = re.compile(r"<!--slot (.+?)-->([^<]*+(?:<(?!!--end)[^<]*+)*+)<!--end-->")


class Component:
    """A part of a page that can be found in it again, with `components`."""

    def markup(self) -> Html:
        raise NotImplementedError


type Html = Template | Component | str | Sequence[Html] | None


def render(node: object, style: str = "") -> str:
    """None and False leave nothing, so that `{condition and t"..."}` works."""
    if isinstance(node, str):  # every attribute stands in double quotes, so an apostrophe can stay
        return escape(node, quote=False).replace('"', "&quot;")
    if isinstance(node, Template):
        return "".join([each if isinstance(each, str) else render(each.value, each.format_spec) for each in node])
    if isinstance(node, (list, tuple)):
        return "".join(map(render, node))
    if isinstance(node, Component):
        return render(node.markup())
    return "" if node is None or node is False else render(format(node, style))


def components[Kind: Component](node: object, kind: type[Kind]) -> Iterator[Kind]:
    if isinstance(node, kind):
        yield node
    for child in node.values if isinstance(node, Template) else node if isinstance(node, list | tuple) else ():
        yield from components(child, kind)


def slot(name: str, until_filled: Html = None) -> Html:
    return t"<!--slot {name}-->{until_filled}<!--end-->"


def slots_of(page: str) -> dict[str, str]:
    return dict(_SLOT.findall(page))


def filled(page: str, contents: Mapping[str, str]) -> str:
    """`contents` are rendered already. Those that the page has no slot for are dropped."""
    return _SLOT.sub(lambda found: f"<!--slot {found[1]}-->{contents.get(found[1], found[2])}<!--end-->", page)
