"""Python source as syntax trees, and the places in them. Nothing here runs the source."""

import ast
import inspect
import linecache
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from typing import Any

from schemagen.model import Places, Span

FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef
MAX_LINES_SKIPPED = 20
"""How far ahead a docstring's line is sought in its source."""
_Compound = ast.If | ast.For | ast.AsyncFor | ast.While | ast.With | ast.AsyncWith | ast.Try | ast.TryStar | ast.Match
# An unknown escape, or a keyword that touches a number.
_MAY_WARN = re.compile(r"\\|\d\.?[a-zA-Z]")
_UP_TO_BRACKET = re.compile(r"[(\[:\\]")


def parse_module(source: str, filename: str = "<unknown>") -> ast.Module:
    """Parse quietly. Every way in which the parser can refuse becomes a `SyntaxError`."""
    with warnings.catch_warnings(action="ignore"):
        tree: ast.Module = _parse(source, filename, "exec")
    return tree


def parse_expression(source: str) -> ast.expr:
    """Parse text that is one expression. Raises `SyntaxError`."""
    if not source.strip():
        raise SyntaxError("not an expression")
    # Silencing warnings takes as long as parsing a short expression.
    with warnings.catch_warnings(action="ignore") if _MAY_WARN.search(source) else nullcontext():
        tree: ast.Expression = _parse(f"({source}\n)", "<unknown>", "eval")
    return tree.body


def _parse(source: str, filename: str, mode: str) -> Any:
    try:
        # Under -OO, `ast.parse` leaves out docstrings from Python 3.14 on.
        return compile(source, filename, mode, ast.PyCF_ONLY_AST, dont_inherit=True, optimize=0)
    except (RecursionError, MemoryError):
        raise SyntaxError("the code is nested too deeply to parse") from None
    except ValueError as error:
        raise SyntaxError(str(error)) from None


def dotted_name(node: ast.AST) -> str:
    """`a.b.c` for a chain of attributes on a name, else an empty string."""
    parts = []
    while isinstance(node, ast.Attribute):
        parts.append(node.attr)
        node = node.value
    return ".".join([node.id, *reversed(parts)]) if isinstance(node, ast.Name) else ""


def last_name(node: ast.AST) -> str:
    """`c` for `a.b.c`, else an empty string."""
    return dotted_name(node).rpartition(".")[2]


def uncalled(decorator: ast.expr) -> ast.expr:
    """A decorator without its arguments."""
    return decorator.func if isinstance(decorator, ast.Call) else decorator


def unsubscripted(node: ast.expr) -> ast.expr:
    """A generic class or function without its type arguments."""
    return node.value if isinstance(node, ast.Subscript) else node


def blocks_of(statement: ast.AST) -> list[list[ast.stmt]]:
    """The statement lists directly under a compound statement, in source order."""
    blocks = [getattr(statement, "body", None)]
    for clause in (*getattr(statement, "handlers", ()), *getattr(statement, "cases", ())):
        blocks.append(clause.body)
    blocks += [getattr(statement, "orelse", None), getattr(statement, "finalbody", None)]
    return [block for block in blocks if block]


def statements_in(body: Sequence[ast.stmt]) -> Iterator[ast.stmt]:
    """The statements of one scope in source order, including those under `if`, `try` and the like."""
    pending = list(reversed(body))
    while pending:
        statement = pending.pop()
        yield statement
        if isinstance(statement, _Compound):
            for block in reversed(blocks_of(statement)):
                pending += reversed(block)


def is_type_checking_block(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.If) and last_name(statement.test) == "TYPE_CHECKING"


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
    return node.decorator_list[0].lineno if node.decorator_list else node.lineno


def parameter_nodes(node: FunctionNode) -> list[ast.arg]:
    """All of a function's parameters, in the order that they are written."""
    arguments = node.args
    every = [*arguments.posonlyargs, *arguments.args, arguments.vararg, *arguments.kwonlyargs, arguments.kwarg]
    return [argument for argument in every if argument]


def parameter_defaults(arguments: ast.arguments) -> dict[ast.arg, ast.expr]:
    positional = [*arguments.posonlyargs, *arguments.args]
    pairs = [
        *zip(reversed(positional), reversed(arguments.defaults), strict=False),
        *zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True),
    ]
    return {parameter: default for parameter, default in pairs if default}


def column_of(line: str, byte_offset: int) -> int:
    """The number of characters before a syntax tree's offset, which counts UTF-8 bytes."""
    return byte_offset if line.isascii() else len(line.encode()[:byte_offset].decode(errors="ignore"))


def span_of(node: ast.stmt | ast.expr | ast.arg, lines: Sequence[str]) -> Span:
    """Where a node stands in the lines that it was parsed from."""
    end_line = node.end_lineno or node.lineno
    return Span(
        line=node.lineno,
        column=column_of(lines[node.lineno - 1], node.col_offset) + 1,
        end_line=end_line,
        end_column=column_of(lines[end_line - 1], node.end_col_offset or node.col_offset) + 1,
    )


def name_span(node: FunctionNode | ast.ClassDef, lines: Sequence[str]) -> Span:
    """Where `def name` or `class Name` stands."""
    line = lines[node.lineno - 1]
    start = column_of(line, node.col_offset)
    heading = _UP_TO_BRACKET.split(line[start:], maxsplit=1)[0].rstrip()
    return Span.at(node.lineno, start + 1, length=len(heading))


def places_of(node: FunctionNode, file: str, lines: Sequence[str]) -> Places:
    """Where a function's name, parameters and docstring lines stand."""
    signature_end = max(node.body[0].lineno - 1, node.lineno)
    header_lines = list(range(first_line(node), node.lineno + 1))
    if lines[signature_end - 1].lstrip().startswith(")"):
        header_lines.append(signature_end)
    return Places(
        file=file,
        definition=name_span(node, lines),
        parameters={argument.arg: span_of(argument, lines) for argument in parameter_nodes(node)},
        docstring=_docstring_places(node, lines),
        header_lines=tuple(header_lines),
        signature_end=signature_end,
    )


def _docstring_places(node: FunctionNode, lines: Sequence[str]) -> tuple[tuple[int, ...], ...]:
    """Where each line of a docstring stands. Escapes and continuations can make it differ from its source."""
    opening = node.body[0]
    docstring = string_statement(opening)
    if docstring is None:
        return ()
    source = lines[opening.lineno - 1 : opening.end_lineno]
    texts = docstring.split("\n")
    spans = []
    offset = 0
    for index, text in enumerate(texts):
        if len(texts) == len(source):
            offset = index
        elif text.strip():
            offset = _line_holding(text.strip(), source, start=offset)
        line, number = source[offset], opening.lineno + offset
        column = len(line) - len(line.lstrip()) + 1
        spans.append((number, column, number, column + len(line.strip())))
    return tuple(spans)


def _line_holding(text: str, lines: Sequence[str], *, start: int) -> int:
    """The index of the next line that holds a text, or `start` if none is near."""
    near = enumerate(lines[start : start + MAX_LINES_SKIPPED], start)
    return next((index for index, line in near if text in line), start)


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


@dataclass(frozen=True)
class _Lines:
    """A file's lines from `linecache`, which hands out the same list until the file changes."""

    identity: int
    lines: list[str] = field(compare=False)


def parsed_file(filename: str, module_globals: dict[str, Any] | None = None) -> ParsedFile:
    """The tree of an imported file, which is empty where there is no source."""
    linecache.checkcache(filename)
    lines = linecache.getlines(filename, module_globals)
    return _parse_lines(_Lines(id(lines), lines))


@lru_cache(maxsize=16)
def _parse_lines(source: _Lines) -> ParsedFile:
    return ParsedFile("".join(source.lines))
