"""The hook and the client's commands, each as a whole process."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from tests.benchmarks.speed import corpus
from tests.benchmarks.speed.timing import median, once
from tests.support.machine import Machine, credentials
from tests.support.team import unique
from tests.support.waiting import free_port

_median = partial(median, most=15, least=5, seconds=0.7)


def _machine(base):
    machine = Machine(Path(tempfile.mkdtemp(dir=base.deployment.folder)))
    machine.connect(base.team, "claude-code")
    return machine


def hooks(base, note):
    machine = _machine(base)

    def hook(name, event=dict, *, adds=False, variables=None):
        def call(fields):
            context, warning = machine.hook(name, variables, session_id=unique("session"), **fields)
            assert context or not adds
            assert bool(warning) == bool(variables), warning

        return _median(call, event)

    def edit():
        return {"tool_input": {"file_path": f"src/part{corpus.triggered(base.size)}/a.py"}}

    def failure():
        output = f"{corpus.prose(12)}\n{corpus.error(corpus.triggered(base.size))}"
        return {"tool_input": {"command": "make test"}, "error": output}

    down = credentials(base.team.assistant) | {"HARDWON_URL": f"http://127.0.0.1:{free_port()}"}
    note("`python -c pass`, to compare", _median(lambda _: subprocess.run([sys.executable, "-c", "pass"], check=True)))
    note("briefing", hook("SessionStart", adds=True))
    note("first prompt", hook("UserPromptSubmit", lambda: {"prompt": corpus.query(40)}))
    note("before an edit", hook("PreToolUse", edit, adds=True))
    note("after a failed command", hook("PostToolUseFailure", failure))
    note("server down", hook("SessionStart", variables=down))


def commands(base, note):
    machine = _machine(base)

    def call(arguments):
        done = machine.hardwon(*arguments, **credentials(base.team.owner))
        assert done.returncode == 0, done.stderr

    def guide():
        path = machine.repository / f"{unique('guide')}.md"
        path.write_text(corpus.guide(corpus.new_entry() for _ in range(20)))
        return ["import", path]

    note("`hardwon --help`", _median(call, lambda: ["--help"]))
    note("`hardwon search`", _median(call, lambda: ["search", "--", corpus.query()]))
    note("`hardwon show`", _median(call, lambda: ["show", f"e{corpus.chance.randrange(base.size)}"]))
    note("`hardwon add`", _median(call, lambda: ["add", corpus.new_entry()["title"]]))
    note("`hardwon task open`", _median(call, lambda: ["task", "open", unique("task")]))
    note("`hardwon import`, 20 sections", median(call, guide, most=3))
    note("`hardwon export`, the whole project", once(lambda: call(["export", machine.home / "export"])))
