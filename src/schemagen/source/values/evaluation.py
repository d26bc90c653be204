"""What the readers of calls, classes, operators and types need of the evaluator that drives them."""

import ast
from typing import Any, Protocol

from schemagen._util.text import clip
from schemagen.annotations.names import Unknown
from schemagen.source.names.resolver import Resolver
from schemagen.source.scoping.scopes import Scope

MAX_SHOWN_CHARACTERS = 60


class UnreadOperandError(Exception):
    """Something that an expression needs is unknown, and has been reported."""


class Evaluation(Protocol):
    resolver: Resolver
    output: bool
    models_with_own_schema: list[str]
    """The models read so far whose originals give another `model_json_schema()`."""

    def value(self, node: ast.expr, scope: Scope) -> Any:
        """An expression's value, or an `Unknown`."""

    def needed(self, node: ast.expr, scope: Scope) -> Any:
        """The value of an operand, without which the whole expression is unread."""

    def annotation(self, node: ast.expr, scope: Scope) -> Any:
        """An expression's value as a type."""

    def postponed_annotation(self, node: ast.expr, scope: Scope) -> Any:
        """As `annotation`, in a place where a type may refer to itself."""

    def as_type(self, value: Any, node: ast.expr, scope: Scope) -> Any:
        """A value as a type, with any text in it read as an annotation."""

    def gap(self, reason: str, node: ast.AST, scope: Scope, name: str = "unread") -> Unknown:
        """Report what could not be read, and give the `Unknown` that stands for it."""


def shown(node: ast.expr) -> str:
    """An expression as a message quotes it."""
    return clip(" ".join(ast.unparse(node).split()), MAX_SHOWN_CHARACTERS)
