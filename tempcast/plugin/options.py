"""A model's typed options. They have a module of their own, because building a pydantic model slows the start."""

from pydantic import BaseModel, ConfigDict


class Options(BaseModel):
    """The base of a model's typed options, which `--set KEY=VALUE` fills."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)
