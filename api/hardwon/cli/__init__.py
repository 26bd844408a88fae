"""The `hardwon` command."""

import sys


def main() -> None:
    # An agent waits for the hook at every event, so it starts without the command-line framework.
    if sys.argv[1:] == ["hook"]:
        from hardwon.client.hook.events import answer_hook

        answer_hook()
    else:
        from hardwon.cli.app import app

        app(prog_name="hardwon")
