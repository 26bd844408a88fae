"""The commands in docs/platform.md, run as they stand."""

import json
import os
import re
import signal
import subprocess

from tests.support.samples import ROOT
from tests.support.services import program


def test_the_guides_examples_take_a_task_to_its_notification(team):
    for name in ("curl", "jq"):
        program(name)
    script = "\n".join(re.findall(r"```sh\n(.*?)```", (ROOT / "docs" / "platform.md").read_text(), re.DOTALL))
    environment = team.deployment.environment | {"HARDWON_URL": team.deployment.url, "HARDWON_TOKEN": team.owner.token}
    shell = subprocess.Popen(
        ["bash", "-euo", "pipefail", "-c", script], env=environment, stdout=subprocess.PIPE, start_new_session=True
    )
    assert shell.wait() == 0
    os.killpg(shell.pid, signal.SIGTERM)  # the subscription is still open
    lines = shell.communicate()[0].decode().splitlines()
    assert lines[0] == "the-payment-sandbox-resets-at-midnight-utc"
    assert json.loads(lines[-1])["data"]["passNotifications"]["pass"]["state"] == "SUCCEEDED"
