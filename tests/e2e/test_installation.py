"""The package as users install it, outside the checkout."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.git import git
from tests.support.plans import lesson, plan
from tests.support.samples import ROOT
from tests.support.team import Team

UV = Path(sys.executable).with_name("uv")
CORRECTION = "No, staging runs PostgreSQL 13, so MERGE is not available there."


@pytest.fixture
def setup():
    return "embedded"


def run(*command):
    subprocess.run(command, check=True)


@pytest.fixture
def repository(tmp_path):
    """A repository of the files as they are now, committed or not."""
    folder = tmp_path / "source"
    git(tmp_path, "init", folder)
    for command in (["add", "--all"], ["commit", "--message=Everything"]):
        git(ROOT, "--git-dir", folder / ".git", "--work-tree", ROOT, *command)
    git(folder, "checkout", ".")
    return folder


@pytest.mark.timeout(900)
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_hardwon_learns_from_a_transcript(deploy, model, repository, tmp_path, source):
    requirement = f"git+{repository.as_uri()}"
    if source == "wheel":
        run(UV, "build", "--quiet", "--out-dir", tmp_path / "dist", repository)
        (requirement,) = (tmp_path / "dist").glob("*.whl")
    environment = tmp_path / "venv"
    run(UV, "venv", "--quiet", "--python", sys.executable, environment)
    run(UV, "pip", "install", "--quiet", "--python", environment, "--constraint", ROOT / "constraints.txt", requirement)

    team = Team(deploy(command=str(environment / "bin" / "hardwon"), **model.environment).start())
    model.answer(plan(lesson("Staging runs PostgreSQL 13", "Use upserts.", "MERGE")))
    (transcript := tmp_path / "chat.json").write_text(json.dumps([{"role": "user", "content": CORRECTION}]))
    with team.owner.subscribe("pass { state changes { kind entry { evidence { quote } } } }") as receive:
        learned = team.cli("learn", transcript, "--project", "api")
        assert (learned.returncode, "Staging runs PostgreSQL 13" in learned.stdout) == (0, True), learned.stderr
        change = {"kind": "CREATED", "entry": {"evidence": [{"quote": CORRECTION}]}}
        assert receive()["pass"] == {"state": "SUCCEEDED", "changes": [change]}
    assert '<div id="root">' in team.api(None).request("GET", "/").text
