"""Writes one moment of the database to a file, while others go on using it."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import IO

from tortoise.transactions import in_transaction

from hardwon.core import database
from hardwon.core.clock import now
from hardwon.core.errors import invalid
from hardwon.core.migrating import Formats
from hardwon.core.sql import rows
from hardwon.operations.archive import Contents, Header, Writer
from hardwon.operations.tables import tables_of


async def back_up(stream: IO[bytes]) -> Contents:
    """It migrates nothing, so a new release can back up what an old one is still serving."""
    nothing = invalid("There is no data to back up here. Check HARDWON_DATA_DIR or HARDWON_DATABASE_URL.")
    if not database.is_postgres() and not database.sqlite_file().exists():
        raise nothing
    async with database.connected(), _snapshot():
        formats = await Formats.load()
        if (format := await formats.current()) is None:
            raise nothing
        writer = Writer(stream, Header(format, version("hardwon"), now().isoformat(timespec="seconds")))
        for table in tables_of(await formats.models(format)).values():
            writer.begin(table)
            async for batch in table.batches(table.columns):
                writer.add(table, batch)
        writer.finish()
    return writer.contents


@asynccontextmanager
async def _snapshot() -> AsyncIterator[None]:
    """Holds up no writer. On SQLite it takes over the reading connection, so it is for a process of its own."""
    if database.is_postgres():
        async with in_transaction():
            await rows("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            await rows("SET LOCAL idle_in_transaction_session_timeout = 0")
            yield
    else:
        await rows("BEGIN")
        try:
            yield
        finally:
            await rows("ROLLBACK")
