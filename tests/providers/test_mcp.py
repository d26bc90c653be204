"""What MCP's clients ask of a schema."""

from typing import Annotated

import pytest
from pydantic import Field
from support import definition_of
from support.type_cases import INTEGER, STRING, array, fixed

from schemagen import DefinitionError


def test_a_tuple_has_items_at_any_depth():
    def plot(point: tuple[str, int], more: list[tuple[int, int]]): ...

    assert definition_of(plot, "mcp")["inputSchema"]["properties"] == {
        "point": fixed(STRING, INTEGER) | {"items": {}},
        "more": array(fixed(INTEGER, INTEGER) | {"items": {}}),
    }


def header(kind, name):
    return Annotated[kind, Field(json_schema_extra={"x-mcp-header": name})]


def query_with(annotation):
    def run_query(region: header(str, "Region"), value: annotation): ...

    return run_query


def test_a_header_is_passed_on():
    assert definition_of(query_with(header(int, "Shard")), "mcp")["inputSchema"]["properties"] == {
        "region": STRING | {"x-mcp-header": "Region"},
        "value": INTEGER | {"x-mcp-header": "Shard"},
    }


@pytest.mark.parametrize(
    ("annotation", "fault"),
    [
        (header(str, "My Zone"), "must be the name of an HTTP header"),
        (header(str, ""), "must be the name of an HTTP header"),
        (header(str, 5), "must be the name of an HTTP header"),
        (header(float, "Ratio"), "needs the one type string, integer or boolean"),
        (header(str | None, "Zone"), "needs the one type string, integer or boolean"),
        (header(str, "REGION"), 'repeats the name "REGION"'),
        (list[header(str, "Zone")], "must stand on a property that is in no array, union or definition"),
    ],
)
def test_a_misused_header_is_refused(annotation, fault):
    with pytest.raises(DefinitionError, match=f'mcp at its parameter "value": its x-mcp-header {fault}'):
        definition_of(query_with(annotation), "mcp")
