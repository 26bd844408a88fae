"""Stores vectors and reads. Neither is a change to the base, so neither is audited or takes the organisation's turn."""

from functools import partial
from operator import itemgetter
from typing import Any

from hardwon.core import sql
from hardwon.core.transactions import transact_unowned

# Each step is a transaction of its own, so that requests wait for one step and not for all.
_ROWS_A_STEP = 400


async def store_vectors(rows: list[dict[str, Any]]) -> None:
    await _upsert("entry_vector", rows, "model = excluded.model, digest = excluded.digest, vector = excluded.vector")


async def add_reads(reads: list[dict[str, Any]]) -> None:
    """Plain rows, since busy agents bring thousands a second and a model's instance costs as much as storing it."""
    await _upsert(
        "entry_read", reads, "count = entry_read.count + excluded.count, last_read_at = excluded.last_read_at"
    )


async def _upsert(table: str, rows: list[dict[str, Any]], update: str) -> None:
    # Two processes that lock rows in the same order can't deadlock.
    rows.sort(key=itemgetter("id"))
    for start in range(0, len(rows), _ROWS_A_STEP):
        names, step = list(rows[0]), rows[start : start + _ROWS_A_STEP]
        insert = f"INSERT INTO {table} ({', '.join(names)}) VALUES ({sql.marks(names)})"
        values = [[row[name] for name in names] for row in step]
        await transact_unowned(partial(sql.many, f"{insert} ON CONFLICT (id) DO UPDATE SET {update}", values))
