"""Settings: an option, then the environment (TEMPCAST_<NAME>), then the TOML file."""

import os
import tomllib
from pathlib import Path
from typing import Any

import platformdirs
from pydantic import BaseModel, ConfigDict, Field, SecretStr, ValidationError, field_validator

from tempcast.core.errors import TempcastError
from tempcast.core.units import Unit


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    db: Path = Field(default_factory=lambda: platformdirs.user_data_path("tempcast") / "tempcast.db")
    config: Path | None = None  # the file that these were read from
    unit: Unit = Unit.C
    reports: Path | None = None
    alert_urls: tuple[SecretStr, ...] = ()
    mqtt_url: SecretStr | None = None
    mqtt_discovery_prefix: str = Field("homeassistant", pattern=r"^[\w/-]+$")
    webhook_url: SecretStr | None = None

    archive_url: str = "https://archive-api.open-meteo.com/v1/archive"
    forecast_url: str = "https://api.open-meteo.com/v1/forecast"
    previous_runs_url: str = "https://previous-runs-api.open-meteo.com/v1/forecast"
    geocoding_url: str = "https://geocoding-api.open-meteo.com/v1/search"
    iem_url: str = "https://mesonet.agron.iastate.edu"
    cds_url: str | None = None  # None leaves it to cdsapi's own settings
    open_meteo_key: SecretStr | None = None
    guidance_models: tuple[str, ...] | None = None  # None chooses them by place
    home_assistant_url: str | None = None
    home_assistant_token: SecretStr | None = None

    @field_validator("alert_urls", "guidance_models", mode="before")
    @classmethod
    def _split_words(cls, value: Any) -> Any:
        return value.split() if isinstance(value, str) else value

    @field_validator("unit", mode="before")
    @classmethod
    def _any_spelling(cls, value: Any) -> Any:
        return str(value).upper().removeprefix("°").removeprefix("DEG")[:1]

    @field_validator("db", "reports")
    @classmethod
    def _absolute(cls, path: Path | None) -> Path | None:
        return path and path.expanduser().absolute()

    @property
    def reports_folder(self) -> Path:
        return self.reports or self.db.with_name(f"{self.db.stem}-reports")


def load_settings(config: Path | str | None = None, **options: Any) -> Settings:
    named = config or os.environ.get("TEMPCAST_CONFIG")
    path = Path(named or platformdirs.user_config_path("tempcast") / "config.toml").expanduser().absolute()
    values = _read(path) | {"config": path} if named or path.exists() else {}
    for name in (Settings.model_fields.keys() | options.keys()) - {"config"}:
        if value := options.get(name) or os.environ.get(f"TEMPCAST_{name.upper()}"):
            values[name] = value
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        problems = "; ".join(f"{problem['loc'][0]}: {problem['msg']}" for problem in error.errors())
        raise TempcastError(f"Bad setting in {path} or the environment. {problems}.") from None


def _read(path: Path) -> dict[str, Any]:
    try:
        values = tomllib.loads(path.read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise TempcastError(f"Cannot read the settings in {path}: {error}") from None
    # Relative to the file, so that cron's working directory does not matter.
    return values | {name: path.parent / Path(str(values[name])).expanduser() for name in {"db", "reports"} & {*values}}
