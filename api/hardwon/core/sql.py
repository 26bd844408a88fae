"""Plain statements for the few paths that every request takes, where building a query costs more than running it."""

from collections.abc import Collection, Sequence
from typing import Any, TypeVar

from tortoise.models import Model

from hardwon.core.database import client, is_postgres
from hardwon.core.text import storable

M = TypeVar("M", bound=Model)


async def rows(statement: str, *values: Any) -> Sequence[Any]:
    """Runs a statement whose parameters are written $1, $2 and so on."""
    if not is_postgres():
        statement = statement.replace("$", "?")
    parameters = [storable(value) if isinstance(value, str) else value for value in values]
    return (await client().execute_query(statement, parameters))[1]


async def many(statement: str, table: list[list[Any]]) -> None:
    """Runs it once for each row of values, which are storable already."""
    await client().execute_many(statement if is_postgres() else statement.replace("$", "?"), table)


async def select(model: type[M], where: str, *values: Any) -> list[M]:
    found = await rows(f'SELECT * FROM "{model._meta.db_table}" WHERE {where}', *values)
    return [model._init_from_db(**dict(zip(row.keys(), row, strict=True))) for row in found]


def marks(values: Collection[object], first: int = 1) -> str:
    """The parameters of an IN list."""
    return ",".join(f"${number}" for number in range(first, first + len(values))) or "NULL"


def among(column: str, values: Collection[object], first: int = 1) -> str:
    """`column IN (...)` for text values that each match few rows.

    Until it has statistics, as during a large import, PostgreSQL takes a long list to match most of the table and
    reads all of it. A subquery hides the length.
    """
    if is_postgres():
        return f"{column} = ANY((SELECT ARRAY[{marks(values, first)}]::text[])::text[])"
    return f"{column} IN ({marks(values, first)})"


async def by_id(model: type[M], id: str) -> M | None:
    return next(iter(await select(model, "id = $1", id)), None)


async def by_ids(model: type[M], ids: Collection[str]) -> dict[str, M]:
    return {row.pk: row for row in await select(model, f"id IN ({marks(ids)})", *ids)} if ids else {}
