"""Read a framework's live objects without importing it: what they say of a tool, and what guards they put around it."""

import dataclasses
import inspect
from collections.abc import Callable, Collection, Iterable, Sized
from typing import Any

from schemagen.frameworks._base import Framework, ToolObject, is_in
from schemagen.results.result import TOOL_ERROR, ToolError


def own_method(thing: Any, name: str, packages: Collection[str]) -> Any:
    """The method, if an object has it from its author and not from the framework."""
    is_own = any(name in vars(cls) and not is_in(cls, packages) for cls in type(thing).__mro__)
    return getattr(thing, name) if is_own else None


def given_description(description: Any, function: Any) -> str | None:
    """A tool object's description, unless it is only a cut-down copy of the function's docstring."""
    docstring_words = set((inspect.getdoc(function) or "").split())
    return description if isinstance(description, str) and not docstring_words.issuperset(description.split()) else None


def given_schema(schema: Any, packages: Collection[str]) -> Any:
    """A tool object's schema, unless it is a model that the framework made from the function's signature."""
    return None if isinstance(schema, type) and is_in(schema, [*packages, "pydantic"]) else schema


def attributes_of(record: Any) -> dict[str, Any]:
    """The entries of a dict, or the attributes of an object. None has none."""
    return record if isinstance(record, dict) else dict(getattr(record, "__dict__", {}))


def mcp_tool_object(record: Any, function: Any) -> ToolObject:
    """Read the tool object of an MCP server, or the options that its decorator left on a function."""
    options = attributes_of(record)
    annotations = attributes_of(options.get("annotations"))
    return ToolObject(
        function,
        name=options.get("name"),
        description=given_description(options.get("description"), function),
        hidden=tuple(options.get("exclude_args") or ()),
        annotations=annotations | {"title": options.get("title") or annotations.get("title")},
    )


def reported_error(blocks: Iterable[dict[str, Any]]) -> ToolError:
    """The failure that a tool reported in its framework's own form, which has blocks of content."""
    texts = [str(block.get("text", block)) for block in blocks]
    return ToolError(TOOL_ERROR, hint="\n".join(texts) or "The tool reported an error.")


def class_tool_object(thing: Any, packages: Collection[str]) -> ToolObject | None:
    """Read a tool whose author wrote `_run`, `_arun` or both. None if the framework wrote both."""
    run, arun = (own_method(thing, name, packages) for name in ("_run", "_arun"))
    if run is None and arun is None:
        return None
    return ToolObject(run or arun, name=thing.name, cls=type(thing), async_function=arun if run else None)


async def awaited(function: Callable[..., Any], /, *values: Any, **keywords: Any) -> Any:
    """Call a function that may be sync or async."""
    returned = function(*values, **keywords)
    return await returned if inspect.isawaitable(returned) else returned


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
