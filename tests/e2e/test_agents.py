"""The real Claude Code and Codex programs, from the first command to what their model is sent."""

from urllib.parse import urlsplit

import pytest

from tests.support.agents import ClaudeCode, Codex, offline_program
from tests.support.machine import credentials
from tests.support.model import ScriptedModel
from tests.support.offline import run_offline
from tests.support.plans import lesson, plan
from tests.support.waiting import until

UPFRONT = "Amounts are whole cents, never floats."
RULE = "Add a new migration; shipped ones have run in production."
FINDING = {"type": "fact", "title": "The sandbox resets nightly", "description": "At 02:00.", "body": "Seed it again."}


@pytest.fixture
def setup():
    return "embedded"


@pytest.fixture
def team(learning_team):
    learning_team.write("Money", type="RULE", body=UPFRONT, upfront=True)
    learning_team.write("Never edit a migration", type="RULE", body=RULE, triggers={"paths": ["migrations/**"]})
    return learning_team


@pytest.fixture(params=[ClaudeCode, Codex], ids=lambda kind: kind.name)
def agent(request, machine, team):
    with ScriptedModel() as agents_model:
        yield request.param(machine, agents_model, team.owner.url)


def in_run(team, task):
    return {"wrapper": ["run", "--task", task], **credentials(team.platform)}


def test_a_connected_agent_is_briefed_recalls_a_rule_once_and_only_proposes(agent, machine, team):
    team.update_project(captureEnabled=True)
    machine.connect(team, agent.name)
    agent.trust_hooks()

    first, edited, edited_again, proposed = agent.work(
        agent.create("migrations/0002.sql"),
        agent.create("migrations/0003.sql"),
        agent.tool("knowledge_write_entry", scope="project", **FINDING),
        prompt="Add the coupon table.",
        HARDWON_TOKEN=team.owner.token,  # left in the shell, where it must not make the agent a person
    )

    assert (first.count(UPFRONT), first.count(RULE)) == (1, 0)
    assert "never-edit-a-migration" in first
    assert (edited.count(RULE), edited_again.count(RULE)) == (1, 1)
    assert "not written" in proposed
    assert [each["title"] for each in team.proposals()] == [FINDING["title"]]
    assert team.owner.entries(author="AI") == team.owner.entries(type="FACT") == []
    (task,) = until(lambda: team.owner.nodes("tasks", "branch material { nodes { kind } }"))
    assert task["branch"] == "work"
    captured = "SELECT id FROM material WHERE project_id = $1 AND text LIKE '%Add the coupon table.%'"
    until(lambda: team.deployment.sql(captured, team.project["id"]))


def test_a_runs_tool_call_creates_an_entry_with_nothing_set_up_in_the_checkout(agent, machine, team):
    first, _, written = agent.work(
        agent.create("notes.txt"), agent.tool("knowledge_write_entry", **FINDING), **in_run(team, "T-1")
    )

    assert first.count(UPFRONT) == 1
    assert "Written" in written
    (entry,) = team.owner.entries(author="AI")
    assert (entry["title"], entry["scope"]["kind"], entry["author"]["stage"]) == (FINDING["title"], "TASK", "develop")
    (task,) = team.owner.nodes("tasks", "material { nodes { kind format } }")
    attached = {each["kind"]: each["format"] for each in task["material"]["nodes"]}
    assert attached == {"TRANSCRIPT": agent.name, "DIFF": None}
    assert list(machine.files()) == ["notes.txt"]


def test_an_error_met_in_one_task_brings_its_pitfall_when_it_recurs_in_the_next(agent, machine, team, model):
    error = "error: lock on /var/cache/{}/codegen.pid is held by stale process {}"
    cure = "Run make unlock; restarting the build never frees it."
    machine.write("build", f'echo "{error.format("$1", "$2")}" >&2; exit 2')
    agent.work(
        agent.shell("sh build 9f2c41d7 4112"), agent.shell("true"), then="Unlocking cured it.", **in_run(team, "T-1")
    )
    pitfall = {"type": "pitfall", "errors": [error.format("9f2c41d7", 4112)]}
    model.answer(
        plan(lesson("Codegen leaves a stale lock", cure, "held by stale process", "Unlocking cured", **pitfall))
    )

    machine.json("task", "end", "T-1", **credentials(team.platform))

    assert [change["kind"] for change in team.settle()["changes"]] == ["CREATED"]
    assert "hardwon-knowledge" not in model.requests[0].prompt
    first, unrelated, recurred = agent.work(
        agent.shell("cat missing.txt"), agent.shell("sh build 07be55aa 977"), **in_run(team, "T-2")
    )
    assert "codegen-leaves-a-stale-lock" in first
    assert cure not in unrelated
    assert cure in recurred


def test_a_run_in_a_connected_checkout_is_briefed_once_and_acts_as_the_run(agent, machine, team):
    machine.connect(team, agent.name)
    agent.trust_hooks()

    first, written = agent.work(agent.tool("knowledge_write_entry", **FINDING), **in_run(team, "T-1"))

    assert first.count(UPFRONT) == 1
    assert "Written" in written


def test_a_subagent_is_briefed_and_claude_codes_has_its_transcript_attached(agent, machine, team):
    def answer(request):
        return agent.shell("sleep 1") if len(agent.model.requests) < 30 and not briefed() else "Done."

    def briefed():
        texts = (request.raw.decode() for request in agent.model.requests)
        return [text for text in texts if "Look around." in text and "Carry on." not in text]

    agent.work(agent.delegate("Look around."), then=answer, **in_run(team, "T-1"))

    assert UPFRONT in briefed()[0]
    (task,) = team.owner.nodes("tasks", "material { nodes { kind } }")
    assert len(task["material"]["nodes"]) == {"claude-code": 2, "codex": 1}[agent.name]


def test_a_context_holds_each_text_once_through_resuming_and_compaction(agent, machine, team):
    machine.connect(team, agent.name)
    agent.trust_hooks()
    agent.work(agent.create("migrations/0002.sql"))

    _, resumed = agent.work(agent.create("migrations/0003.sql"), options=agent.resuming)
    agent.compact()
    compacted, edited = agent.work(agent.create("migrations/0004.sql"), options=agent.resuming)

    assert [(each.count(UPFRONT), each.count(RULE)) for each in (resumed, compacted, edited)] == [
        (1, 1),
        (1, 0),
        (1, 1),
    ]


def test_the_agent_works_on_while_the_server_is_down(agent, machine, team):
    machine.connect(team, agent.name)
    agent.trust_hooks()
    agent.ports.pop()

    agent.work(agent.create("migrations/0002.sql"))

    assert (machine.repository / "migrations/0002.sql").exists()


def test_claude_codes_own_options_hold_in_a_run(machine, team):
    with ScriptedModel() as agents_model:
        agent = ClaudeCode(machine, agents_model, team.owner.url)
        options = ["--settings", '{"env": {"FLAVOUR": "quince"}}']

        first, echoed = agent.work(agent.shell("printenv FLAVOUR"), options=options, **in_run(team, "T-1"))
        (bare,) = agent.work(options=["--bare", "--append-system-prompt", "Be brief."], **in_run(team, "T-1"))

    assert "quince" in echoed
    assert "Be brief." in bare
    assert (first.count(UPFRONT), bare.count(UPFRONT)) == (1, 1)


def test_codex_reaches_the_tools_from_inside_its_sandbox(machine, team):
    with ScriptedModel() as agents_model:
        agent = Codex(machine, agents_model, team.owner.url)
        agent.arguments = ("exec", "--sandbox=read-only")

        first, written = agent.work(agent.tool("knowledge_write_entry", **FINDING), **in_run(team, "T-1"))

    assert UPFRONT in first
    assert "Written" in written


@pytest.mark.parametrize("kind", ["ASSISTANT", "AI"])
def test_gemini_reaches_the_server_as_an_assistant_or_with_a_runs_token(machine, team, kind):
    machine.connect(team, "gemini")
    environment = machine.environment | {"GEMINI_CLI_TRUST_WORKSPACE": "true", "GEMINI_API_KEY": "made-up"}
    environment |= credentials(team.run()) if kind == "AI" else {}

    done = run_offline(
        [offline_program("gemini"), "mcp", "list"],
        [urlsplit(team.owner.url).port],
        cwd=machine.repository,
        env=environment,
    )

    assert "- Connected" in done.stdout + done.stderr
    briefed = until(lambda: team.owner.nodes("entries", "readers { kind }", filter={"type": "RULE"})[-1]["readers"])
    assert briefed == [{"kind": kind}]
