"""Fills an empty database from a backup: at the backup's own format, then migrated, all in one transaction."""

import sqlite3
from typing import IO

import asyncpg
from tortoise.exceptions import OperationalError

from hardwon.core import database, sql
from hardwon.core.errors import invalid
from hardwon.core.migrating import MIGRATIONS, Formats, changing_format
from hardwon.operations.archive import Contents, Reader, damaged
from hardwon.operations.tables import quoted, tables_of

_BAD_ROWS = (sqlite3.IntegrityError, sqlite3.ProgrammingError, OperationalError, asyncpg.DataError)


async def restore(stream: IO[bytes], migrations: str = MIGRATIONS) -> Contents:
    reader = Reader(stream)
    header = reader.contents.header
    async with changing_format(migrations) as formats:
        formats.require_known(header.format, f"This backup, made by {header.release},")
        await _make_empty(formats)
        await formats.advance(header.format)
        for table, columns, batch in reader.batches(tables_of(await formats.models(header.format))):
            try:
                await sql.many(f'INSERT INTO "{table.name}" ({quoted(columns)}) VALUES ({sql.marks(columns)})', batch)
            except _BAD_ROWS:
                raise damaged() from None
        await formats.advance()
        if database.is_postgres():
            await sql.rows("ANALYZE")
    return reader.contents


async def _make_empty(formats: Formats) -> None:
    """A database that a server has started on, and that nobody has set up, counts as empty."""
    format = await formats.current()
    ours = tables_of(await formats.models(format)) if format else {}
    listing = (
        "SELECT tablename FROM pg_tables WHERE schemaname = current_schema()"
        if database.is_postgres()
        else "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
    )
    others = {name for (name,) in await sql.rows(listing)} - {*ours, formats.recorder.table_name}
    if ours and database.is_postgres():
        await sql.rows("LOCK TABLE organisation")
    if others or (ours and await sql.rows("SELECT 1 FROM organisation LIMIT 1")):
        raise invalid(
            "The database isn't empty, so nothing was restored. "
            "Point HARDWON_DATA_DIR at a new folder, or HARDWON_DATABASE_URL at a new database."
        )
    for name in reversed(ours):
        await sql.rows(f'DROP TABLE "{name}"')
    await sql.rows(f'DELETE FROM "{formats.recorder.table_name}"')
