"""A model together with the others that are trained and stored with it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from tempcast.core.errors import UsageError
from tempcast.plugin import Model, Needs
from tempcast.plugin.registry import build_model, code_of, model_name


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
        others = {other: build_model(other) for other in (*model.needs.members, *cls.references)}
        if blends := [member for member in model.needs.members if others[member].needs.members]:
            raise UsageError(f"{blends[0]} is a blend itself, so it cannot be a member of {name}.")
        return cls(name, others | {name: model})

    @property
    def needs(self) -> Needs:
        return self.models[self.name].needs

    @property
    def members(self) -> tuple[str, ...]:
        return self.needs.members

    @property
    def window(self) -> int:
        return max(model.needs.window for model in self.models.values())

    @property
    def guided(self) -> bool:
        return any(model.needs.guidance for model in self.models.values())

    @property
    def code(self) -> str:
        return ", ".join(sorted({code_of(name) for name in self.models}))
