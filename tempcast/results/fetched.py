"""What a fetch brought."""

from dataclasses import dataclass

from tempcast.core.site import Site
from tempcast.sources.spans import Span


@dataclass(frozen=True)
class Fetched:
    """What a download added: hours of history and of the prompt series, and values of guidance."""

    site: Site
    history_span: Span | None = None  # of all that is stored now
    guidance_span: Span | None = None
    added: int = 0
    revised: int = 0
    prompt: int = 0
    guidance: int = 0
