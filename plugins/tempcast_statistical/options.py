"""The options of `auto`."""

from typing import Any

from pydantic import field_validator

from tempcast.plugin import Options


class AutoOptions(Options):
    members: tuple[str, ...] = ()  # further models to blend, as in --set members=dual,td-lstm

    @field_validator("members", mode="before")
    @classmethod
    def _split(cls, value: Any) -> Any:
        return value.replace(",", " ").lower().split() if isinstance(value, str) else value
