"""Runs git on a mirror, cut off from the operator's own configuration and credentials."""

import os
from collections.abc import Mapping
from pathlib import Path

from hardwon.secrets import mask
from hardwon_jobs.programs import run_program

_INHERITED = {"PATH", "SYSTEMROOT", "GIT_SSL_CAINFO", "SSL_CERT_FILE", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"}
_FIXED = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_TERMINAL_PROMPT": "0",
    "LC_ALL": "C.UTF-8",
}


class RepositoryError(Exception):
    """The repository can't be read. The message is written for the pass's card."""


async def git(
    mirror: Path,
    *arguments: str,
    config: Mapping[str, str] | None = None,
    stdin: bytes = b"",
    timeout: float = 30,
    most_bytes: int = 200_000_000,
) -> bytes:
    # HOME is the mirror, so that curl finds no .netrc. Configuration goes by variables, which `ps` doesn't show.
    environment = {name: value for name, value in os.environ.items() if name.upper() in _INHERITED} | _FIXED
    environment |= {"HOME": str(mirror), "GIT_DIR": str(mirror), "GIT_CONFIG_COUNT": str(len(config or {}))}
    for number, (key, value) in enumerate((config or {}).items()):
        environment |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    try:
        finished = await run_program(
            ["git", *arguments],
            folder=mirror,
            environment=environment,
            stdin=stdin,
            timeout=timeout,
            most_bytes=most_bytes,
        )
    except TimeoutError:
        raise RepositoryError(f"git {arguments[0]} took more than {timeout:g} seconds.") from None
    except OSError as error:
        raise RepositoryError(f"The git program could not be started on the worker: {error.strerror}.") from None
    found_nothing = arguments[0] == "grep" and finished.code == 1
    if finished.code and not (finished.truncated or found_nothing):
        # Only git's own verdict: the other lines are whatever the remote chose to send.
        said = next((line for line in finished.errors.splitlines() if line.startswith(("fatal:", "error:"))), "")
        raise RepositoryError(f"git {arguments[0]} failed: {mask(said).partition(':')[2].strip()[:300]}")
    return finished.output
