"""Evaluate a schema that is written by hand, so that a part which cannot be read costs only itself."""

import ast
from typing import Any

from schemagen._util.text import name_words
from schemagen.annotations.pydantic_objects import is_model_class
from schemagen.frameworks import Framework, framework_at, has_ending
from schemagen.model import Unresolved
from schemagen.source.scoping.scopes import Assignment, External
from schemagen.source.tools.records import written_entries
from schemagen.source.tools.registrations import ScopedExpr
from schemagen.source.values.evaluator import Evaluator

MAX_DEPTH = 40
UNREAD = object()
"""Stands for a value of which nothing is known."""
_KEYWORDS = frozenset(
    """$defs additionalProperties allOf anyOf const default definitions description enum examples exclusiveMaximum
    exclusiveMinimum format items json maxItems maxLength maximum minItems minLength minimum nullable oneOf pattern
    properties required title type""".split()
)


class SchemaEvaluator:
    """Reads one tool's schema.

    Attributes:
        unresolved: What could not be read, and was left out.
    """

    def __init__(self, evaluator: Evaluator, framework: Framework) -> None:
        self._evaluator = evaluator
        self._framework = framework
        self._open: list[ast.expr] = []
        self._values: dict[ScopedExpr, Any] = {}
        self.unresolved: list[Unresolved] = []

    def read(self, written: ScopedExpr) -> Any:
        """An expression's value, or as much of it as is known, or `UNREAD`."""
        if written not in self._values:
            self._values[written] = self._read(written)
        return self._values[written]

    def _read(self, written: ScopedExpr) -> Any:
        value, gaps = self._evaluator.read(written.node, written.scope)
        if not gaps:
            return value
        symbol = self._evaluator.resolver.follow(written.node, written.scope)
        if self._is_type_name(symbol):
            assert isinstance(symbol, External)
            return symbol.dotted.rpartition(".")[2].lower()
        if isinstance(symbol, Assignment):
            if symbol.doubt:
                self.unresolved += gaps
            written = ScopedExpr(symbol.value, symbol.scope)
        if self._is_record(written) and written.node not in self._open and len(self._open) < MAX_DEPTH:
            self._open.append(written.node)
            record = self._read_record(written, gaps)
            self._open.pop()
            return record
        self.unresolved += gaps
        if is_model_class(value):
            return value  # Only some of the model's fields are unread.
        return UNREAD

    def _read_record(self, written: ScopedExpr, gaps: tuple[Unresolved, ...]) -> dict[str, Any]:
        entries = written_entries(written)
        node = written.node
        is_call = isinstance(node, ast.Call)
        if len(entries) < len(getattr(node, "keys", None) or getattr(node, "keywords", ())):
            self.unresolved += gaps  # Some keys are computed, or spread.
        record = {}
        for key, entry in entries.items():
            value = self.read(entry)
            if is_call:
                key = _camel_case(key)
            if value is not UNREAD:
                record[key] = value
            elif key not in _KEYWORDS:
                record[key] = {}  # It is a property, which is still there.
        return record

    def _is_record(self, written: ScopedExpr) -> bool:
        if not isinstance(written.node, ast.Call):
            return isinstance(written.node, ast.Dict)
        callee = self._evaluator.resolver.identify(written.node.func, written.scope)
        return isinstance(callee, External) and any(has_ending(callee.dotted, name) for name in self._framework.records)

    def _is_type_name(self, symbol: object) -> bool:
        """Whether a symbol is a member such as `Type.OBJECT`, of the framework whose records are being read."""
        if not isinstance(symbol, External) or not self._framework.records:
            return False
        return framework_at(symbol.dotted) is self._framework and symbol.dotted.split(".")[-2] == "Type"


def _camel_case(keyword: str) -> str:
    first, *rest = name_words(keyword)
    return first + "".join(word.title() for word in rest)
