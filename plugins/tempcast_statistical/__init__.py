"""The references and the statistical models. None of them needs torch."""

from collections.abc import Callable

from tempcast.plugin import ModelSpec, hookimpl


@hookimpl
def register_models(register: Callable[[ModelSpec], None]) -> None:
    for name, summary, target in (
        ("auto", "Blends what the site can support: guided and local (the default)", "auto:Auto"),
        ("guided", "Weather-model guidance, corrected for the site", "guided:Guided"),
        ("local", "The site's history alone: a regression and a small network", "local:Local"),
        ("persistence", "Reference: the last 24 hours, repeated", "references:Persistence"),
        ("climatology", "Reference: the normal for the hour and the season", "references:Climatology"),
        ("nwp", "Reference: the plain mean of the guidance", "references:Nwp"),
    ):
        register(ModelSpec(name, summary, f"{__name__}.{target}"))
