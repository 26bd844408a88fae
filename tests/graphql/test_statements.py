"""How many SQL statements a query takes."""

import sys

from tests.support.api import ENTRY
from tests.support.team import Team

# The real command, with Tortoise's log of statements turned on.
LOGGING_COMMAND = f"""#!{sys.executable}
import logging
from hardwon.cli import main
logging.getLogger("tortoise.db_client").setLevel(logging.DEBUG)
main()
"""


def test_a_page_takes_the_same_few_statements_whatever_its_size(deploy, tmp_path):
    (command := tmp_path / "hardwon").write_text(LOGGING_COMMAND)
    command.chmod(0o700)
    team = Team(deploy(command=str(command)).start())
    for _ in range(25):
        team.run(team.task()).create()
        team.member("EDITOR").create(scope=team.in_project)

    def statements(first):
        before = len(team.deployment.server.log)
        assert len(team.owner.query("entries", f"nodes {{ {ENTRY} }}", first=first)["nodes"]) == first
        return team.deployment.server.log[before:].count("tortoise.db_client")

    # The least of a few tries leaves out the sweeper's statements. Caller, entries, people, tasks.
    assert [min(statements(first) for _ in range(5)) for first in (2, 50)] == [4, 4]
