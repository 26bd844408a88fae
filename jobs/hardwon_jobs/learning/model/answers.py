"""Tells the model the shape of its answer, and reads the answer back.

The shape goes in the prompt, in TypeScript's notation: it takes a third of JSON Schema's tokens, and it reaches the
model on endpoints that silently drop tools and response formats.
"""

import json
import re
from functools import cache
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

Plan = TypeVar("Plan", bound=BaseModel)

# Some servers put the opening tag in the prompt, so that the answer has only the closing one.
_THOUGHTS = re.compile(r"\A(?!\s*(?:\{|```))\s*+(?:<think(?:ing)?>)?(?:(?!<think).)*?</think(?:ing)?>", re.DOTALL)
_OBJECT = re.compile(r'\{\s*"')
_EMPTY = re.compile(r"\{\s*\}")


class UnreadableAnswer(Exception):
    """Completes "The answer ...". It never quotes the answer, which could hold a secret."""


class NoAnswer(UnreadableAnswer):
    """The plan was not even begun."""


@cache
def shape_of(plan: type[BaseModel]) -> str:
    schema = plan.model_json_schema()
    return _notation(schema, schema.get("$defs", {}))


def _notation(schema: dict[str, Any], definitions: dict[str, Any]) -> str:
    match schema:
        case {"$ref": reference}:
            return _notation(definitions[reference.rpartition("/")[2]], definitions)
        case {"const": value}:
            return json.dumps(value)
        case {"enum": values}:
            return "|".join(map(json.dumps, values))
        case {"anyOf": choices} | {"oneOf": choices}:
            return "|".join(_notation(choice, definitions) for choice in choices if choice.get("type") != "null")
        case {"items": items}:
            return f"[{_notation(items, definitions)}]"
        case {"properties": properties}:
            fields = (
                f'"{name}"{"" if name in schema.get("required", ()) else "?"}:{_notation(field, definitions)}'
                + (f"/*{field['description']}*/" if "description" in field else "")
                for name, field in properties.items()
            )
            return "{" + ",".join(fields) + "}"
        case _:
            return str(schema.get("type", "any"))


def read_answer(text: str, plan: type[Plan], *, cut_off: bool) -> Plan:
    text = _THOUGHTS.sub("", text)
    if not text.strip():
        raise NoAnswer("was empty")
    # Only the first object counts: in cut-off JSON a later, inner one would pass for an empty plan.
    # But prose may mention an empty one before it gives the plan.
    start = _OBJECT.search(text) or _EMPTY.search(text)
    if start is None or text.lstrip().startswith("<think"):
        raise NoAnswer("held no JSON object")
    try:
        value, _ = json.JSONDecoder(object_hook=_without_nulls, strict=False).raw_decode(text, start.start())
    except (ValueError, RecursionError):
        raise UnreadableAnswer("was cut-off or malformed JSON") from None
    if cut_off and not any(value.values()):
        raise UnreadableAnswer("was cut off before its plan")
    if value and not value.keys() & plan.model_json_schema().get("properties", {}).keys():
        raise UnreadableAnswer("had none of the plan's fields")
    try:
        return plan.model_validate(value)
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, fault['loc']))[:60]}: {fault['type']}" for fault in error.errors()[:3])
        raise UnreadableAnswer(f"did not fit the plan's shape ({'; '.join(faults)})") from None


def _without_nulls(fields: dict[str, Any]) -> dict[str, Any]:
    """Models write null for a field that they mean to leave out."""
    return {name: value for name, value in fields.items() if value is not None}
