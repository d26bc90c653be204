"""The two markers that users put in their own code. Importing this module loads nothing else."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping
    from types import FrameType
    from typing import Annotated, Any, TypeAlias, TypeVar, overload

    _Function = TypeVar("_Function", bound=Callable[..., Any])
    _T = TypeVar("_T")

OPTIONS_ATTRIBUTE = "__schemagen_options__"
LOCALS_ATTRIBUTE = "__schemagen_locals__"


class InjectedMarker:
    """The `Annotated` metadata behind `Injected[T]`."""


if TYPE_CHECKING:
    Injected: TypeAlias = Annotated[_T, InjectedMarker]
else:

    class Injected:
        """`Injected[T]` is a parameter that the program supplies and the model never sees. Type checkers see `T`."""

        def __class_getitem__(cls, item):
            from typing import Annotated

            return Annotated[item, InjectedMarker]


if TYPE_CHECKING:

    @overload
    def tool(function: _Function, /) -> _Function: ...

    @overload
    def tool(
        *,
        name: str | None = None,
        description: str | None = None,
        title: str | None = None,
        require: Iterable[str] | None = None,
        read_only: bool | None = None,
        destructive: bool | None = None,
        idempotent: bool | None = None,
        open_world: bool | None = None,
        extra: Mapping[str, Mapping[str, Any]] | None = None,
        strict: bool | None = None,
    ) -> Callable[[_Function], _Function]: ...


def tool(
    function: Any = None,
    /,
    *,
    name: str | None = None,
    description: str | None = None,
    title: str | None = None,
    require: Iterable[str] | None = None,
    read_only: bool | None = None,
    destructive: bool | None = None,
    idempotent: bool | None = None,
    open_world: bool | None = None,
    extra: Mapping[str, Mapping[str, Any]] | None = None,
    strict: bool | None = None,
) -> Any:
    """Mark a function or method as a tool, and return it unchanged. Put it nearest the `def`.

    Args:
        function: The function, when the decorator is used without parentheses.
        name: The name that the model sees, if it is not the function's.
        description: Text that stands in for the docstring.
        title: A name for people, shown by MCP clients.
        require: The docstring parts that this tool must have, in place of its set's.
        read_only: MCP hint: the tool changes nothing.
        destructive: MCP hint: the tool may delete or overwrite.
        idempotent: MCP hint: repeating a call has no further effect.
        open_world: MCP hint: the tool reaches outside a closed domain, such as the web.
        extra: Keys to add to the definition, by provider, such as `{"anthropic": {"cache_control": {...}}}`.
        strict: False sends this tool plain to a strict provider, among the strict ones.

    Raises:
        TypeError: The object is not a function, or an option has the wrong type.
    """
    texts = {"name": name, "description": description, "title": title}
    flags = {
        "read_only": read_only,
        "destructive": destructive,
        "idempotent": idempotent,
        "open_world": open_world,
        "strict": strict,
    }
    _require_type(texts, str)
    _require_type(flags, bool)
    if require is not None and not isinstance(require, str):
        require = tuple(require)
    options = {**texts, **flags, "require": require, "extra": _copy_of_extra(extra)}
    if function is not None:
        return _mark(function, options, sys._getframe(1))
    return lambda decorated: _mark(decorated, options, sys._getframe(1))


def _require_type(options: Mapping[str, object], kind: type) -> None:
    for option, value in options.items():
        if value is not None and not isinstance(value, kind):
            raise TypeError(f"@tool takes a {kind.__name__} for {option}, not {value!r}")


def _copy_of_extra(extra: object) -> dict[str, dict[str, Any]] | None:
    """Copy `extra` as JSON data, so that a later change to the author's dict does not change the tool."""
    if extra is None:
        return None
    import json
    from collections.abc import Mapping

    if not isinstance(extra, Mapping) or not all(isinstance(keys, Mapping) for keys in extra.values()):
        raise TypeError(f'@tool takes extra by provider, such as {{"mcp": {{"_meta": {{...}}}}}}, not {extra!r:.80}')
    try:
        return {provider: json.loads(json.dumps(dict(keys), allow_nan=False)) for provider, keys in extra.items()}
    except (TypeError, ValueError) as error:
        raise TypeError(f"@tool takes JSON data for extra: {error}") from None


def _mark(function: Any, options: dict[str, Any], caller: FrameType) -> Any:
    if type(function) is not type(_mark):
        _refuse_unmarkable(function)
    setattr(function, OPTIONS_ATTRIBUTE, options)
    if "<locals>" in getattr(function, "__qualname__", ""):
        setattr(function, LOCALS_ATTRIBUTE, _locals_named_by(function, caller))
    return function


def _refuse_unmarkable(thing: object) -> None:
    from functools import partial

    if isinstance(thing, str):
        raise TypeError(f"@tool takes its options by keyword: write @tool(name={thing!r})")
    if isinstance(thing, staticmethod | classmethod | property):
        raise TypeError(f"@tool cannot mark a {type(thing).__name__}: put @tool below it, nearest the def")
    if isinstance(thing, type):
        raise TypeError(f"@tool cannot mark the class {thing.__name__}: mark its methods and collect an instance")
    is_wrapper = callable(thing) and "__wrapped__" in getattr(thing, "__dict__", ()) and not hasattr(thing, "__self__")
    if not (is_wrapper or isinstance(thing, partial)):
        raise TypeError(
            f"@tool cannot mark a {type(thing).__name__} object: put @tool nearest the def, below other decorators, "
            "or pass the object to Toolset([...]) unmarked"
        )


def _enclosing_locals(function: Any, caller: FrameType) -> dict[str, Any]:
    visible: dict[str, Any] = {}
    frame: FrameType | None = caller
    # A method's caller is the class body, and the enclosing function is further out.
    while frame is not None and frame.f_locals is not frame.f_globals:
        if function.__qualname__.startswith(frame.f_code.co_qualname + "."):
            visible = {**frame.f_locals, **visible}
        frame = frame.f_back
    return visible


def _locals_named_by(function: Any, caller: FrameType) -> dict[str, Any]:
    """The enclosing locals that postponed annotations name: they are gone by the time the function is read."""
    import re

    visible = _enclosing_locals(function, caller)
    named: dict[str, Any] = {}
    pending = [function]
    while pending:
        try:
            annotations = getattr(pending.pop(), "__annotations__", {})
        except NameError:  # Python 3.14's deferred annotations keep their own closure.
            continue
        for word in re.findall(r"\w+", " ".join(map(str, annotations.values()))):
            if word in visible and word not in named:
                named[word] = visible[word]
                if isinstance(visible[word], type):
                    pending.append(visible[word])
    return named
