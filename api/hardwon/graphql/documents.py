"""Parses a query, holds it to the limits and validates it, once for each text."""

from collections.abc import Iterator
from functools import cache, lru_cache

from graphql import ASTValidationRule, DocumentNode, GraphQLError, GraphQLSchema, parse, validate
from strawberry.extensions import SchemaExtension, max_aliases, query_depth_limiter
from strawberry.types.graphql import OperationType

from hardwon.core.errors import ErrorCode
from hardwon.settings import settings

# Parsing takes a second or so at this size. Large values belong in variables, which are not parsed.
_TOKENS = 50_000
_REMEMBERED_LENGTH = 10_000


@cache
def _limits() -> list[type[ASTValidationRule]]:
    depth = query_depth_limiter.create_validator(settings().limit_depth, None)
    return [depth, max_aliases.create_validator(settings().limit_aliases)]


def _over_limit(message: str) -> list[GraphQLError]:
    return [GraphQLError(message, extensions={"code": ErrorCode.LIMIT_EXCEEDED})]


def _prepare(schema: GraphQLSchema, query: str) -> tuple[DocumentNode | None, list[GraphQLError]]:
    try:
        document = parse(query, max_tokens=_TOKENS)
        if exceeded := validate(schema, document, _limits()):
            return document, _over_limit(exceeded[0].message)
        return document, validate(schema, document)
    except (GraphQLError, RecursionError) as error:
        if isinstance(error, RecursionError) or "nested too deeply" in error.message:
            return None, _over_limit(f"The query exceeds the maximum depth of {settings().limit_depth}.")
        return None, _over_limit(error.message) if f"{_TOKENS} tokens" in error.message else [error]


_prepare_once = lru_cache(maxsize=512)(_prepare)


class PreparedDocuments(SchemaExtension):
    def on_parse(self) -> Iterator[None]:
        context = self.execution_context
        query = context.query or ""
        prepare = _prepare_once if len(query) <= _REMEMBERED_LENGTH else _prepare
        document, errors = prepare(context.schema._schema, query)
        if document is None:
            raise errors[0].with_traceback(None)
        # Strawberry parses and validates only what has not been.
        context.graphql_document, context.pre_execution_errors = document, list(errors)
        yield

    def on_execute(self) -> Iterator[None]:
        context = self.execution_context
        if not context.context.streams and context.operation_type is OperationType.SUBSCRIPTION:
            raise GraphQLError("A subscription needs a WebSocket, or the header `Accept: text/event-stream`.")
        yield
