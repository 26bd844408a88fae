"""A pull request's diff, from the project's mirror."""

import asyncio
from contextlib import suppress

from hardwon.accounts.models import Project
from hardwon.secrets import mask
from hardwon_jobs.learning.repository.git import RepositoryError, git
from hardwon_jobs.learning.repository.mirror import FETCH, Origin, call_remote, exclusive, mirror_of

LARGEST_DIFF = 500_000
_BASE, _HEAD = "refs/pull/base", "refs/pull/head"
# The mirror has no history, so it is deepened until the two sides meet.
_DEPTHS = (20, 200, 2_000)


async def diff_of(project: Project, base: str, head: str, *, base_is_merge: bool = False) -> str:
    """What `head` changed since it left `base`, or the first parent of `base` if that merged it. It is masked."""
    mirror, origin = mirror_of(project), Origin.of(project)
    async with exclusive(mirror):
        for depth in _DEPTHS:
            await call_remote(mirror, origin, [*FETCH, f"--depth={depth}"], f"+{base}:{_BASE}", f"+{head}:{_HEAD}")
            with suppress(RepositoryError):
                start = await git(mirror, "merge-base", f"{_BASE}^" if base_is_merge else _BASE, _HEAD)
                break
        else:
            raise RepositoryError(f"It shares none of its last {_DEPTHS[-1]:,} commits with its target.")
        plain = ("--no-ext-diff", "--no-textconv", "--no-color", "--irreversible-delete")
        sides = (start.decode().strip(), _HEAD)
        diff = await git(mirror, "diff", *plain, *sides, config={"core.quotePath": "false"}, most_bytes=LARGEST_DIFF)
    # Whole lines only, since half a secret isn't recognised as one.
    return await asyncio.to_thread(mask, diff[:LARGEST_DIFF].rpartition(b"\n")[0].decode(errors="replace"))
