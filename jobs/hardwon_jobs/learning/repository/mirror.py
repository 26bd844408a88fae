"""Brings a bare mirror up to the head of the remote's default branch."""

import asyncio
import os
import shlex
from base64 import b64encode
from collections.abc import Collection
from pathlib import Path
from tempfile import NamedTemporaryFile

from hardwon.core.addresses import Resolver, Unresolved, permitted_addresses, resolve_host
from hardwon.core.errors import Refusal
from hardwon.repositories.remotes import Remote, parse_remote
from hardwon_jobs.learning.repository.git import RepositoryError, git
from hardwon_jobs.learning.repository.snapshot import Snapshot

FETCH_SECONDS = 600
HEAD = "refs/heads/head"
_CONFIG = {
    "protocol.allow": "never",
    "http.followRedirects": "false",
    "http.lowSpeedLimit": "1",
    "http.lowSpeedTime": "60",
    "gc.autoDetach": "false",
    "maintenance.autoDetach": "false",
}


async def fetch_head(
    mirror: Path,
    url: str,
    credential: str | None = None,
    *,
    allowed_addresses: Collection[str] = (),
    allowed_folders: Collection[Path] = (),
    resolve: Resolver = resolve_host,
) -> Snapshot:
    """Never falls back on an older commit: stale code must not count as proof."""
    try:
        remote = parse_remote(url, allowed_folders)
        addresses = await permitted_addresses(remote.host, allowed_addresses, resolve) if remote.host else []
    except (Refusal, Unresolved) as error:
        raise RepositoryError(str(error)) from None
    await asyncio.to_thread(_prepare, mirror)
    await git(mirror, "init", "--quiet", "--bare", "--template=")
    with NamedTemporaryFile("w", prefix="hardwon-", encoding="utf-8") as key:
        config = _CONFIG | {f"protocol.{remote.scheme}.allow": "always"}
        if remote.scheme == "ssh":
            key.write(f"{(credential or '').strip()}\n".replace("\r", ""))
            key.flush()
            config["core.sshCommand"] = _ssh(remote, addresses, key.name, mirror)
        elif remote.scheme != "file":
            config |= _http(remote, addresses, credential)
        fetch = ["fetch", "--quiet", "--depth=1", "--no-tags", "--no-recurse-submodules", "--", remote.url]
        try:
            await git(mirror, *fetch, f"+HEAD:{HEAD}", config=config, timeout=FETCH_SECONDS)
        except RepositoryError as error:
            if "terminal prompts disabled" in str(error):
                raise RepositoryError("The host refused the project's credential, or wants one.") from None
            raise
    return await Snapshot.open(mirror, HEAD)


def _prepare(mirror: Path) -> None:
    mirror.mkdir(mode=0o700, parents=True, exist_ok=True)
    # A project's passes never overlap, so any lock was left by a worker that was killed.
    for lock in (*mirror.glob("*.lock"), *mirror.glob("refs/**/*.lock")):
        lock.unlink(missing_ok=True)


def _http(remote: Remote, addresses: list[str], credential: str | None) -> dict[str, str]:
    config = {}
    if ":" not in remote.host:
        pinned = ",".join(f"[{address}]" if ":" in address else address for address in addresses)
        config["http.curloptResolve"] = f"{remote.host}:{remote.port}:{pinned}"
    if credential:
        pair = credential if ":" in credential else f"x-access-token:{credential}"
        config["http.extraHeader"] = f"Authorization: Basic {b64encode(pair.encode()).decode()}"
    return config


def _ssh(remote: Remote, addresses: list[str], key: str, mirror: Path) -> str:
    options = {
        "BatchMode": "yes",
        "ConnectTimeout": "30",
        "HostKeyAlias": remote.host,
        "HostName": min(addresses, key=lambda address: ":" in address),
        "IdentitiesOnly": "yes",
        "IdentityAgent": "none",
        "StrictHostKeyChecking": "accept-new",
        "UserKnownHostsFile": f'"{mirror / "known_hosts"}"',
    }
    return shlex.join(["ssh", "-F", os.devnull, "-i", key, *(f"-o{name}={value}" for name, value in options.items())])
