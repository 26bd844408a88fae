"""What holds for the schema as a whole."""

import types

import pytest
import strawberry
from graphql import is_input_object_type, is_introspection_type, is_object_type

from hardwon.graphql.schema import root, schema
from tests.support import api
from tests.support.samples import ROOT


def test_the_committed_schema_is_current():
    assert (ROOT / "schema.graphql").read_text() == f"{schema}\n", "run scripts/generate"


def test_every_field_has_a_description():
    named = [each for each in api.schema().type_map.values() if not is_introspection_type(each)]
    with_fields = [each for each in named if is_object_type(each) or is_input_object_type(each)]
    assert [f"{t.name}.{name}" for t in with_fields for name, field in t.fields.items() if not field.description] == []


def test_the_server_wont_start_with_a_root_field_that_requires_no_permission():
    @strawberry.type
    class Query:
        @strawberry.field
        def everything(self) -> str:
            return "open to all"

    with pytest.raises(TypeError, match=r"Query\.everything requires no permission"):
        root("Query", [types.SimpleNamespace(Query=Query)])
