"""The admin in Chromium, by its own Playwright set-up, which runs a server on SQLite."""

import json
import subprocess

from tests.support.samples import ROOT


def measure(figures):
    with figures.taking("Admin", patience=900):
        done = subprocess.run(["npm", "run", "benchmark"], cwd=ROOT / "admin-ui", capture_output=True, text=True)
        for line in done.stdout.splitlines():
            if line.startswith("figure "):
                name, size, value = json.loads(line.removeprefix("figure "))
                with figures.taking("Admin", "SQLite", size) as note:
                    note(name, value)
        assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]
