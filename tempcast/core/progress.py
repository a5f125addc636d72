"""Progress of long jobs. It goes nowhere unless a front end listens."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextvars import ContextVar
from typing import Any

listener: ContextVar[Callable[[Sequence[Any], str], Iterable[Any]] | None] = ContextVar("listener", default=None)


def track[T](steps: Sequence[T], description: str) -> Iterator[T]:
    show = listener.get()
    return iter(show(steps, description) if show else steps)
