"""Finds the installed plugins and builds their models and sources."""

import hashlib
import logging
import pkgutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module, metadata
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import pluggy
lazy from pydantic import ValidationError

from tempcast import learning
from tempcast.core.errors import TempcastError, UsageError
from tempcast.core.libraries import require
from tempcast.core.site import check_name
from tempcast.plugin import hookspecs
from tempcast.plugin.model import Model, ModelSpec
from tempcast.plugin.source import Source, SourceSpec
lazy from tempcast.plugin.options import Options

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Registry:
    models: dict[str, ModelSpec] = field(default_factory=dict)
    sources: dict[str, SourceSpec] = field(default_factory=dict)
    guidance: dict[str, SourceSpec] = field(default_factory=dict)
    providers: dict[str, str] = field(default_factory=dict)  # for each model, its package and version


@cache
def installed() -> Registry:
    """Load every plugin. One that breaks is reported and left out."""
    registry = Registry()
    # The bundled ones go first, so that they keep their names.
    for entry in sorted(metadata.entry_points(group="tempcast"), key=lambda entry: not _is_bundled(entry)):
        try:
            _register(entry, registry)
        except Exception as error:
            log.warning("The plugin %s (%s) is broken and was left out: %s", entry.name, entry.value, error)
    return registry


def model_name(typed: str) -> str:
    """The registered spelling of a model's name."""
    return _known(typed, installed().models, "model")


def is_available(model: str) -> bool:
    """Whether this install has the model and the libraries that it needs."""
    spec = installed().models.get(model)
    return spec is not None and all(map(find_spec, spec.libraries))


def build_model(name: str, options: Mapping[str, Any] | None = None) -> Model:
    spec = installed().models[model_name(name)]
    require(spec.libraries, f"The model {spec.name}")
    cls = _load(spec)
    declared = getattr(cls, "Options", None)
    model: Model = cls(_options(name, declared, options)) if options or isinstance(declared, type) else cls()
    return model


def build_source(name: str) -> Source:
    sources = installed().sources
    source: Source = _load(sources[_known(name, sources, "source")])()
    return source


def guidance_sources() -> dict[str, Source]:
    """One that breaks is reported and left out."""
    sources = {}
    for name, spec in installed().guidance.items():
        try:
            sources[name] = _load(spec)()
        except Exception as error:
            log.warning("The source of guidance %s is broken and was left out: %s", name, error)
    return sources


@cache
def code_of(model: str) -> str:
    """The plugin's version and a hash of its code and the shared code, so that new code never runs on old weights."""
    package = import_module(installed().models[model].target.partition(":")[0].partition(".")[0])
    folders = getattr(package, "__path__", [])
    files = [file for folder in folders for file in sorted(Path(folder).rglob("*.py"))] or [Path(str(package.__file__))]
    files += sorted(Path(learning.__file__).parent.glob("*.py"))
    digest = hashlib.sha256(b"".join(file.read_bytes() for file in files))
    return f"{installed().providers[model]} {digest.hexdigest()[:12]}"


def _is_bundled(entry: metadata.EntryPoint) -> bool:
    return entry.value in ("tempcast.sources", "tempcast_neural", "tempcast_statistical")


def _register(entry: metadata.EntryPoint, registry: Registry) -> None:
    manager = pluggy.PluginManager("tempcast")
    manager.add_hookspecs(hookspecs)
    manager.register(entry.load())
    models: list[ModelSpec] = []
    sources: list[SourceSpec] = []
    guidance: list[SourceSpec] = []
    manager.hook.register_models(register=models.append)
    manager.hook.register_sources(register=sources.append)
    manager.hook.register_guidance(register=guidance.append)
    for specs, taken in ((models, registry.models), (sources, registry.sources), (guidance, registry.guidance)):
        for spec in specs:
            check_name(spec.name, "model or source name")
            if spec.name in taken:
                raise TempcastError(f"the name {spec.name} is taken")
    provider = _provider(entry.dist)
    registry.models.update({spec.name: spec for spec in models})
    registry.sources.update({spec.name: spec for spec in sources})
    registry.guidance.update({spec.name: spec for spec in guidance})
    registry.providers.update({spec.name: provider for spec in models})


@cache  # the bundled plugins share one package, whose metadata is slow to parse
def _provider(distribution: metadata.Distribution | None) -> str:
    about = distribution.metadata if distribution else None
    return f"{about['Name']} {about['Version']}" if about else "unknown"


def _known(typed: str, names: Mapping[str, object], what: str) -> str:
    for name in names:
        if name.lower() == typed.strip().lower():
            return name
    raise UsageError(f"There is no {what} {typed!r}. Choose from: {', '.join(sorted(names))}.")


def _load(spec: ModelSpec | SourceSpec) -> Any:
    try:
        return pkgutil.resolve_name(spec.target)
    except Exception as error:
        raise TempcastError(
            f"{spec.name} cannot be loaded from {spec.target}: {error}. Reinstall its plugin."
        ) from error


def _options(name: str, declared: type[Options] | str | None, options: Mapping[str, Any] | None) -> Options:
    schema: type[Options] = pkgutil.resolve_name(declared) if isinstance(declared, str) else declared or Options
    try:
        return schema(**options or {})
    except ValidationError as error:
        problems = "; ".join(f"{'.'.join(map(str, item['loc']))}: {item['msg']}" for item in error.errors())
        known = ", ".join(schema.model_fields) or "none"
        raise UsageError(f"Bad option for {name}. {problems}. Its options are: {known}.") from None
