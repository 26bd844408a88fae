"""Short cuts through GraphQL's executor, since most of a long list's time goes into fields that read an attribute."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from typing import Any, NamedTuple, TypeGuard

from graphql import (
    GraphQLField,
    GraphQLInputObjectType,
    GraphQLObjectType,
    GraphQLSchema,
    get_nullable_type,
    is_leaf_type,
    is_non_null_type,
)
from graphql.execution import executor
from strawberry.schema.schema import StrawberryGraphQLCoreExecutionContext
from strawberry.schema.schema_converter import GraphQLCoreConverter
from strawberry.types.arguments import InputContext
from strawberry.types.field import StrawberryField
from tortoise.models import Model

READER = "reader"


class _Attribute(NamedTuple):
    key: str
    name: str
    coerce: Callable[[Any], Any]
    required: bool


def _is_awaitable(value: Any) -> TypeGuard[Awaitable[Any]]:
    """Tortoise's rows can be awaited, to no effect, which would cost a task for each."""
    return hasattr(value, "__await__") and not isinstance(value, Model)


async def _gather_to_the_end(*fields: Awaitable[Any]) -> list[Any]:
    """The library cancels a failed field's siblings, which drops the coroutines under them unawaited."""
    results = await asyncio.gather(*fields, return_exceptions=True)
    for result in results:
        if isinstance(result, BaseException):
            raise result
    return results


executor.gather_with_cancel = _gather_to_the_end  # type: ignore[attr-defined]


def _declaration(field: GraphQLField | None) -> StrawberryField | None:
    return field.extensions.get(GraphQLCoreConverter.DEFINITION_BACKREF) if field else None


def call_readers_directly(schema: GraphQLSchema) -> None:
    """A derived field has no arguments to convert, and uses nothing of `info` but its context."""
    for type_ in schema.type_map.values():
        for field in type_.fields.values() if isinstance(type_, GraphQLObjectType) else ():
            if (declared := _declaration(field)) and READER in declared.metadata and not declared.extensions:
                field.resolve = declared.metadata[READER]


def build_inputs_directly(schema: GraphQLSchema) -> None:
    """Strawberry works out each field's name and type again for every input, and an import has hundreds."""
    for type_ in schema.type_map.values():
        if isinstance(type_, GraphQLInputObjectType):
            type_.extensions[GraphQLCoreConverter.DEFINITION_BACKREF].from_input = _input_builder(type_)


def _input_builder(type_: GraphQLInputObjectType) -> Callable[[type, Mapping[str, Any], InputContext], Any]:
    fields = {name: each.extensions[GraphQLCoreConverter.DEFINITION_BACKREF] for name, each in type_.fields.items()}
    scalars = {name for name, each in type_.fields.items() if is_leaf_type(get_nullable_type(each.type))}
    blank = dict.fromkeys(each.python_name for each in fields.values())

    def build(cls: type, given: Mapping[str, Any], context: InputContext) -> Any:
        # The executor has checked the values, and added the defaults.
        values = {
            fields[name].python_name: value
            if value is None or name in scalars
            else context.convert(value, fields[name].type, name)
            for name, value in given.items()
        }
        return cls(**blank | values)

    return build


class Executor(StrawberryGraphQLCoreExecutionContext):
    """Sorts a selection's fields once for a whole list, and copies the scalar attributes in one step."""

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self.is_awaitable = _is_awaitable
        # By the selection's id. Holding the selection keeps that id its own.
        self._sorted: dict[int, tuple[list[_Attribute], dict[str, Any], object]] = {}

    def complete_value(self, type_: Any, details: Any, info: Any, path: Any, result: Any, position: Any) -> Any:
        """A row is an object, which the library takes six calls to find out."""
        if isinstance(result, Model) and isinstance(named := get_nullable_type(type_), GraphQLObjectType):
            return self.execute_fields(named, result, path, self.collect_subfields(named, details)[0], position)
        return super().complete_value(type_, details, info, path, result, position)

    def execute_fields(self, parent_type: GraphQLObjectType, source: Any, path: Any, fields: Any, position: Any) -> Any:
        attributes, others, _ = self._sorted.get(id(fields)) or self._sort(parent_type, fields)
        if not attributes:
            return super().execute_fields(parent_type, source, path, fields, position)
        result = dict.fromkeys(fields)
        for key, name, coerce, required in attributes:
            if (value := getattr(source, name)) is not None:
                result[key] = coerce(value)
            elif required:
                raise TypeError(f"{parent_type.name}.{name} can't be null.")
        rest = super().execute_fields(parent_type, source, path, others, position) if others else {}
        return result | rest if isinstance(rest, dict) else _completed(result, rest)

    def _sort(self, parent_type: GraphQLObjectType, fields: Any) -> tuple[list[_Attribute], dict[str, Any], object]:
        attributes, others = [], {}
        for key, details in fields.items():
            field = parent_type.fields.get(details[0].node.name.value)
            declared = _declaration(field)
            if field and declared and declared.is_basic_field and is_leaf_type(leaf := get_nullable_type(field.type)):
                required = is_non_null_type(field.type)
                attributes.append(_Attribute(key, declared.python_name, leaf.coerce_output_value, required))
            else:
                others[key] = details
        self._sorted[id(fields)] = attributes, others, fields
        return self._sorted[id(fields)]


async def _completed(result: dict[str, Any], rest: Any) -> dict[str, Any]:
    result.update(await rest)
    return result
