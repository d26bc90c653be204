"""What only the source of an imported function or class can tell."""

import ast
import sys
from typing import Any

from schemagen.model import Places, Span
from schemagen.readers.wrappers import Unwrapped
from schemagen.syntax import FunctionNode, first_line, name_span, parsed_file, places_of


def function_node(function: Any) -> FunctionNode | None:
    """The statement that defined a function, if its source is there."""
    code = getattr(function, "__code__", None)
    if code is None:
        return None
    node = parsed_file(code.co_filename, function.__globals__).functions.get(code.co_firstlineno)
    return node if node is not None and node.name == code.co_name else None


def rough_places(function: Any) -> Places:
    """A function's file and line, which need no parsing."""
    code = getattr(function, "__code__", None)
    return Places(code.co_filename, Span.at(code.co_firstlineno)) if code else Places("<unknown>", Span.at(1))


def exact_places(unwrapped: Unwrapped) -> Places:
    """Where the parts of a tool's function stand, or else its class."""
    if places := _class_places(unwrapped):
        return places
    function = unwrapped.function
    node = function_node(function)
    if node is None:
        return rough_places(function)
    file = function.__code__.co_filename
    return places_of(node, file, parsed_file(file, function.__globals__).lines)


def origin_of(unwrapped: Unwrapped) -> tuple[str, int]:
    """The file and first line of a tool's function or class."""
    if places := _class_places(unwrapped):
        return places.file, places.header_lines[0]
    code = getattr(unwrapped.function, "__code__", None)
    return ("", 0) if code is None else (code.co_filename, code.co_firstlineno)


def class_places(node: ast.ClassDef, file: str, lines: list[str]) -> Places:
    """Where a tool that is written as a class stands."""
    return Places(file, name_span(node, lines), header_lines=tuple(range(first_line(node), node.lineno + 1)))


def has_formatted_docstring(node: FunctionNode) -> bool:
    """Whether computed text stands where the docstring belongs. Python does not take it for one."""
    opening = node.body[0]
    is_computed = isinstance(opening, ast.Expr) and not isinstance(opening.value, ast.Constant)
    return is_computed and _begins_with_text(opening)


def _begins_with_text(node: ast.AST) -> bool:
    """Whether an expression is a string, perhaps with more joined to it or with methods called on it."""
    while True:
        match node:
            case ast.Expr(value=inner) | ast.BinOp(left=inner) | ast.Call(func=ast.Attribute(value=inner)):
                node = inner
            case ast.JoinedStr() | ast.Constant(value=str()):
                return True
            case _:
                return False


def _class_places(unwrapped: Unwrapped) -> Places | None:
    if unwrapped.tool_object is None or unwrapped.tool_object.cls is None:
        return None
    cls = unwrapped.tool_object.cls
    names = getattr(sys.modules.get(cls.__module__), "__dict__", {})
    file = names.get("__file__") or ""
    parsed = parsed_file(file, names)
    nodes = parsed.classes.get(cls.__qualname__)
    return class_places(nodes[-1], file, parsed.lines) if nodes else None
