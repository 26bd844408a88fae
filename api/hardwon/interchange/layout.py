"""Where each tool keeps its files, and so what a path says about one and which files of a folder to read."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from pathlib import PurePosixPath

from hardwon.interchange.items import Skipped

EXPORT_SUFFIX = ".hardwon.md"
MARKDOWN_SUFFIXES = (".md", ".mdc", ".markdown", ".mdx")
TABLE_SUFFIXES = (".csv", ".tsv")
FOREIGN_FOLDERS = frozenset(
    {".git", ".hg", ".svn", ".venv", ".tox", "venv", "node_modules", "site-packages", "vendor", "__pycache__"}
)
# People often keep these out of git, and their files are still the project's.
TOOL_FOLDERS = frozenset(
    {".claude", ".clinerules", ".codex", ".cursor", ".gemini", ".github", ".openhands", ".roo", ".serena", ".windsurf"}
    | {"memory-bank"}
)
# Its paths, and so its triggers, start from its own top.
OTHER_REPOSITORY = "Another repository or worktree. Import it by itself."

_MEMORY = re.compile(r"/(?:\.claude/(?:projects/[^/]+/memory|memory|agent-memory)|\.serena/memories|memory-bank)/")
_GUIDE = re.compile(
    r"""/(?:
        (?:\.claude/|\.gemini/|\.codex/)?(?:agents?|claude|gemini)(?:\.local|\.override)?\.md
        | \.(?:cursor|windsurf|cline|roo)rules
        | \.github/copilot-instructions\.md
        | (?:\.github/instructions|\.cursor|\.(?:windsurf|claude|roo)/rules|\.clinerules|\.openhands/microagents)
          /(?!commands/|skills/|plans/|agents/|workflows/|hooks/).*\.(?:mdc?|txt)
    )$""",
    re.VERBOSE,
)


class Sort(Enum):
    GUIDE = auto()
    MEMORY = auto()
    EXPORT = auto()
    NOTES = auto()
    TABLE = auto()


@dataclass(frozen=True)
class Source:
    """A file to read."""

    path: str
    """From the top of its repository, or of the folder that was given."""
    location: str
    """The same on every import of this file, and different for any other file."""

    @cached_property
    def sort(self) -> Sort | None:
        location = f"/{self.location.lower()}"
        if location.endswith(EXPORT_SUFFIX):
            return Sort.EXPORT
        is_memory = _MEMORY.search(location) or location.startswith(("/memory/", "/memories/"))
        if (is_memory and location.endswith(MARKDOWN_SUFFIXES)) or f"/{self.location}".endswith("/MEMORY.md"):
            return Sort.MEMORY
        if _GUIDE.search(location) or location.endswith((".mdc", ".instructions.md")):
            return Sort.GUIDE
        if location.endswith(TABLE_SUFFIXES):
            return Sort.TABLE
        return Sort.NOTES if location.endswith(MARKDOWN_SUFFIXES) else None

    @cached_property
    def folder(self) -> str:
        """The folder that a nested guide speaks for, or nothing."""
        return _owner(self.path) or ""


def _owner(path: str) -> str | None:
    lowered = f"/{path.lower()}"
    match = _MEMORY.search(lowered) or _GUIDE.search(lowered)
    return "/".join(path.split("/")[: lowered.count("/", 0, match.start())]) if match else None


def choose(
    sources: Iterable[Source], *, top: str = "", repository: bool = False, everything: bool = False
) -> tuple[list[Source], list[Skipped]]:
    """Of the files under the folder `top`: a repository's rule files and memory, or all of a folder of notes."""
    known = [
        source
        for source in sources
        if source.sort and FOREIGN_FOLDERS.isdisjoint(PurePosixPath(source.path.removeprefix(top)).parts[:-1])
    ]
    repository = repository or any(_owner(source.path) == top for source in known)
    chosen, skipped = [], []
    for source in sorted(known, key=lambda source: (source.path.count("/"), source.path)):
        if source.path.lower().endswith((".local.md", ".override.md")):
            skipped.append(Skipped(source.path, "One person's own settings. Import the file by itself to share them."))
        elif repository and not everything and source.sort in (Sort.NOTES, Sort.TABLE):
            skipped.append(Skipped(source.path, "Not a rule or memory file. Import it by itself, or import all files."))
        else:
            chosen.append(source)
    return chosen, skipped
