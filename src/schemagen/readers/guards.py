"""What a framework's tool asks of whoever runs it outside that framework: its validators run, and the rest refuses."""

import contextlib
import gc
import inspect
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import Any

from schemagen.annotations.forms import is_model_class
from schemagen.decorator import InjectedMarker
from schemagen.frameworks import Framework, framework_at
from schemagen.frameworks._base import read_by_class
from schemagen.frameworks._objects import guards_on
from schemagen.readers.declaration import Invocation
from schemagen.readers.injection import is_injected_default
from schemagen.readers.wrappers import Unwrapped, framework_of_class, unwrap

# It is asked of every object that exists.
_framework_of: Callable[[Any], Framework | None] = lru_cache(maxsize=10_000)(framework_of_class)


class RunningProgram:
    """The frameworks' objects that exist now.

    A tool does not know the servers that hold it, nor a function the tools that wrap it. They may be anywhere, so the
    garbage collector is asked.
    """

    def __init__(self, packages: Iterable[str] = ()) -> None:
        """`packages` narrows it to their frameworks, since to read some others' tools is to make new ones."""
        self._wanted = [framework_at(package) for package in packages]

    def refusal(self, name: str, invocation: Invocation, layers: Sequence[Any]) -> str | None:
        """Why the function under these frameworks' objects must not run without them, or None if it may."""
        # A parameter that must be injected is left to the caller. One with a default would go unnoticed.
        dependencies = [
            f"the dependency of {parameter}"
            for parameter, markers in invocation.injected_markers.items()
            if not invocation.injected[parameter] and any(map(is_injected_default, markers))
        ]
        for layer in layers:
            found = unwrap(layer)
            framework = found.framework
            assert framework
            if found.callee is not layer and not _framework_of(type(layer)):
                return (
                    f"{name} wraps a tool of {framework.name} in a decorator or a partial, which calls would skip. "
                    "Wrap the function first, and make the tool of that"
                )
            guards = [*guards_on(layer, framework), *dependencies, *self._server_guards(framework, found.function)]
            if guards:
                return refusal_text(name, framework, guards)
        return None

    def tool_objects_of(self, function: Any) -> list[Any]:
        return self._tool_objects.get(id(unwrap(function).function), [])

    def _server_guards(self, framework: Framework, function: Any) -> Iterator[str]:
        for thing, owner in self._objects if framework.holders else ():
            guards = read_by_class(framework.holders, thing) if owner is framework else []
            if guards and _holds(thing, function):
                yield from guards

    @cached_property
    def _objects(self) -> list[tuple[Any, Framework]]:
        objects = gc.get_objects()
        owners = {kind: owner for kind in set(map(type, objects)) if (owner := _framework_of(kind))}
        owners = {kind: owner for kind, owner in owners.items() if owner in self._wanted or not self._wanted}
        return [(thing, owners[type(thing)]) for thing in objects if type(thing) in owners]

    @cached_property
    def _tool_objects(self) -> dict[int, list[Any]]:
        by_function: dict[int, list[Any]] = {}
        for thing, _ in self._objects:
            with contextlib.suppress(Exception):  # Most have nothing to do with us, and some are only half made.
                if (found := unwrap(thing)).tool_object:
                    by_function.setdefault(id(found.function), []).append(thing)
        return by_function


def refusal_text(name: str, framework: Framework, guards: list[str]) -> str:
    place = f"through schemagen.adapters.{framework.adapter}" if framework.adapter else "there"
    return (
        f"{name} has guards that only {framework.name} can apply: {', '.join(dict.fromkeys(guards))}. "
        f"Run it {place}, or, to do without them, put the plain function in a Toolset"
    )


def servers_beside(function: Any) -> tuple[str, ...]:
    """The variables of a function's module whose servers hold it."""
    function = unwrap(function).function
    variables = list(getattr(function, "__globals__", {}).items())
    return tuple(name for name, value in variables if _holds(value, function))


def tools_within(server: Any) -> Iterator[Unwrapped]:
    """The tools of a server, with those of its providers and of the servers that it mounts."""
    framework = _framework_of(type(server))
    pending, seen = [server] if framework else [], set()
    while pending:
        for part in gc.get_referents(pending.pop()):
            is_own = _framework_of(type(part)) is framework
            if id(part) not in seen and (is_own or type(part) in (dict, list, tuple)):
                if is_own and (found := unwrap(part)).tool_object:
                    yield found
                seen.add(id(part))
                pending.append(part)


def _holds(server: Any, function: Any) -> bool:
    return any(found.function is function for found in tools_within(server))


def own_converter(name: str, invocation: Invocation) -> Callable[[dict[str, Any]], dict[str, Any]] | None:
    """The tool's own way from JSON data to keyword arguments, with its validators. None if it has none."""
    given = unwrap(invocation.framework_layer).tool_object
    assert given
    model = given.schema if is_model_class(given.schema) else None
    if unseen := [field for field in invocation.injected if _is_validated(field, invocation, model)]:
        raise TypeError(
            f"{name} has a validator that would not see the injected {', '.join(unseen)}: check that in the function"
        )
    if model is None:
        is_hidden_from_it = any(InjectedMarker in markers for markers in invocation.injected_markers.values())
        return None if is_hidden_from_it else given.convert
    shown = [field for field in model.model_fields if field not in invocation.injected]
    if injected := [field for field in model.model_fields if field in invocation.injected]:
        from pydantic import create_model

        optional: dict[str, Any] = dict.fromkeys(injected, (Any, None))
        model = create_model(model.__name__, __base__=model, **optional)

    def convert(data: dict[str, Any]) -> dict[str, Any]:
        validated = model.model_validate_json(json.dumps(data))
        return {field: getattr(validated, field) for field in shown}

    return convert


def _is_validated(field: str, invocation: Invocation, model: Any) -> bool:
    """Whether a validator reads an injected parameter, as its own value, within the model or through `info.data`."""
    if model is None or field not in model.model_fields:
        return has_validator(invocation.injected_markers[field])
    decorators = model.__pydantic_decorators__
    return bool(decorators.model_validators or has_validator(model.model_fields[field].metadata)) or any(
        {field, "*"} & {*each.info.fields} or len(inspect.signature(each.func).parameters) > 1
        for each in decorators.field_validators.values()
    )


def has_validator(markers: Iterable[Any]) -> bool:
    """Whether the metadata of an annotation has an `AfterValidator` or the like."""
    return any(type(marker).__module__ == "pydantic.functional_validators" for marker in markers)
