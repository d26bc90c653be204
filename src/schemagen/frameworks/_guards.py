"""Find what a framework would do around a tool's function. Whatever is not known to be harmless counts as a guard."""

import dataclasses
import inspect
from collections.abc import Sized
from typing import Any

from schemagen.frameworks._base import Framework, is_in
from schemagen.frameworks._objects import attributes_of, own_method


def guards_on(tool: Any, framework: Framework) -> list[str]:
    """The fields of a live tool that are not at their defaults, the steps that are overridden, and other guards."""
    record = framework.record_of(tool)
    names, harmless = framework.field_classes.split(), framework.harmless_fields.split()
    classes = [cls for cls in type(record).__mro__ if cls.__name__ in names and is_in(cls, framework.packages)]
    defaults = {name: default for cls in reversed(classes) for name, default in _defaults_in(cls).items()}
    guards = []
    for name, default in defaults.items():
        value = getattr(record, name, getattr(record, f"_{name}", default))
        shown = name.lstrip("_")
        is_harmless = shown in harmless or (value is True and f"{shown}=True" in harmless)
        if not is_harmless and not _is_unset(value, default):
            guards.append(shown)
    others = [cls for cls in type(record).__mro__ if not any(cls in own.__mro__ for own in classes)]
    overridden = {name for holder in (record, *others) for name in attributes_of(holder)}
    steps = [f"its own {step}()" for step in framework.steps.split() if step in overridden]
    return guards + steps + framework.find_other_guards(tool)


def _defaults_in(cls: Any) -> dict[str, Any]:
    if hasattr(cls, "model_fields"):
        fields = cls.model_fields | cls.__private_attributes__
    elif dataclasses.is_dataclass(cls):
        fields = {field.name: field for field in dataclasses.fields(cls)}
    else:
        parameters = inspect.signature(cls).parameters.values()
        declared = {name: getattr(cls, name, None) for name in inspect.get_annotations(cls)}
        return declared | {parameter.name: parameter.default for parameter in parameters}
    return {
        name: field.default_factory() if callable(field.default_factory) else field.default
        for name, field in fields.items()
    }


def _is_unset(value: Any, default: Any) -> bool:
    is_empty = value is None or value is False or (isinstance(value, Sized) and len(value) == 0)
    return value == default or (is_empty and default is not True)


def those_present(guards: dict[str, Any]) -> list[str]:
    """The names of the guards whose value is true."""
    return [name for name, value in guards.items() if value]


def server_guards(server: Any, package: str, *, auth: Any, built_in: str) -> list[str]:
    """What the MCP servers have in common. `built_in` names the middleware that every server of the package has."""
    names = [getattr(item, "__name__", type(item).__name__) for item in getattr(server, "middleware", ())]
    guards = {
        "auth": auth is not None,
        **{f"own {step}()": own_method(server, step, [package]) for step in ("call_tool", "get_tool", "list_tools")},
        "extensions": getattr(server, "_extensions", None),  # They may intercept calls, and no public list has them.
    }
    middleware = [f"middleware {name}" for name in names if name not in built_in.split()]
    return [f"the server's {guard}" for guard in (*those_present(guards), *middleware)]
