"""Syntax and behaviour that came after Python 3.11."""

import sys

import pytest
from support import GET_ORDER, IMPORTS, closed
from support.type_cases import INTEGER, STRING, array, either


def since(minor):
    return pytest.mark.skipif(sys.version_info < (3, minor), reason=f"needs Python 3.{minor}")


def schema_from(project, source, mode):
    project.write("tools.py", IMPORTS + source)
    return project.run("export", "--provider=mcp", "--require=none", mode).json()[0]["inputSchema"]


@since(12)
@pytest.mark.parametrize("mode", ["--import", "--no-import"])
def test_type_statements(project, mode):
    source = """
type Size = Annotated[int, Field(ge=1)]
type Tree = Size | list[Tree]
type Store = Injected[object]
@tool
def dig_hole(db: Store, tree: Tree, size: Size = 1): ...
"""
    tree, size = {"$ref": "#/$defs/Tree"}, INTEGER | {"minimum": 1}
    expected = closed({"tree": tree, "size": size | {"default": 1}}, "tree")
    assert schema_from(project, source, mode) == expected | {"$defs": {"Tree": either(array(tree), size)}}


@since(12)
def test_type_parameters(project):
    source = """
type Many[T] = list[T]
@dataclass
class Box[T]:
    item: T
@tool
def pack_box[S: str](box: Box[Many[int]], label: S): ...
"""
    expected = closed({"box": closed({"item": array(INTEGER)}, "item"), "label": STRING}, "box", "label")
    assert schema_from(project, source, "--import") == expected
    assert project.run("list", "--output-format=json").json()[0]["unresolved"] == ["box", "label"]


@since(14)
@pytest.mark.parametrize("mode", ["--import", "--no-import"])
def test_deferred_annotations(project, mode):
    source = """
from typing import TYPE_CHECKING
if TYPE_CHECKING:
    from uuid import UUID
    from not_installed import Database
def make():
    @tool
    def get_order(key: UUID, later: Later, db: Injected[Database]): ...
    @dataclass
    class Later:
        key: UUID
    return get_order
"""
    source += "tools = Toolset([make()], require=())" * (mode == "--import")
    key = STRING | {"format": "uuid"}
    assert schema_from(project, source, mode) == closed(
        {"key": key, "later": closed({"key": key}, "key")}, "key", "later"
    )


@pytest.mark.skipif(sys.version_info >= (3, 12), reason="the syntax is not newer here")
def test_newer_syntax_names_the_remedy(project):
    project.write("tools.py", GET_ORDER + "type Size = int")
    assert "If the syntax is newer than Python 3.11, run schemagen on a newer Python." in project.run("check").err
