"""Path triggers: globs, read as in `.gitignore`, with `{a,b}` alternatives."""

import posixpath
import re
from dataclasses import dataclass
from fnmatch import fnmatchcase

_ALTERNATIVES = re.compile(r"\{([^{}]*,[^{}]*)\}")
_WILD = re.compile(r"[*?\[\]]")
_ABSOLUTE = re.compile(r"/|~/|[A-Za-z]:/|file:/")
_MOST_ALTERNATIVES = 64


@dataclass(frozen=True, slots=True)
class TouchedPath:
    parts: list[str]
    absolute: bool
    windows: bool

    @classmethod
    def read(cls, text: str) -> "TouchedPath":
        path = text.strip().replace("\\", "/")
        absolute, windows = bool(_ABSOLUTE.match(path)), "\\" in text or path[1:3] == ":/"
        parts = posixpath.normpath(path.lower() if windows else path).split("/")
        return cls([part for part in parts if part not in ("", ".")], absolute, windows)

    def keys(self) -> set[str]:
        return {key for part in self.parts for key in (part.lower(), _extension(part))}


@dataclass(frozen=True, slots=True)
class Glob:
    parts: tuple[str, ...]
    anchored: bool

    def keys(self) -> list[str]:
        """Any path that matches has each of these among its keys."""
        keys = (_extension(part) if _WILD.search(part) else part.lower() for part in self.parts)
        return [key for key in keys if key and not _WILD.search(key)]

    def matches(self, path: TouchedPath) -> bool:
        # Where the repository starts in an absolute path is unknown, so any folder may be its root.
        reached = {0} if self.anchored and not path.absolute else set(range(len(path.parts)))
        for part in self.parts:
            if part == "**":
                reached = set(range(min(reached), len(path.parts) + 1))
                continue
            pattern = part.lower() if path.windows else part
            # Equality first, for folders such as `[id]` whose names look like patterns.
            reached = {
                at + 1
                for at in reached
                if at < len(path.parts) and (path.parts[at] == pattern or fnmatchcase(path.parts[at], pattern))
            }
            if not reached:
                return False
        # What matches a folder matches everything in it.
        return True


def globs(pattern: str) -> list[Glob]:
    found = []
    for text in _expand(pattern.strip().replace("\\", "/")):
        parts = tuple(part for part in text.split("/") if part not in ("", "."))
        if parts:
            found.append(Glob(parts, anchored="/" in text.rstrip("/")))
    return found


def _expand(pattern: str) -> list[str]:
    waiting, done = [pattern], list[str]()
    while waiting and len(done) < _MOST_ALTERNATIVES:
        text = waiting.pop()
        if group := _ALTERNATIVES.search(text):
            waiting += [text[: group.start()] + each.strip() + text[group.end() :] for each in group[1].split(",")]
        else:
            done.append(text)
    return done


def _extension(name: str) -> str:
    return name[name.rfind(".") :].lower() if "." in name else ""
