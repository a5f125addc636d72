"""Settings: an option, then the environment (TEMPCAST_<NAME>), then the TOML file."""

import os
from pathlib import Path
from typing import Annotated, Any
lazy import tomllib

from msgspec import Meta, Struct, ValidationError, convert, field
lazy import platformdirs

from tempcast.core.errors import TempcastError
from tempcast.core.units import Unit


class Secret:
    """A key, token or URL, which stays out of reprs and so out of logs and tracebacks."""

    def __init__(self, value: str) -> None:
        self._value = value

    def get_secret_value(self) -> str:
        return self._value


# Not a pydantic model, because building one would slow the start of every command.
class Settings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    db: Path = field(default_factory=lambda: platformdirs.user_data_path("tempcast") / "tempcast.db")
    config: Path | None = None  # the file that these were read from
    unit: Unit = Unit.C
    reports: Path | None = None
    alert_urls: tuple[Secret, ...] = ()
    mqtt_url: Secret | None = None
    mqtt_discovery_prefix: Annotated[str, Meta(pattern=r"^[\w/-]+$")] = "homeassistant"
    webhook_url: Secret | None = None

    archive_url: str = "https://archive-api.open-meteo.com/v1/archive"
    forecast_url: str = "https://api.open-meteo.com/v1/forecast"
    previous_runs_url: str = "https://previous-runs-api.open-meteo.com/v1/forecast"
    geocoding_url: str = "https://geocoding-api.open-meteo.com/v1/search"
    iem_url: str = "https://mesonet.agron.iastate.edu"
    cds_url: str | None = None  # None leaves it to cdsapi's own settings
    open_meteo_key: Secret | None = None
    guidance_models: tuple[str, ...] | None = None  # None chooses them by place
    home_assistant_url: str | None = None
    home_assistant_token: Secret | None = None

    @property
    def reports_folder(self) -> Path:
        return self.reports or self.db.with_name(f"{self.db.stem}-reports")


def load_settings(config: Path | str | None = None, **options: Any) -> Settings:
    named = config or os.environ.get("TEMPCAST_CONFIG")
    path = Path(named or platformdirs.user_config_path("tempcast") / "config.toml").expanduser().absolute()
    values = _read(path) | {"config": path} if named or path.exists() else {}
    for name in {*Settings.__struct_fields__, *options} - {"config"}:
        if value := options.get(name) or os.environ.get(f"TEMPCAST_{name.upper()}"):
            values[name] = value
    try:
        return convert({name: _as_meant(name, value) for name, value in values.items()}, Settings, dec_hook=_build)
    except ValidationError as error:
        raise TempcastError(f"Bad setting in {path} or the environment. {str(error).replace('$.', '')}.") from None


def _as_meant(name: str, value: Any) -> Any:
    if name == "unit":
        return str(value).upper().removeprefix("°").removeprefix("DEG")[:1]
    return value.split() if name in ("alert_urls", "guidance_models") and isinstance(value, str) else value


def _build(kind: type, value: Any) -> Path | Secret:
    if not isinstance(value, str | Path):
        raise TypeError(f"Expected text, got `{type(value).__name__}`")
    return Path(value).expanduser().absolute() if kind is Path else Secret(str(value))


def _read(path: Path) -> dict[str, Any]:
    try:
        values = tomllib.loads(path.read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise TempcastError(f"Cannot read the settings in {path}: {error}") from None
    # Relative to the file, so that cron's working directory does not matter.
    return values | {name: path.parent / Path(str(values[name])).expanduser() for name in {"db", "reports"} & {*values}}
