"""What only a function's source shows: the parameters that it never reads, stray escapes and its result's names."""

import ast
import re
from collections.abc import Iterator, Sequence

from schemagen._util.text import identifiers
from schemagen.model import ToolSpec
from schemagen.source.names.resolver import Resolver
from schemagen.source.scoping.scopes import Assignment, Class, Definition, Function, Scope, has_decorator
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


def result_names(function: Function, resolver: Resolver) -> frozenset[str]:
    """The fields and enum values of the project's classes in a return type, at any depth."""
    names: set[str] = set()
    seen: set[Assignment | Class] = set()
    pending: list[tuple[ast.AST, Scope]] = [(function.node.returns, function.scope)] if function.node.returns else []
    while pending:
        annotation, scope = pending.pop()
        for node in ast.walk(annotation):
            symbol = resolver.identify(node, scope) if isinstance(node, ast.Name | ast.Attribute) else None
            if isinstance(node, ast.Constant) and isinstance(node.value, str):  # A `Literal`'s value, or a type.
                names.add(node.value)
                pending += [
                    (ast.copy_location(ast.Name(name, ast.Load()), node), scope) for name in identifiers(node.value)
                ]
            elif isinstance(symbol, Assignment) and symbol not in seen:
                seen.add(symbol)
                pending.append((symbol.value, symbol.scope))
            elif isinstance(symbol, Class) and symbol not in seen:
                seen.add(symbol)
                fields = [each for each in symbol.node.body if isinstance(each, ast.AnnAssign)]
                members = [each.value for each in symbol.node.body if isinstance(each, ast.Assign)]
                names.update(dotted_name(field.target) for field in fields)
                parts = [*symbol.node.bases, *members, *(field.annotation for field in fields)]
                pending += [(part, symbol.scope) for part in parts]
    return frozenset(names)
