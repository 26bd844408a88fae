"""Stores vectors and reads. Neither is a change to the base, so neither is audited or takes the organisation's turn."""

from collections.abc import Sequence

from hardwon.core import sql
from hardwon.core.transactions import transact_unowned
from hardwon.retrieval.models import EntryRead, EntryVector

_ROWS_A_STATEMENT = 200


async def store_vectors(vectors: Sequence[EntryVector]) -> None:
    await _upsert(vectors, "model = excluded.model, digest = excluded.digest, vector = excluded.vector")


async def add_reads(reads: Sequence[EntryRead]) -> None:
    await _upsert(reads, "count = entry_read.count + excluded.count, last_read_at = excluded.last_read_at")


async def _upsert(rows: Sequence[EntryVector] | Sequence[EntryRead], update: str) -> None:
    meta = rows[0]._meta
    names = list(meta.fields_db_projection)
    # Two processes that lock rows in the same order can't deadlock.
    table = sorted([row.id, *(getattr(row, name) for name in names if name != "id")] for row in rows)
    columns = ", ".join(["id", *(name for name in names if name != "id")])

    async def write() -> None:
        for start in range(0, len(table), _ROWS_A_STATEMENT):
            part = table[start : start + _ROWS_A_STATEMENT]
            marks = ", ".join(f"({sql.marks(names, 1 + at * len(names))})" for at in range(len(part)))
            statement = (
                f"INSERT INTO {meta.db_table} ({columns}) VALUES {marks} ON CONFLICT (id) DO UPDATE SET {update}"
            )
            await sql.rows(statement, *(value for row in part for value in row))

    await transact_unowned(write)
