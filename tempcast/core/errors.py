"""Failures that a user can act on. Each message names the cause and the next step."""


class TempcastError(Exception):
    """The job failed. The command exits with 1."""


class UsageError(TempcastError):
    """The request itself is wrong. The command exits with 2."""


class MissingLibrary(TempcastError):
    """This needs a library that is not installed, as in the slim install."""


class NotEnoughData(TempcastError):
    """The site has too little history or guidance for this model."""


class NoRecentReading(TempcastError):
    """A history-only model has nothing fresh to start from."""
