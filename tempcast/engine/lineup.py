"""A model together with the others that are trained and stored with it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from tempcast.core.errors import UsageError
from tempcast.plugin import Model, Needs
from tempcast.plugin.registry import build_model, code_of, is_available, model_name


@dataclass(frozen=True)
class Lineup:
    name: str
    models: Mapping[str, Model]

    # Every forecast carries their curves, so that skill is always measured on the very same cases.
    references = ("persistence", "climatology")

    @classmethod
    def of(cls, name: str, options: Mapping[str, Any] | None = None) -> Self:
        name = model_name(name)
        model = build_model(name, options)
        members = list(filter(is_available, model.needs.members))
        others = {other: build_model(other) for other in (*members, *cls.references)}
        if blends := [member for member in members if others[member].needs.members]:
            raise UsageError(f"{blends[0]} is a blend itself, so it cannot be a member of {name}.")
        return cls(name, others | {name: model})

    @property
    def needs(self) -> Needs:
        return self.models[self.name].needs

    @property
    def members(self) -> tuple[str, ...]:
        return tuple(name for name in self.needs.members if name in self.models)

    @property
    def absent(self) -> list[str]:
        """Members that this install lacks. A blend that was trained with them goes on without."""
        return [name for name in self.needs.members if name not in self.models]

    def complete(self) -> Self:
        """For a model that the user has just asked for: refuse an absent member, with the reason."""
        for name in self.absent:
            build_model(name)
        return self

    @property
    def window(self) -> int:
        return max(model.needs.window for model in self.models.values())

    @property
    def guided(self) -> bool:
        return any(model.needs.guidance for model in self.models.values())

    @property
    def code(self) -> str:
        return ", ".join(sorted({code_of(name) for name in self.models}))
