"""Turn a written example into the arguments that a model would send."""

import ast
import contextlib
import enum
import inspect
from collections.abc import Collection, Mapping, Sequence
from itertools import chain, repeat
from typing import Any

from schemagen._util.text import count, did_you_mean
from schemagen.annotations.values import is_json_scalar, to_json_data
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


class ExampleReader:
    """Evaluates the literals, enum members and constructors in one tool's examples, without running anything."""

    def __init__(
        self,
        declared: Sequence[DeclaredParameter],
        parameters: Sequence[Parameter],
        classes: Mapping[type, Mapping[str, str]],
        hidden: Collection[str] = (),
    ) -> None:
        """`classes` have their fields' keys. `hidden` are further parameters that the model does not see."""
        self._declared = declared
        self._hidden = {parameter.name for parameter in declared if parameter.injected or parameter.bound}.union(hidden)
        self._keys = {name: each.keys[0] for each in parameters for name in (each.name, *each.keys)}
        self._classes = classes
        self._is_verbatim = True

    def read(self, written: ast.Call | dict[str, Any]) -> tuple[dict[str, Any], bool]:
        """An example's arguments, and whether it shows them just as the model must send them.

        Raises `NotLiteralError` or `WrongCallError`.
        """
        self._is_verbatim = True
        arguments = {}
        for name, value in self._unwrapped(written).items() if isinstance(written, dict) else self._values(written):
            key = self._keys.get(name, name)
            if key in arguments:
                raise WrongCallError(f"{key}: given twice.")
            if key != name or name in self._hidden:
                self._is_verbatim = False
            if name not in self._hidden:
                arguments[key] = value
        return arguments, self._is_verbatim

    def literals_of(self, written: ast.Call | dict[str, Any]) -> dict[str, Any]:
        """Each argument that can be read, under its key, also where the rest of its call cannot."""
        if isinstance(written, dict):
            return written
        literals = {}
        for name, node in self._named_arguments(written):
            with contextlib.suppress(NotLiteralError, WrongCallError):
                literals[self._keys.get(name, name)] = self._value(node)
        return literals

    def _unwrapped(self, value: dict[str, Any]) -> dict[str, Any]:
        """The arguments inside a whole call. Any other object is the arguments itself."""
        if not is_whole_call(value):
            return value
        for key in _ENVELOPE_KEYS:
            inner = value.get(key)
            if isinstance(inner, dict) and key not in self._keys:
                return inner
        return value

    def _values(self, call: ast.Call) -> list[tuple[str, Any]]:
        values = []
        for name, node in self._named_arguments(call):
            if isinstance(node, ast.Starred) or not name:
                raise self._unnamed_error(call, node)
            # What an example passes for a hidden parameter may be anything, and is dropped.
            values.append((name, None if name in self._hidden else self._value(node)))
        return values

    def _unnamed_error(self, call: ast.Call, node: ast.expr) -> Exception:
        """An argument without a name is wrong only if it is a literal too many, which no `*args` takes."""
        self._value(node)
        taken = self._positions()
        if len(call.args) <= taken or any(each.kind is inspect.Parameter.VAR_POSITIONAL for each in self._declared):
            return NotLiteralError()
        return WrongCallError(f"it passes {count(len(call.args), 'positional argument')}; the tool takes {taken}.")

    def _named_arguments(self, call: ast.Call) -> list[tuple[str, ast.expr]]:
        """Each argument with the parameter that it fills, or an empty name."""
        names = self._positional_names(call) if call.args else []
        positional = zip(chain(names, repeat("")), call.args, strict=False)
        return [*positional, *[(keyword.arg or "", keyword.value) for keyword in call.keywords]]

    def _positions(self) -> int:
        """How many arguments a model's call could pass by position."""
        return len([each for each in self._declared if each.kind in _POSITIONAL_KINDS and not each.injected])

    def _positional_names(self, call: ast.Call) -> list[str]:
        """The parameters that positional arguments fill, in order. An example may pass injected ones or omit them."""
        names: list[str] = []
        for parameter in self._declared:
            if len(names) == len(call.args) or parameter.kind not in _POSITIONAL_KINDS:
                break
            node = call.args[len(names)]
            may_be_omitted = parameter.injected and len(call.args) <= self._positions()
            if not may_be_omitted or self._looks_injected(node, is_last=node is call.args[-1]):
                names.append(parameter.name)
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

    def _value(self, node: ast.expr | None) -> Any:
        match node:
            case ast.Constant(value=value):
                return _constant(value)
            case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign, operand=ast.Constant(value=int() | float() as number)):
                return _constant(-number if isinstance(sign, ast.USub) else number)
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
        for cls in reversed(list(self._classes)):
            if cls.__name__.partition("[")[0] == name:
                self._is_verbatim = False
                return cls
        raise NotLiteralError

    def _member(self, owner: ast.expr, name: str) -> Any:
        cls = self._class(owner)
        if not issubclass(cls, enum.Enum):
            raise NotLiteralError
        if name not in cls.__members__:
            raise WrongCallError(f"{cls.__name__} has no member {name}.{did_you_mean(name, cls.__members__)}")
        return to_json_data(cls[name])

    def _constructed(self, constructor: ast.expr, keywords: Sequence[ast.keyword]) -> dict[str, Any]:
        cls = self._class(constructor)
        keys = self._classes[cls]
        if issubclass(cls, enum.Enum) or any(keyword.arg is None for keyword in keywords):
            raise NotLiteralError
        return {keys.get(str(keyword.arg), str(keyword.arg)): self._value(keyword.value) for keyword in keywords}


class SchemaExampleReader(ExampleReader):
    """Reads the examples of a tool that has a schema and no signature."""

    def __init__(self, parameters: Sequence[Parameter], required: Sequence[str]) -> None:
        super().__init__((), parameters, {})
        self._required = required

    def _named_arguments(self, call: ast.Call) -> list[tuple[str, ast.expr]]:
        match call:
            # Our own exports write a call like this where they had to change its arguments.
            case ast.Call(args=[ast.Dict(keys=keys, values=values)], keywords=[]):
                names = [str(key.value) for key in keys if isinstance(key, ast.Constant) and key.value in self._keys]
                if len(names) == len(keys):
                    return list(zip(names, values, strict=True))
        return super()._named_arguments(call)

    def _positions(self) -> int:
        return len(self._keys)

    def _positional_names(self, call: ast.Call) -> list[str]:
        """They are in the order of `required`. That of `properties` means nothing, since keys get sorted."""
        unnamed = self._keys.keys() - {keyword.arg for keyword in call.keywords}
        order = [name for name in self._required if name in unnamed]
        optional = unnamed.difference(order)
        return [*order, *optional] if len(optional) == 1 else order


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
