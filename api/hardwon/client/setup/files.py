"""Changes a repository's client configuration. Every file is worked out before any is written."""

import json
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock

from hardwon.client import ClientError
from hardwon.client.config import connections_path, read_connections
from hardwon.client.repository import is_tracked, set_excluded
from hardwon.client.setup.clients import NAME, Client, configuration, own_command
from hardwon.client.setup.editing import Json, Toml, put, take_out

# By file, the routes of what connecting made in it; the empty route is the file itself.
Made = dict[str, list[list[str]]]


@dataclass
class Edit:
    root: Path
    name: str
    text: str | None  # None deletes the file
    made: list[list[str]]
    tracked: bool
    excluded: bool | None = None  # None leaves git's exclusions as they are

    def write(self) -> bool:
        """False when there was nothing to change."""
        path = (self.root / self.name).resolve()
        if self.text == (path.read_bytes().decode() if path.exists() else None):
            return False
        if self.text is not None:
            replace_file(path, self.text, 0o644)
        else:
            path.unlink()
            if path.parent != self.root:
                with suppress(OSError):  # it holds other files
                    path.parent.rmdir()
        return True


def plan_setup(root: Path, client: Client) -> list[Edit]:
    edits = []
    for name in configuration(client, [NAME], root):
        tracked = is_tracked(root, name)
        # A path on this machine would be wrong for everyone else who has the file.
        settings = configuration(client, [NAME] if tracked else own_command(), root)[name]
        with opened(root, name) as document:
            made = [list(route) for route in put(document, settings)]
        is_new = not (root / name).exists()
        edits.append(Edit(root, name, document.text, made + [[]] * is_new, tracked, excluded=is_new or None))
    return edits


def plan_removal(root: Path, client: Client, made: Made) -> list[Edit]:
    edits = []
    for name, settings in configuration(client, [NAME], root).items():
        if (root / name).exists():
            with opened(root, name) as document:
                take_out(document, settings, made.get(name, []))
            is_ours = [] in made.get(name, [])
            text = None if is_ours and _holds_nothing(document) else document.text
            edits.append(Edit(root, name, text, [], is_tracked(root, name), excluded=False if is_ours else None))
    return edits


def _holds_nothing(document: Json) -> bool:
    """opencode adds "$schema" to every file that it loads."""
    return bool(re.fullmatch(r'\s*(\{\s*("\$schema":\s*"[^"]*",?\s*)?\}\s*)?', document.text))


def apply(edits: list[Edit]) -> list[Edit]:
    """Writes the edits, and returns those that changed something. A file that they create stays out of commits."""
    changed = [edit for edit in edits if edit.write()]
    for edit in edits:
        if edit.excluded is not None:
            set_excluded(edit.root, edit.name, edit.excluded)
    return changed


@contextmanager
def opened(root: Path, name: str) -> Iterator[Json]:
    path = (root / name).resolve()
    if not path.is_relative_to(root):
        raise ClientError(f"{name} is a link to a file outside this repository, so it was left alone.")
    try:
        text = path.read_bytes().decode() if path.exists() else ""
        yield Toml(text) if name.endswith(".toml") else Json(text)
    except UnicodeDecodeError:
        raise ClientError(f"{name} isn't saved as UTF-8. Nothing was changed.") from None
    except (ValueError, RecursionError) as error:
        raise ClientError(f"{name} can't be edited: {error}. Nothing was changed.") from None


def save_connection(root: Path, connection: dict[str, Any] | None) -> None:
    path = Path(connections_path())
    path.parent.mkdir(0o700, parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        connections = {**read_connections(), str(root): connection}
        kept = {folder: saved for folder, saved in connections.items() if saved}
        replace_file(path, json.dumps(kept, indent=2) + "\n", 0o600)


def replace_file(path: Path, text: str, mode: int) -> None:
    """In one step, because a running agent may read it at any moment. A private file stays private."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=path.parent, prefix=f"{path.name}.", delete=False) as file:
        file.write(text.encode())
    draft = Path(file.name)
    draft.chmod(mode & path.stat().st_mode if path.exists() else mode)
    draft.replace(path)
