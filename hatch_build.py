"""Compiles the admin into the wheel."""

import subprocess
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class AdminBuildHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # An editable install stays quick; scripts/start builds the admin when it is needed.
        if version != "editable":
            subprocess.run(["sh", "scripts/build-admin"], cwd=self.root, check=True)
