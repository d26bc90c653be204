"""Find what a framework would do around a tool's function. Whatever is not known to be harmless counts as a guard."""

import dataclasses
import inspect
from collections.abc import Sized
from typing import Any, NamedTuple

from schemagen.frameworks._objects import is_in, own_method


class ToolFields(NamedTuple):
    """Where a framework's tool objects keep their guards. Names are separated by spaces."""

    package: str
    classes: str
    """The classes whose fields count. Those that a subclass adds are its own business."""
    harmless: str
    """The fields that guard nothing, less any leading underscore. `name=True` is harmless at that value only."""
    steps: str = ""
    """The methods that a call passes on its way to the function, so that one who overrides them may guard it."""

    def guards_on(self, thing: Any) -> list[str]:
        """The fields that are not at their defaults, and the steps that are overridden."""
        classes = [cls for cls in type(thing).__mro__ if self._declares_fields(cls)]
        defaults = {name: default for cls in reversed(classes) for name, default in _defaults_in(cls).items()}
        harmless = self.harmless.split()
        guards = []
        for name, default in defaults.items():
            value = getattr(thing, name, getattr(thing, f"_{name}", default))
            shown = name.lstrip("_")
            is_harmless = shown in harmless or (value is True and f"{shown}=True" in harmless)
            if not is_harmless and not _is_unset(value, default):
                guards.append(shown)
        others = [cls for cls in type(thing).__mro__ if not any(cls in own.__mro__ for own in classes)]
        overridden = {name for holder in (thing, *others) for name in vars(holder)}
        return guards + [f"its own {step}()" for step in self.steps.split() if step in overridden]

    def _declares_fields(self, cls: type) -> bool:
        return cls.__name__ in self.classes.split() and is_in(cls, [self.package])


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
