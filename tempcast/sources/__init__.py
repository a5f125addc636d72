"""Services and file families, each converted to core types at the edge."""

from collections.abc import Callable

from tempcast.plugin import SourceSpec, hookimpl


@hookimpl
def register_sources(register: Callable[[SourceSpec], None]) -> None:
    for name, summary, target in (
        ("open-meteo", "ERA5-Land and ERA5 for any place, without a key", "reanalysis:Reanalysis"),
        ("station", "The nearest airport's reports, from the Iowa Environmental Mesonet", "iem.airport:Airport"),
        ("cds", "ERA5-Land from the Copernicus Climate Data Store, with a key", "cds:Cds"),
        ("home-assistant", "A thermometer in your Home Assistant", "home_assistant.sensor:Sensor"),
    ):
        register(SourceSpec(name, summary, f"{__name__}.history.{target}"))


@hookimpl
def register_guidance(register: Callable[[SourceSpec], None]) -> None:
    for name, summary, target in (
        ("open-meteo", "The weather models' current forecasts", "current_runs:CurrentRuns"),
        ("previous-runs", "Their past forecasts, to learn from", "previous_runs:PreviousRuns"),
    ):
        register(SourceSpec(name, summary, f"{__name__}.guidance.{target}"))
