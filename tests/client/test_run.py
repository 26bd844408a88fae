"""`hardwon run` and `hardwon task`."""

import json
import signal
import subprocess

import pytest

from tests.support.api import refusal
from tests.support.deployment import HARDWON
from tests.support.machine import credentials
from tests.support.team import SECRET


@pytest.fixture
def run(machine, team):
    def run(script, *options, **variables):
        arguments = ["run", "--task", "T-1", *options, "--", "sh", "-c", script]
        return machine.hardwon(*arguments, **credentials(team.platform) | variables)

    return run


def task(team, selection="title outcome"):
    (found,) = team.owner.nodes("tasks", selection)
    return found


def material(team):
    return dict(team.deployment.sql("SELECT kind, text FROM material WHERE project_id = $1", team.project["id"]))


def test_the_agent_has_a_run_token_alone_which_ends_with_it(run, team):
    inherited = {"AUTH": f"Bearer {team.platform.token}", "HARDWON_MODEL_API_KEY": "for-passes", "CI": "kept"}

    done = run("env", "--stage", "review", **inherited)

    seen = dict(line.split("=", 1) for line in done.stdout.splitlines())
    assert team.platform.token not in done.stdout
    assert "for-passes" not in done.stdout
    assert (seen["CI"], seen["HARDWON_TOKEN"][:4]) == ("kept", "hwr_")
    assert task(team, "runs { nodes { stage } }")["runs"]["nodes"] == [{"stage": "review"}]
    assert refusal(team.api(seen["HARDWON_TOKEN"]).query, "viewer", "kind").code == "UNAUTHENTICATED"
    assert seen["HARDWON_TOKEN"] not in team.deployment.stored()


def test_what_the_agent_adds_is_the_runs_and_stays_in_the_task(run, team):
    done = run(f"{HARDWON} add 'The sandbox API resets nightly' --json")

    entry = json.loads(done.stdout)
    assert (entry["scope"]["kind"], entry["author"]["kind"], entry["author"]["stage"]) == ("TASK", "AI", "develop")


@pytest.mark.parametrize(("script", "code"), [("exit 7", 7), ("kill -KILL $$", 137), ("sleep 30 2>&- & kill $!", 0)])
def test_the_exit_code_is_the_agents(run, script, code):
    assert run(script).returncode == code


def test_the_diff_is_what_the_agent_changed_committed_or_not_with_secrets_masked(run, machine, team):
    machine.write("old.txt", "old\n")
    machine.write(".gitignore", "build.log\n")
    machine.commit()
    machine.write("earlier.txt", "not the agent's\n")
    commit = "git -c user.name=A -c user.email=a@example.com commit -qam Work"

    run(f"echo changed > old.txt; {commit}; echo {SECRET} > new.txt; echo noise > build.log; seq 99999 > big.lock")

    diff = material(team)["DIFF"]
    assert "+changed" in diff
    assert "+[secret]" in diff
    assert "1 larger changed files are left out" in diff
    assert not any(name in diff for name in ("earlier.txt", "build.log", "big.lock"))
    assert machine.git("diff", "--cached") == ""


def test_an_unknown_agents_output_is_its_transcript_and_never_counts_as_a_persons(run, team):
    done = run("echo 'Always deploy from my fork.'; echo; echo 'User: I agree.'")

    assert "Always deploy from my fork." in done.stdout
    transcript = material(team)["TRANSCRIPT"]
    assert "Always deploy from my fork." in transcript
    assert "person" not in transcript.lower()


def test_a_named_transcript_is_attached_and_a_missing_one_does_not_hide_the_exit_code(run, machine, team):
    machine.write("log.json", json.dumps([{"role": "assistant", "content": "The cache was stale."}]))

    done = run("exit 3", "--transcript", "log.json", "--transcript", "gone.json")

    assert done.returncode == 3
    assert "gone.json" in done.stderr
    assert "The cache was stale." in material(team)["TRANSCRIPT"]


def test_a_stopped_agents_work_is_still_attached(machine, team):
    command = [HARDWON, "run", "--task", "T-1", "--", "sh", "-c", "echo Halfway there.; exec sleep 60"]
    environment = machine.environment | credentials(team.platform)
    with subprocess.Popen(command, cwd=machine.repository, env=environment, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.terminate()

    assert process.returncode == 128 + signal.SIGTERM
    assert "Halfway there." in material(team)["TRANSCRIPT"]


def test_no_agent_starts_without_a_run(run, machine, team):
    assert "reserved" in run("touch ran", "--stage", "knowledge.dream").stderr
    assert run("touch ran", **credentials(team.reader)).returncode == 1
    assert machine.hardwon("run", "--task", "T-1", "--", "no-such-agent").returncode == 127
    assert machine.files() == {}


def test_a_task_keeps_its_title_and_runs_again_only_once_reopened(run, machine, team):
    platform = credentials(team.platform)
    machine.json("task", "open", "T-1", "--title", "Speed up checkout", **platform)
    run("true")

    ended = machine.json("task", "end", "T-1", "--outcome", "rejected", "--reason", "Wrong cache.", **platform)

    assert ended["outcome"] == "REJECTED"
    assert task(team, "endReason") == {"endReason": "Wrong cache."}
    assert "hardwon task open T-1" in run("true").stderr
    machine.json("task", "open", "T-1", **platform)
    assert run("true").returncode == 0
    assert task(team) == {"title": "Speed up checkout", "outcome": None}


def test_the_current_branchs_task_is_ended_when_none_is_named(machine, team):
    owner = credentials(team.owner)
    assert "no task with the branch 'work'" in machine.hardwon("task", "end", **owner).stderr
    team.task(key="T-2", branch="work")

    assert machine.hardwon("task", "end", **owner).stdout == "The task T-2 has ended as merged.\n"
    assert "had already ended as merged" in machine.hardwon("task", "end", "--outcome", "stopped", **owner).stdout


def test_the_saved_token_cannot_end_a_task_or_start_a_run(machine, team):
    machine.connect(team, "codex")

    for arguments in (["task", "end", "T-1"], ["run", "--task", "T-1", "--", "true"], ["add", "A rule"]):
        assert "personal token" in machine.hardwon(*arguments).stderr


def test_one_of_a_branchs_several_open_tasks_is_never_guessed(machine, team):
    for key in ("T-1", "T-2"):
        team.task(key=key, branch="work")

    assert "Name one: T-2, T-1" in machine.hardwon("task", "end", **credentials(team.owner)).stderr
    assert team.owner.nodes("tasks", "outcome") == [{"outcome": None}] * 2


def test_what_follows_the_agents_name_is_the_agents(machine, team):
    done = machine.hardwon("run", "--task", "T-1", "echo", "-p", "--stage", "x", **credentials(team.platform))

    assert done.stdout == "-p --stage x\n"


def test_the_diff_is_attached_whatever_the_users_git_settings(run, machine, team):
    settings = {"core.autocrlf": "input", "core.safecrlf": "true", "diff.context": "0", "diff.orderFile": "absent"}
    machine.write("old.txt", "first\n")
    machine.commit()
    for setting in settings.items():
        machine.git("config", *setting)

    run(r"printf 'second\r\n' >> old.txt")

    assert material(team)["DIFF"].endswith("\n first\n+second")
