"""Picks the node's files out of the checkout. Hatch's own `exclude` does not reach outside its project."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

PACKAGES = ("paddynode", "paddyvision", "paddyrules")
LEFT_OUT = {"training", "commands", "learning", "second-opinion.onnx", "__pycache__"}


class Packing(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        checkout = Path(self.root).parents[1]
        build_data["extra_metadata"][str(checkout / "LICENSE")] = "LICENSE"
        for package in PACKAGES:
            for file in (checkout / package).rglob("*"):
                name = file.relative_to(checkout)
                if file.is_file() and LEFT_OUT.isdisjoint(name.parts):
                    build_data["force_include"][str(file)] = name.as_posix()
