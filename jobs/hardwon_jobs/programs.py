"""Runs another program with bounds on its time and output, and leaves none of its processes behind."""

import asyncio
import os
import signal
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile


@dataclass(frozen=True)
class Finished:
    code: int
    output: bytes
    errors: str
    truncated: bool


async def run_program(
    command: Sequence[str],
    *,
    folder: Path,
    environment: Mapping[str, str],
    timeout: float,
    stdin: bytes = b"",
    most_bytes: int = 16_000_000,
) -> Finished:
    """Raises TimeoutError, or OSError when the program can't be started."""
    pipe = asyncio.subprocess.PIPE
    # A file, because writing to the pipe of a program that has already ended is an error under uvloop.
    with TemporaryFile() as given:
        given.write(stdin)
        given.seek(0)
        process = await asyncio.create_subprocess_exec(
            *command, cwd=folder, env=environment, stdin=given, stdout=pipe, stderr=pipe, start_new_session=True
        )
    assert process.stdout
    assert process.stderr

    def stop() -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL) if hasattr(os, "killpg") else process.kill()

    async def read(stream: asyncio.StreamReader) -> bytes:
        kept = bytearray()
        while chunk := await stream.read(65536):
            kept += chunk
            if len(kept) > most_bytes:
                stop()
        return bytes(kept)

    try:
        async with asyncio.timeout(timeout):
            output, errors, code = await asyncio.gather(read(process.stdout), read(process.stderr), process.wait())
    except BaseException:
        stop()
        await process.communicate()
        raise
    return Finished(code, output[:most_bytes], errors.decode(errors="replace"), len(output) > most_bytes)
