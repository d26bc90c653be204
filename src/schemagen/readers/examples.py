"""Turn a written example into the arguments that a model would send."""

import ast
import enum
import math
from collections.abc import Mapping, Sequence
from inspect import Parameter as Kind
from typing import Any

from schemagen.annotations.values import to_json_data
from schemagen.docstrings.examples import WrittenExample
from schemagen.model import Parameter
from schemagen.readers.declaration import DeclaredParameter
from schemagen.syntax import dotted_name
from schemagen.text import count, did_you_mean

_JSON_CONSTANTS = {"true": True, "false": False, "null": None}


class NotLiteralError(Exception):
    """The example holds something that only running it could tell, so it stays prose."""


class WrongCallError(Exception):
    """The example could not be a call of the tool."""


class ExampleReader:
    def __init__(
        self,
        declared: Sequence[DeclaredParameter],
        parameters: Sequence[Parameter],
        classes: Mapping[type, Mapping[str, str]],
    ) -> None:
        self._declared = declared
        self._hidden = {parameter.name for parameter in declared if parameter.injected or parameter.bound}
        self._keys = {key: parameter.key for parameter in parameters for key in (parameter.name, *parameter.keys)}
        self._classes = {cls.__name__.partition("[")[0]: (cls, keys) for cls, keys in classes.items()}
        self._verbatim = True

    def read(self, example: WrittenExample) -> tuple[dict[str, Any], bool]:
        """The arguments, and whether the author's text shows them just as the model must send them."""
        self._verbatim = True
        if isinstance(example.value, dict):
            pairs = list(self._unwrapped(example.value).items())
        else:
            nodes = [
                *self._positional(example.value.args),
                *((item.arg, item.value) for item in example.value.keywords),
            ]
            if any(name is None for name, _ in nodes):
                raise NotLiteralError
            pairs = [(str(name), None if name in self._hidden else self._value(node)) for name, node in nodes]

        arguments = {}
        for name, value in pairs:
            key = self._keys.get(name, name)
            if key in arguments:
                raise WrongCallError(f"{key}: given twice.")
            if name not in self._hidden:
                arguments[key] = value
            self._verbatim &= key == name and name not in self._hidden
        return arguments, self._verbatim

    def _unwrapped(self, value: dict[str, Any]) -> dict[str, Any]:
        """The arguments inside a whole call such as `{"name": ..., "arguments": {...}}`."""
        for key in ("arguments", "input", "parameters", "args"):
            is_envelope = value.keys() <= {key, "name", "tool"} and len(value) == 2 and key not in self._keys
            if is_envelope and isinstance(inner := value.get(key), dict):
                return inner
        return value

    def _positional(self, nodes: Sequence[ast.expr]) -> list[tuple[str | None, ast.expr]]:
        open_ = [item for item in self._declared if item.kind in (Kind.POSITIONAL_ONLY, Kind.POSITIONAL_OR_KEYWORD)]
        visible = sum(not item.injected for item in open_)
        pairs: list[tuple[str | None, ast.expr]] = []
        for node in nodes:
            # An example may pass an injected argument, as in f(ctx, "x"), or leave it out.
            name = node.id if isinstance(node, ast.Name) else None
            is_context = name in self._hidden or (name and name not in self._keys and node is not nodes[-1])
            is_data = not is_context and len(nodes) <= visible
            while open_ and open_[0].injected and is_data and not _names_an_object(node):
                del open_[0]
            if isinstance(node, ast.Starred) or (
                not open_ and any(p.kind is Kind.VAR_POSITIONAL for p in self._declared)
            ):
                raise NotLiteralError
            if not open_:
                self._value(node)
                raise WrongCallError(f"it passes {count(len(nodes), 'positional argument')}; the tool takes {visible}.")
            pairs.append((open_.pop(0).name, node))
        return pairs

    def _value(self, node: ast.expr | None) -> Any:
        match node:
            case ast.Constant(value=value):
                return _constant(value)
            case ast.UnaryOp(op=ast.USub() | ast.UAdd(), operand=ast.Constant(value=int() | float() as number)):
                return _constant(-number if isinstance(node.op, ast.USub) else number)
            case ast.Name(id=name) if name in _JSON_CONSTANTS:
                return _JSON_CONSTANTS[name]
            case ast.List(elts=items) | ast.Tuple(elts=items) | ast.Set(elts=items):
                return [self._value(item) for item in items]
            case ast.Dict(keys=keys, values=values):
                return to_json_data({self._key(key): self._value(item) for key, item in zip(keys, values, strict=True)})
            case ast.Attribute(value=owner, attr=member):
                return self._member(owner, member)
            case ast.Call(func=constructor, args=[], keywords=keywords):
                return self._constructed(constructor, keywords)
        raise NotLiteralError

    def _key(self, node: ast.expr | None) -> Any:
        key = self._value(node)
        if isinstance(key, list | dict):
            raise NotLiteralError
        return key

    def _class(self, node: ast.expr) -> tuple[type, Mapping[str, str]]:
        name = dotted_name(node).rpartition(".")[2]
        if name not in self._classes:
            raise NotLiteralError
        self._verbatim = False
        return self._classes[name]

    def _member(self, owner: ast.expr, name: str) -> Any:
        cls, _ = self._class(owner)
        if not issubclass(cls, enum.Enum):
            raise NotLiteralError
        if name not in cls.__members__:
            raise WrongCallError(f"{cls.__name__} has no member {name}.{did_you_mean(name, cls.__members__)}")
        return to_json_data(cls[name])

    def _constructed(self, constructor: ast.expr, keywords: Sequence[ast.keyword]) -> dict[str, Any]:
        cls, keys = self._class(constructor)
        if issubclass(cls, enum.Enum) or any(keyword.arg is None for keyword in keywords):
            raise NotLiteralError
        return {keys.get(str(keyword.arg), str(keyword.arg)): self._value(keyword.value) for keyword in keywords}


def _names_an_object(node: ast.expr) -> bool:
    """Whether an argument reads like `self.db` or `Database()`, which no model could send."""
    return (isinstance(node, ast.Attribute) and dotted_name(node)[:1].islower()) or (
        isinstance(node, ast.Call) and not node.keywords
    )


def _constant(value: Any) -> Any:
    if isinstance(value, bytes) and value.isascii():
        return value.decode()
    if isinstance(value, str):
        is_json = value.isascii() or not any("\ud800" <= character <= "\udfff" for character in value)
    else:
        is_json = value is None or (isinstance(value, int | float) and abs(value) < 1e300 and math.isfinite(value))
    if not is_json:
        raise NotLiteralError
    return value
