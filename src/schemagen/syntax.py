"""Python source as syntax trees, and the places in them. Nothing here runs the source."""

import ast
import inspect
import linecache
import warnings
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from schemagen.model import Places, Position

FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef


def parse_module(source: str, filename: str = "<unknown>") -> ast.Module:
    """Parse quietly. Every way in which the parser can refuse becomes a `SyntaxError`."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            # Under -OO, `ast.parse` leaves out docstrings from Python 3.14 on.
            tree = compile(source, filename, "exec", ast.PyCF_ONLY_AST, dont_inherit=True, optimize=0)
            assert isinstance(tree, ast.Module)
            return tree
        except (RecursionError, MemoryError):
            raise SyntaxError("the code is nested too deeply to parse") from None
        except ValueError as error:
            raise SyntaxError(str(error)) from None


def parse_expression(source: str) -> ast.expr:
    match parse_module(f"({source}\n)").body:
        case [ast.Expr(value=expression)] if source.strip():
            return expression
    raise SyntaxError("not one expression")


def dotted_name(node: ast.AST) -> str:
    """`a.b.c` for a chain of attributes on a name, else an empty string."""
    parts = []
    while isinstance(node, ast.Attribute):
        parts.append(node.attr)
        node = node.value
    return ".".join([node.id, *reversed(parts)]) if isinstance(node, ast.Name) else ""


def blocks_of(statement: ast.AST) -> list[list[ast.stmt]]:
    """The statement lists directly under a compound statement."""
    clauses = [*getattr(statement, "handlers", ()), *getattr(statement, "cases", ())]
    bodies = [getattr(statement, "body", None), *(clause.body for clause in clauses)]
    bodies += [getattr(statement, "orelse", None), getattr(statement, "finalbody", None)]
    return [body for body in bodies if body]


def statements_in(body: Sequence[ast.stmt]) -> Iterator[ast.stmt]:
    """The statements of one scope in source order, including those under `if`, `try` and the like."""
    pending = list(reversed(body))
    while pending:
        statement = pending.pop()
        yield statement
        if not isinstance(statement, FunctionNode | ast.ClassDef):
            pending.extend(inner for block in reversed(blocks_of(statement)) for inner in reversed(block))


def is_type_checking_block(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.If) and dotted_name(statement.test).rpartition(".")[2] == "TYPE_CHECKING"


def string_statement(statement: ast.stmt) -> str | None:
    """The text of a statement that is only a string, as a docstring is."""
    match statement:
        case ast.Expr(value=ast.Constant(value=str(text))):
            return text
    return None


def simple_assignment(statement: ast.stmt) -> tuple[str, ast.expr] | None:
    """The name and value of `name = value`, annotated or not."""
    match statement:
        case ast.Assign(targets=[ast.Name(id=name)], value=value):
            return name, value
        case ast.AnnAssign(target=ast.Name(id=name), value=ast.expr() as value):
            return name, value
    return None


def attribute_docstrings(node: ast.ClassDef) -> dict[str, str]:
    """The strings that directly follow assignments in a class body, by the name assigned."""
    found = {}
    for statement, following in pairwise(node.body):
        match statement:
            case ast.AnnAssign(target=ast.Name(id=name)) | ast.Assign(targets=[ast.Name(id=name)]):
                if text := string_statement(following):
                    found[name] = inspect.cleandoc(text).strip()
    return found


def first_line(node: FunctionNode | ast.ClassDef) -> int:
    """The line of the first decorator, which is where Python says that a definition starts."""
    return min([node.lineno, *(decorator.lineno for decorator in node.decorator_list)])


def parameter_nodes(node: FunctionNode) -> list[ast.arg]:
    arguments = node.args
    every = [*arguments.posonlyargs, *arguments.args, arguments.vararg, *arguments.kwonlyargs, arguments.kwarg]
    return [argument for argument in every if argument]


def column_of(line: str, byte_offset: int) -> int:
    """The number of characters before a syntax tree's offset, which counts UTF-8 bytes."""
    return byte_offset if line.isascii() else len(line.encode()[:byte_offset].decode(errors="ignore"))


def places_of(node: FunctionNode, file: str, lines: Sequence[str]) -> Places:
    def position(part: ast.stmt | ast.arg) -> Position:
        return Position(part.lineno, column_of(lines[part.lineno - 1], part.col_offset) + 1)

    opening = node.body[0]
    docstring = string_statement(opening)
    source = lines[opening.lineno - 1 : opening.end_lineno]
    return Places(
        file=file,
        definition=position(node),
        parameters={argument.arg: position(argument) for argument in parameter_nodes(node)},
        docstring=() if docstring is None else _docstring_positions(docstring, opening.lineno, source),
        header=range(first_line(node), node.lineno + 1),
        signature_end=max(opening.lineno - 1, node.lineno),
    )


def _docstring_positions(docstring: str, start: int, source: Sequence[str]) -> tuple[Position, ...]:
    """Where each line of a docstring stands. Escapes and continuations can make it differ from its source."""
    texts = docstring.split("\n")
    positions = []
    offset = 0
    for index, text in enumerate(texts):
        if len(texts) == len(source):
            offset = index
        elif text.strip():
            ahead = range(offset, min(offset + 20, len(source)))
            offset = next((candidate for candidate in ahead if text.strip() in source[candidate]), offset)
        positions.append(Position(start + offset, len(source[offset]) - len(source[offset].lstrip()) + 1))
    return tuple(positions)


class ParsedFile:
    """The source of an imported module, for what its objects do not remember."""

    def __init__(self, source: str) -> None:
        self.lines = source.split("\n")
        try:
            self.tree = parse_module(source)
        except SyntaxError:  # The file changed after it was imported.
            self.tree = ast.Module([], [])
        self.functions: dict[int, FunctionNode] = {}
        self.classes: dict[str, list[ast.ClassDef]] = {}
        self._index(self.tree.body, "")

    def _index(self, body: Sequence[ast.stmt], prefix: str) -> None:
        for statement in statements_in(body):
            if isinstance(statement, ast.ClassDef):
                self.classes.setdefault(prefix + statement.name, []).append(statement)
                self._index(statement.body, f"{prefix}{statement.name}.")
            elif isinstance(statement, FunctionNode):
                self.functions[first_line(statement)] = statement
                self._index(statement.body, f"{prefix}{statement.name}.<locals>.")


_latest_parse: dict[str, tuple[list[str], ParsedFile]] = {}


def parsed_file(filename: str, module_globals: dict[str, Any] | None = None) -> ParsedFile:
    """The file's tree, which is empty where there is no source."""
    linecache.checkcache(filename)
    lines = linecache.getlines(filename, module_globals)
    latest = _latest_parse.get(filename)
    if latest is None or latest[0] is not lines:
        latest = _latest_parse[filename] = (lines, ParsedFile("".join(lines)))
    return latest[1]
