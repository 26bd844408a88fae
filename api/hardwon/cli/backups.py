"""The commands that back the database up and restore it."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from tempfile import mkstemp
from typing import IO, Annotated

import typer

from hardwon.cli.output import say
from hardwon.cli.storage import run
from hardwon.core.errors import invalid
from hardwon.core.sealing import key_file, opens
from hardwon.operations.actions import restoring
from hardwon.operations.backups import back_up
from hardwon.settings import settings

_STREAM = Path("-")


def backup(file: Annotated[Path, typer.Argument(help="A new file, such as hardwon.backup.gz; - for a pipe.")]) -> None:
    """Write everything to one file, with the server up or down."""
    if file == _STREAM and sys.stdout.isatty():
        raise invalid("A backup is not for a terminal. Name a file, or pipe it.")
    with nullcontext(sys.stdout.buffer) if file == _STREAM else _new_file(file) as stream:
        contents = run(back_up(stream))
        stream.flush()
    lines = [f"Backed up {contents.rows:,} rows in format {contents.header.format}. Keep the file private."]
    if contents.sealed:
        key = "HARDWON_SECRET_KEY" if settings().secret_key else key_file()
        lines.append(f"Its stored credentials ({len(contents.sealed)}) open only with {key}. Keep that too, elsewhere.")
    say("\n".join(lines), err=file == _STREAM)


def restore(file: Annotated[Path, typer.Argument(help="What `hardwon backup` wrote; - for a pipe.")]) -> None:
    """Fill an empty database, SQLite or PostgreSQL, from a backup of either."""
    with nullcontext(sys.stdin.buffer) if file == _STREAM else file.open("rb") as stream:
        contents = run(restoring.restore(stream))
    say(f"Restored {contents.rows:,} rows, as they were at {contents.header.created_at}.")
    if closed := sum(not opens(each) for each in contents.sealed):
        say(
            f"Stored credentials ({closed}) were sealed with another key. Before starting the server, set "
            f"HARDWON_SECRET_KEY to the old key, or copy the old secret.key to {key_file()}. "
            "If it is lost, enter them again in Settings."
        )


@contextmanager
def _new_file(path: Path) -> Iterator[IO[bytes]]:
    """Readable by its owner alone, and under its name only once it is whole and on disk."""
    if path.exists():
        raise invalid(f"{path} exists already. Name a new file, so that no good backup is written over.")
    if not path.parent.is_dir():
        raise invalid(f"There is no folder {path.parent}.")
    descriptor, draft = mkstemp(prefix=f".{path.name}-", dir=path.parent)
    try:
        with os.fdopen(descriptor, "wb") as stream:
            yield stream
            os.fsync(stream)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)
