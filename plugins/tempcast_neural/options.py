"""What `--set` may change."""

from dataclasses import replace
from typing import Literal, Self

from pydantic import Field, model_validator

from tempcast.plugin import Options
from tempcast_neural.schedule import Schedule


class NeuralOptions(Options):
    recipe: Literal["tuned", "paper"] = "tuned"
    network: bool = True  # false leaves the tuned recipe's baseline alone
    guidance: bool = True  # false keeps the tuned recipe to the site's history
    seed: int = Field(default=0, ge=0, lt=2**32)
    # These three default to the recipe's own.
    epochs: int | None = Field(default=None, ge=1, le=1000)
    batch: int | None = Field(default=None, ge=8, le=512)
    rate: float | None = Field(default=None, gt=0, le=0.1)

    @model_validator(mode="after")
    def _leaves_a_model(self) -> Self:
        if self.recipe == "paper" and not self.network:
            raise ValueError("network=false needs recipe=tuned, since the paper recipe is nothing but its network")
        if self.recipe == "paper" and self.guidance and "guidance" in self.model_fields_set:
            raise ValueError("guidance=true needs recipe=tuned, since the papers use a site's history alone")
        return self

    def applied_to(self, schedule: Schedule) -> Schedule:
        return replace(schedule, **self.model_dump(include={"epochs", "batch", "rate"}, exclude_none=True))
