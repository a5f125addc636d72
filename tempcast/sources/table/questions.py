"""Refusals that an option of `import` settles."""

from tempcast.core.answers import Answers
from tempcast.core.errors import TempcastError


class Question(TempcastError):
    """The table leaves something open. `choices` are the answers that may fit, the likeliest first."""

    def __init__(self, message: str, *choices: Answers) -> None:
        super().__init__(message)
        self.choices = choices


class WhichZone(Question):
    """The table offers no choices for this one: only the site can suggest a clock."""
