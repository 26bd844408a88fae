"""This installation's name in a command that a person is given to run."""

import shlex
import shutil
from pathlib import Path

from hardwon.client.setup.clients import NAME, own_command


def typed_command() -> str:
    """After `scripts/start`, hardwon is in a virtual environment that is not on PATH."""
    own, on_path = own_command(), shutil.which(NAME)
    return NAME if on_path and Path(on_path).samefile(own[0]) else shlex.join(own)
