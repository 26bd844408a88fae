"""Plain statements for the few paths that every request takes, where building a query costs more than running it."""

from collections.abc import Collection, Iterable, Sequence
from itertools import repeat
from typing import Any, TypeVar

from tortoise.models import Model
from tortoise.queryset import QuerySet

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
    return _instances(model, await rows(f'SELECT * FROM "{model._meta.db_table}" WHERE {where}', *values))


async def fetch(found: QuerySet[M]) -> list[M]:
    """What awaiting a query of one table gives, in less time."""
    found._choose_db_if_not_chosen()
    found._make_query()
    return _instances(found.model, (await client().execute_query(*found.query.get_parameterized_sql()))[1])


def _instances(model: type[M], found: Sequence[Any]) -> list[M]:
    """Tortoise looks each value up by name and sets it alone. Here it makes the first, which the others follow."""
    if not found:
        return []
    names, meta = list(found[0].keys()), model._meta
    first = model._init_from_db(**dict(zip(names, found[0], strict=True)))
    if len(found) == 1:
        return [first]
    columns: dict[str, Iterable[Any]] = {name: repeat(value) for name, value in vars(first).items()}
    columns |= dict(zip(names, zip(*found, strict=True), strict=True), _await_when_save=iter(dict, None))
    for name, _, field in (*meta.db_default_fields, *meta.db_complex_fields):
        if name in names:
            columns[name] = map(field.to_python_value, columns[name])
    instances = [model.__new__(model) for _ in found]
    for instance, values in zip(instances, zip(*columns.values(), strict=False), strict=True):
        vars(instance).update(zip(columns, values, strict=True))
    return instances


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


async def insist_on_indexes() -> None:
    """For a transaction that fills a table. PostgreSQL would keep the plans that it made while the table was empty."""
    if is_postgres():
        await rows("SET LOCAL enable_seqscan = off")


async def by_id(model: type[M], id: str) -> M | None:
    return next(iter(await select(model, "id = $1", id)), None)


async def by_ids(model: type[M], ids: Collection[str]) -> dict[str, M]:
    return {row.pk: row for row in await select(model, f"id IN ({marks(ids)})", *ids)} if ids else {}
