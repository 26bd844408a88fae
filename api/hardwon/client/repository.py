"""What the commands ask of git."""

import os
import shutil
import subprocess
from pathlib import Path


def git(folder: Path, *arguments: str, **variables: str) -> str | None:
    """Git's output, or None when it fails or isn't installed: every caller also works outside a repository."""
    if not shutil.which("git"):
        return None
    done = subprocess.run(
        ["git", *arguments], cwd=folder, env=os.environ | variables, stdin=subprocess.DEVNULL, capture_output=True
    )
    return None if done.returncode else done.stdout.decode(errors="replace").removesuffix("\n")


def current_branch(folder: Path) -> str | None:
    return (git(folder, "symbolic-ref", "--quiet", "HEAD") or "").removeprefix("refs/heads/") or None


def remotes(folder: Path) -> list[str]:
    """The remotes' addresses, origin's first."""
    names = sorted((git(folder, "remote") or "").splitlines(), key=lambda name: name != "origin")
    return [address for name in names if (address := git(folder, "remote", "get-url", name))]


def is_tracked(root: Path, name: str) -> bool:
    return bool(git(root, "ls-files", "--", name))


def ignored_folders(root: Path) -> set[Path]:
    listed = git(root, "status", "--porcelain", "--ignored=matching", "-unormal", "-z", GIT_OPTIONAL_LOCKS="0") or ""
    return {root / line[3:] for line in listed.split("\0") if line.startswith("!! ") and line.endswith("/")}


def set_excluded(root: Path, name: str, excluded: bool) -> None:
    """Keeps a file out of commits in this clone alone, or lets it back in."""
    if not (found := git(root, "rev-parse", "--git-path", "info/exclude")):
        return
    path = root / found
    ours = f"# hardwon connect\n/{name}\n".encode()
    others = path.read_bytes().replace(ours, b"") if path.exists() else b""
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(ours + others if excluded else others)


class Changes:
    """What happens to a working tree from now on, committed or not. Git's index and objects are left alone."""

    def __init__(self, root: Path, scratch: Path) -> None:
        self._root = root
        self._start = None
        if paths := git(root, "rev-parse", "--git-path", "index", "--git-path", "objects"):
            index, objects = (root / path for path in paths.splitlines())
            (scratch / "objects" / "info").mkdir(parents=True)
            (scratch / "objects" / "info" / "alternates").write_bytes(bytes(objects) + b"\n")
            if index.exists():
                shutil.copy2(index, scratch / "index")
            self._apart = {"GIT_INDEX_FILE": str(scratch / "index"), "GIT_OBJECT_DIRECTORY": str(scratch / "objects")}
            self._start = self._snapshot()

    def diff(self) -> str:
        if not (self._start and (now := self._snapshot())):
            return ""
        # Unlike `git diff`, this heeds none of the user's settings for how a diff looks.
        command = ("-c", "core.quotePath=false", "diff-tree", "--patch", "--find-renames", self._start, now)
        return git(self._root, *command, **self._apart) or ""

    def _snapshot(self) -> str | None:
        git(self._root, "-c", "core.safecrlf=false", "add", "--all", "--ignore-errors", **self._apart)
        return git(self._root, "write-tree", **self._apart)
