"""agno."""

import inspect
from typing import Any

from schemagen.frameworks._base import Framework, Registrar, Toolkit, ToolObject
from schemagen.frameworks._delivery import DOCSTRING_PARSER
from schemagen.frameworks._objects import attributes_of, given_description


def _read_object(thing: Any) -> ToolObject | None:
    if thing.entrypoint is None:
        return None
    function = inspect.unwrap(thing.entrypoint, stop=inspect.ismethod)  # Its own wrappers are for a running agent.
    hints = attributes_of(getattr(thing, "annotations", None))
    return ToolObject(function, thing.name, given_description(thing.description, function), annotations=hints)


def _open_toolkit(thing: Any) -> list[Any]:
    only_async = [tool for name, tool in getattr(thing, "async_functions", {}).items() if name not in thing.functions]
    return [*thing.functions.values(), *only_async]


FRAMEWORK = Framework(
    "agno",
    packages=("agno",),
    ships_tools=True,
    functions={"tool": Registrar(), "Function.from_callable": Registrar()},
    list_keywords=("tools",),
    toolkit=Toolkit(bases=("Toolkit",), list_keywords=("tools", "async_tools"), register_method="register"),
    injected_names=(
        *("agent", "team", "run_context", "_agno_agent", "_agno_team", "_agno_run_context"),
        *("images", "videos", "audios", "files"),
    ),
    injected_types=("RunContext", "agent.Agent", "team.Team"),
    delivery=DOCSTRING_PARSER,
    reads_entries=True,
    drops_annotated_text=True,
    objects={"agno.Function": _read_object},
    field_classes="Function",
    harmless_fields="name description title annotations parameters strict instructions add_instructions entrypoint "
    "has_side_effects skip_entrypoint_processing show_result owning_toolkit source_toolkit cache_results cache_dir "
    "cache_ttl user_input_schema agent team run_context framework_params images videos audios files",
    toolkits={"agno.Toolkit": _open_toolkit},
)
