"""The build hook that adds the repository's source and recipes, which lie outside this folder."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

PLACES_IN_THE_WHEEL = {"src/lexigraft": "lexigraft_core/lexigraft", "configs": "lexigraft_core/lexigraft/configs"}


class SharedSource(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        """Add the folders from the repository, or from the source archive, which has a copy of them."""
        here = Path(self.root)
        root = here if (here / "PKG-INFO").is_file() else here.parent
        for folder, in_wheel in PLACES_IN_THE_WHEEL.items():
            build_data["force_include"][str(root / folder)] = in_wheel if self.target_name == "wheel" else folder
