"""Finds the projects, spaces and tasks that people name by key, branch or repository."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from hardwon.client import ClientError
from hardwon.client.server import Server

Found = dict[str, Any]

TASKS = """query($projectId: ID, $key: String, $branch: String) {
  tasks(projectId: $projectId, key: $key, branch: $branch) { nodes { id key title outcome } }
}"""


def projects(server: Server) -> list[Found]:
    return list(_pages(server, "projects", "id key name repositoryUrl captureEnabled"))


def project_of_repository(candidates: Sequence[Found], remotes: Sequence[str]) -> Found | None:
    """The project with a remote's address; else, of those with no address, the one named like it or the only one."""
    addresses = [_address(remote) for remote in remotes]
    unplaced = [project for project in candidates if not project["repositoryUrl"]]
    placed = [project for project in candidates if project["repositoryUrl"]]
    for matches in (
        *([project for project in placed if _address(project["repositoryUrl"]) == address] for address in addresses),
        *([project for project in unplaced if address.endswith(f"/{project['key']}")] for address in addresses),
        unplaced if len(candidates) == 1 else [],
    ):
        if matches:
            return matches[0] if len(matches) == 1 else None
    return None


def space_ids(server: Server, keys: Sequence[str]) -> list[str]:
    known = {space["key"]: space["id"] for space in _pages(server, "spaces", "id key")} if keys else {}
    if unknown := [key for key in keys if key not in known]:
        raise ClientError(f"There is no space {unknown[0]!r}. Spaces: {', '.join(known) or 'none'}.")
    return [known[key] for key in keys]


def find_task(server: Server, project_id: str, **by: str) -> Found | None:
    """By key or by branch: the newest that is open, or else the newest."""
    tasks: list[Found] = server.query(TASKS, projectId=project_id, **by)["tasks"]["nodes"]
    return min(tasks, key=lambda task: task["outcome"] is not None, default=None)


def _pages(server: Server, field: str, selection: str) -> Iterator[Found]:
    document = (
        f"query($after: String) {{ {field}(after: $after) "
        f"{{ nodes {{ {selection} }} pageInfo {{ hasNextPage endCursor }} }} }}"
    )
    page: Found = {"hasNextPage": True, "endCursor": None}
    while page["hasNextPage"]:
        connection = server.query(document, after=page["endCursor"])[field]
        yield from connection["nodes"]
        page = connection["pageInfo"]


def _address(remote: str) -> str:
    """Host and path, which the HTTPS and SSH forms of a repository share."""
    bare = re.sub(r"^(?:[\w+]+://)?(?:[^/@]*@)?([^/:]*)(?::\d+(?=/))?[:/]*", r"\1/", remote.strip())
    return bare.rstrip("/").removesuffix(".git").lower()
