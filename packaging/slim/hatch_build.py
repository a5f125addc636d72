"""Builds the slim install from the main pyproject.toml, so that it cannot fall behind the complete one."""

import tomllib
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.metadata.plugin.interface import MetadataHookInterface
from packaging.requirements import Requirement

ROOT = Path(__file__).resolve().parents[2]
MAIN = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))


class SameMetadata(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        project, left_out = MAIN["project"], self.config["leave-out"]
        metadata |= project
        metadata["readme"] = {"content-type": "text/markdown", "text": (ROOT / project["readme"]).read_text("utf-8")}
        metadata["dependencies"] = [line for line in project["dependencies"] if Requirement(line).name not in left_out]


class SameFiles(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        for package in MAIN["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]:
            build_data["force_include"][str(ROOT / package)] = Path(package).name
        build_data["extra_metadata"][str(ROOT / "LICENSE")] = "LICENSE"
