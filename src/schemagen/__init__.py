"""Tool definitions for every LLM provider, from typed and documented functions."""

from schemagen.decorator import Injected, tool

# Spelt out because importing `typing` would cost more than the rest of this module.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from schemagen.calls.call import Call
    from schemagen.calls.tool import Tool
    from schemagen.evaluation import evaluate
    from schemagen.model import DefinitionError, Finding
    from schemagen.project.project import check
    from schemagen.results.media import Media
    from schemagen.results.result import Result, ToolError
    from schemagen.toolset import Toolset

__all__ = [
    "Call",
    "DefinitionError",
    "Finding",
    "Injected",
    "Media",
    "Result",
    "Tool",
    "ToolError",
    "Toolset",
    "check",
    "evaluate",
    "tool",
]

_LOADED_ON_USE = {
    "Call": "calls.call",
    "DefinitionError": "model",
    "Finding": "model",
    "Media": "results.media",
    "Tool": "calls.tool",
    "Result": "results.result",
    "ToolError": "results.result",
    "Toolset": "toolset",
    "check": "project.project",
    "evaluate": "evaluation",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _LOADED_ON_USE:
            raise AttributeError(f"module 'schemagen' has no attribute {name!r}")
        from importlib import import_module

        globals()[name] = getattr(import_module(f"schemagen.{_LOADED_ON_USE[name]}"), name)
        return globals()[name]


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
