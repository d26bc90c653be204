"""What only a function's source shows: the parameters that it never reads, stray escapes and its result's classes."""

import ast
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from schemagen._util.text import identifiers
from schemagen.credentials.text import mask_text
from schemagen.model import ToolSpec
from schemagen.source.names.resolver import Resolver
from schemagen.source.scoping.scopes import Assignment, Class, Definition, External, Function, Scope, has_decorator
from schemagen.syntax import FunctionNode, dotted_name, last_name, parameter_nodes, string_statement, uncalled

_READS_ANY_NAME = frozenset({"locals", "vars", "eval", "exec", "currentframe", "_getframe"})
_ESCAPE = r"\\(?:[abfnrtv]|[0-3][0-7]{0,2}|.)"
_OPEN_PATH = r"(?:\b[A-Za-z]:|%|(?<![\w.])[.~]\.?|\\\\[\w.-]+)(?:\\+[\w .-]*)*$"


def unused_names(spec: ToolSpec, function: Function, resolver: Resolver) -> frozenset[str]:
    """The model's parameters that a function never reads, and that none of its decorators may read for it."""
    node = function.node
    unread = {parameter.name for parameter in spec.parameters} & {each.arg for each in parameter_nodes(node)}
    for part in (part for statement in node.body for part in ast.walk(statement)):
        if not unread:
            return frozenset()
        if type(part) is ast.Name and type(part.ctx) is not ast.Store:
            unread -= unread if part.id in _READS_ANY_NAME else {part.id}
        elif type(part) is ast.AugAssign:
            unread.discard(last_name(part.target))
        elif type(part) is ast.Attribute and part.attr in _READS_ANY_NAME:
            return frozenset()
    if all(map(_is_stub, node.body)) or has_decorator(node, "abstractmethod"):
        return frozenset()
    for decorator in node.decorator_list:
        symbol = resolver.identify(uncalled(decorator), function.scope)
        written = ast.unparse(symbol.node) if isinstance(symbol, Definition) else ""
        arguments = [each for each in ast.walk(decorator) if isinstance(each, ast.Constant)]
        unread -= {*re.findall(r"\w+", written), *(each.value for each in arguments)}
    return frozenset(unread)


def _is_stub(statement: ast.stmt) -> bool:
    """Whether a statement only holds a place: it raises, or has nothing but literals."""
    parts = (ast.Name, ast.Call)
    return isinstance(statement, ast.Raise) or not any(isinstance(part, parts) for part in ast.walk(statement))


def stray_escapes(node: FunctionNode, lines: Sequence[str]) -> Iterator[tuple[str, int]]:
    """The word and the line of each backslash in a docstring that Python made a control character, surely unmeant.

    One that stands alone is a marker, as FastAPI's form feed is. A line break or a tab is meant, except in a path.
    """
    opening = node.body[0]
    is_raw = lines[opening.lineno - 1].encode()[opening.col_offset :].startswith((b"r", b"R"))
    if is_raw or string_statement(opening) is None:
        return
    for number, line in enumerate(lines[opening.lineno - 1 : opening.end_lineno], opening.lineno):
        for escape in re.finditer(_ESCAPE, line) if "\\" in line else ():
            before, after = line[: escape.start()], line[escape.end() :]
            is_marker = not after.strip("\"' \r\n") or not (before.strip("\"' ") or after[:1].strip())
            is_odd = escape[0][1] in "abfv0123" and not (is_marker and escape[0][1] in "bf")
            if is_odd or (escape[0][1] in "nrt" and after[:1].isalnum() and re.search(_OPEN_PATH, before[-200:])):
                yield re.split(r"""[\s"'`]""", before)[-1] + escape[0] + re.split(r"""[\s"'`]""", after)[0], number
                break


class ResultClasses(NamedTuple):
    """What the project's classes in a return type have, at any depth."""

    names: frozenset[str]
    """Their fields and enum values."""
    has_samples: bool
    has_pydantic_1: bool


def result_classes(function: Function, resolver: Resolver) -> ResultClasses:
    names: set[str] = set()
    has_samples = has_pydantic_1 = False
    seen: set[Assignment | Class] = set()
    pending: list[tuple[ast.AST, Scope]] = [(function.node.returns, function.scope)] if function.node.returns else []
    while pending:
        node, scope = pending.pop()
        symbol = resolver.identify(node, scope) if isinstance(node, ast.Name | ast.Attribute) else None
        if isinstance(node, ast.keyword | ast.Dict):  # Its text may be a credential, which must not be stored.
            has_samples |= _gives_samples(node)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):  # A `Literal`'s value, or a type.
            names.add(mask_text(node.value))
            pending += [
                (ast.copy_location(ast.Name(name, ast.Load()), node), scope) for name in identifiers(node.value)
            ]
        elif isinstance(symbol, External):
            has_pydantic_1 |= symbol.dotted.startswith("pydantic.v1.") and symbol.dotted.endswith("Model")
        elif isinstance(symbol, Assignment) and symbol not in seen:
            seen.add(symbol)
            pending.append((symbol.value, symbol.scope))
        elif isinstance(symbol, Class) and symbol not in seen:
            seen.add(symbol)
            fields = [each for each in symbol.node.body if isinstance(each, ast.AnnAssign)]
            members = [each.value for each in symbol.node.body if isinstance(each, ast.Assign)]
            options = [each for field in fields if isinstance(field.value, ast.Call) for each in field.value.keywords]
            names.update(dotted_name(field.target) for field in fields)
            parts = [*symbol.node.bases, *members, *options, *(field.annotation for field in fields)]
            pending += [(part, symbol.scope) for part in parts]
        else:
            pending += [(part, scope) for part in ast.iter_child_nodes(node)]
    return ResultClasses(frozenset(names), has_samples, has_pydantic_1)


def _gives_samples(node: ast.keyword | ast.Dict) -> bool:
    return isinstance(node, ast.Dict) or node.arg in ("example", "examples", "json_schema_extra", "metadata")
