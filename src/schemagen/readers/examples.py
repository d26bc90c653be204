"""Turn a written example into the arguments that a model would send."""

import ast
import enum
import inspect
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from schemagen._util.text import count, did_you_mean
from schemagen.annotations.values import is_json_scalar, to_json_data
from schemagen.docstrings.examples import WrittenExample
from schemagen.model import Parameter
from schemagen.readers.declaration import DeclaredParameter
from schemagen.syntax import dotted_name

_JSON_CONSTANTS = {"true": True, "false": False, "null": None}
_ENVELOPE_KEYS = ("arguments", "input", "parameters", "args")
_POSITIONAL_KINDS = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)
_MAX_MAGNITUDE = 1e300


class NotLiteralError(Exception):
    """The example holds something that only running it could tell, so it stays prose."""


class WrongCallError(Exception):
    """The example could not be a call of the tool."""


class ExampleArguments(NamedTuple):
    arguments: dict[str, Any]
    is_verbatim: bool
    """Whether the author's text shows them just as the model must send them."""


class ExampleReader:
    """Evaluates the literals, enum members and constructors in one tool's examples, without running anything."""

    def __init__(
        self,
        declared: Sequence[DeclaredParameter],
        parameters: Sequence[Parameter],
        classes: Mapping[type, Mapping[str, str]],
    ) -> None:
        self._declared = declared
        self._hidden = {parameter.name for parameter in declared if parameter.injected or parameter.bound}
        self._keys = {name: each.keys[0] for each in parameters for name in (each.name, *each.keys)}
        self._field_keys = classes
        self._classes = {cls.__name__.partition("[")[0]: cls for cls in classes}
        self._is_verbatim = True
        self.literals: list[dict[str, Any]] = []
        """Each argument that could be read, under its key, also where the rest of its example could not."""

    def read(self, example: WrittenExample) -> ExampleArguments:
        """Read an example's arguments. Raises `NotLiteralError` or `WrongCallError`."""
        self._is_verbatim = True
        if isinstance(example.value, dict):
            written = list(self._unwrapped(example.value).items())
            self.literals.append(example.value)
        else:
            written = self._arguments_of(example.value)

        arguments = {}
        for name, value in written:
            key = self._keys.get(name, name)
            if key in arguments:
                raise WrongCallError(f"{key}: given twice.")
            if key != name or name in self._hidden:
                self._is_verbatim = False
            if name not in self._hidden:
                arguments[key] = value
        return ExampleArguments(arguments, self._is_verbatim)

    def _unwrapped(self, value: dict[str, Any]) -> dict[str, Any]:
        """The arguments inside a whole call. Any other object is the arguments itself."""
        if not is_whole_call(value):
            return value
        for key in _ENVELOPE_KEYS:
            inner = value.get(key)
            if isinstance(inner, dict) and key not in self._keys:
                return inner
        return value

    def _arguments_of(self, call: ast.Call) -> list[tuple[str, Any]]:
        names = self._positional_names(call.args) if call.args else []
        for keyword in call.keywords:
            if keyword.arg is None:
                raise NotLiteralError
            names.append(keyword.arg)
        nodes = [*call.args, *(keyword.value for keyword in call.keywords)]
        arguments = []
        for name, node in zip(names, nodes, strict=True):
            try:
                arguments.append((name, self._value(node)))
            except NotLiteralError:
                if name in self._hidden:  # What an example passes for it may be anything, and is dropped.
                    arguments.append((name, None))
        self.literals.append({self._keys.get(name, name): value for name, value in arguments})
        if len(arguments) < len(names):
            raise NotLiteralError
        return arguments

    def _positional_names(self, nodes: Sequence[ast.expr]) -> list[str]:
        """The parameter that each positional argument fills. An example may pass injected ones or leave them out."""
        unfilled = [parameter for parameter in self._declared if parameter.kind in _POSITIONAL_KINDS]
        visible = [parameter for parameter in unfilled if not parameter.injected]
        names = []
        for node in nodes:
            if isinstance(node, ast.Starred):
                raise NotLiteralError
            if len(nodes) <= len(visible) and not self._looks_injected(node, is_last=node is nodes[-1]):
                while unfilled and unfilled[0].injected:
                    del unfilled[0]
            if not unfilled:
                self._require_literal_surplus(node)
                passed = count(len(nodes), "positional argument")
                raise WrongCallError(f"it passes {passed}; the tool takes {len(visible)}.")
            names.append(unfilled.pop(0).name)
        return names

    def _looks_injected(self, node: ast.expr, *, is_last: bool) -> bool:
        """Whether an argument reads like `ctx`, `self.db` or `Database()`, which no model could send."""
        match node:
            case ast.Name(id=name):
                return name in self._hidden or (name not in self._keys and not is_last)
            case ast.Attribute():
                return dotted_name(node)[:1].islower()
            case ast.Call(keywords=[]):
                return True
        return False

    def _require_literal_surplus(self, node: ast.expr) -> None:
        """Raise `NotLiteralError` for an argument too many that is no literal, or that `*args` would take."""
        if any(parameter.kind is inspect.Parameter.VAR_POSITIONAL for parameter in self._declared):
            raise NotLiteralError
        self._value(node)

    def _value(self, node: ast.expr | None) -> Any:
        match node:
            case ast.Constant(value=value):
                return _constant(value)
            case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int() | float() as number)):
                return _constant(-number)
            case ast.UnaryOp(op=ast.UAdd(), operand=ast.Constant(value=int() | float() as number)):
                return _constant(number)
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

    def _class(self, node: ast.expr) -> type:
        name = dotted_name(node).rpartition(".")[2]
        if name not in self._classes:
            raise NotLiteralError
        self._is_verbatim = False
        return self._classes[name]

    def _member(self, owner: ast.expr, name: str) -> Any:
        cls = self._class(owner)
        if not issubclass(cls, enum.Enum):
            raise NotLiteralError
        if name not in cls.__members__:
            raise WrongCallError(f"{cls.__name__} has no member {name}.{did_you_mean(name, cls.__members__)}")
        return to_json_data(cls[name])

    def _constructed(self, constructor: ast.expr, keywords: Sequence[ast.keyword]) -> dict[str, Any]:
        cls = self._class(constructor)
        keys = self._field_keys[cls]
        if issubclass(cls, enum.Enum) or any(keyword.arg is None for keyword in keywords):
            raise NotLiteralError
        return {keys.get(str(keyword.arg), str(keyword.arg)): self._value(keyword.value) for keyword in keywords}


def is_whole_call(value: dict[str, Any]) -> bool:
    """Whether an example's object looks like `{"name": ..., "arguments": {...}}`."""
    is_named = "name" in value or "tool" in value
    return len(value) == 2 and is_named and any(key in value for key in _ENVELOPE_KEYS)


def _constant(value: Any) -> Any:
    if isinstance(value, bytes) and value.isascii():
        return value.decode()
    if not is_json_scalar(value) or (isinstance(value, int | float) and abs(value) >= _MAX_MAGNITUDE):
        raise NotLiteralError
    return value
