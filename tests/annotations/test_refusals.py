"""Annotations that would give a wrong schema are refused, with their cause."""

import pytest
from support import IMPORTS, lenient, load, toolset_of

from schemagen import DefinitionError

OLD_MODEL = """
from pydantic import v1
class Old(v1.BaseModel):
    city: str
class Mixed(BaseModel):
    city: str = v1.Field(...)
@dataclass
class Holder:
    old: Old
"""


def made_by_factory(annotation, *, decorator="", body="..."):
    source = f"def make(regions):\n    {decorator}\n    def find(region: {annotation}): {body}\n    return find"
    return load(source, "from __future__ import annotations\n" + IMPORTS).make(("eu", "us"))


@pytest.mark.parametrize("options", [{"decorator": "@tool"}, {"body": "return regions"}])
def test_a_postponed_annotation_sees_the_locals_of_a_factory(options):
    find = made_by_factory('Annotated[str, Field(description=f"One of {regions}.")]', **options)
    (node,) = lenient(find)["find"].input_schema["properties"].values()
    assert node == {"type": "string", "description": "One of ('eu', 'us')."}


@pytest.mark.parametrize(
    "annotation",
    [
        'Annotated[str, Field(description=f"One of {regions}.")]',
        'Annotated[str, Field(description=", ".join(regions))]',
        "Annotated[str, Field(description=regions)]",
        'list[Annotated[str, f"One of {regions}."]] | None',
        "Annotated[int, Field(le=len(regions))]",
        "Literal[regions]",
        "Literal[*regions]",
    ],
)
def test_a_local_that_is_gone_is_named(annotation):
    with pytest.raises(DefinitionError, match=r"name '?regions"):
        lenient(made_by_factory(annotation))


@pytest.mark.parametrize(
    "parameter",
    [
        'str = v1.Field(..., description="A city.")',
        "Annotated[str, v1.Field(max_length=3)]",
        "Old",
        "list[Old] | str",
        "Holder",
        "Mixed",
    ],
)
def test_pydantic_1_is_named_for_a_parameter(parameter):
    with pytest.raises(DefinitionError, match='parameter "value" that uses pydantic 1'):
        toolset_of(f"{OLD_MODEL}\n@tool\ndef find(value: {parameter}): ...")


@pytest.mark.parametrize("returns", ["Old", "'list[Old] | None'", "Holder"])
def test_pydantic_1_is_named_for_a_result(project, returns):
    source = f"{OLD_MODEL}\n@tool\ndef find() -> {returns}: ..."
    with pytest.raises(DefinitionError, match='"find" has a return type that uses pydantic 1'):
        toolset_of(source)
    project.write("tools.py", IMPORTS + source)
    for mode in ("--import", "--no-import"):
        assert ("unsupported-type", "find") in project.findings(mode, "--require=none")


def test_a_framework_may_run_a_tool_that_returns_pydantic_1(project):
    source = "from langchain_core.tools import tool as chain_tool\n@chain_tool\ndef find() -> Old: ..."
    project.write("tools.py", IMPORTS + OLD_MODEL + source)
    assert ("unsupported-type", "find") not in project.findings("--require=none")


@pytest.mark.parametrize("annotation", ["Socket | None", "Socket | memoryview", "Wrapper | str"])
def test_a_union_keeps_its_error_where_no_data_or_faulty_data_is_left(annotation):
    classes = "class Socket: ...\n@dataclass\nclass Wrapper:\n    socket: Socket"
    with pytest.raises(DefinitionError, match="which has no JSON form"):
        toolset_of(f"{classes}\n@tool\ndef find(value: {annotation}): ...")
