"""A set of tools as a Markdown page for people."""

from collections.abc import Sequence

from schemagen._util.markdown import code_block, code_span, plain_text
from schemagen._util.text import count, to_json
from schemagen.lint.parameter import ToolParameter, type_text
from schemagen.model import Parameter, ToolSpec
from schemagen.providers import render_plain
from schemagen.readers.mcp_annotations import HINTS


def set_catalogue(name: str, specs: Sequence[ToolSpec], *, cost: str) -> str:
    """A table of the set's tools, and then each one's description and parameters."""
    overview = ["| Tool | Summary |", "|---|---|"]
    overview += [f"| {code_span(spec.name)} | {plain_text(spec.summary())} |" for spec in specs]
    blocks = [f"# Tools of {code_span(name)}", f"{count(len(specs), 'tool')}: {plain_text(cost)}.", "\n".join(overview)]
    for spec in specs:
        blocks += _tool_blocks(spec)
    return "\n\n".join(blocks) + "\n"


def _tool_blocks(spec: ToolSpec) -> list[str]:
    blocks = [f"## {code_span(spec.name)}"]
    if hints := [hint.replace("_", "-") for hint in HINTS if getattr(spec.options, hint)]:
        blocks.append(f"Marked as {', '.join(hints)}.")
    if description := render_plain(spec).description:
        blocks.append(code_block(description))
    if spec.parameters:
        table = ["| Parameter | Type | Required | Default | Description |", "|---|---|---|---|---|"]
        table += [_parameter_row(spec, parameter) for parameter in spec.parameters]
        blocks.append("\n".join(table))
    return blocks


def _parameter_row(spec: ToolSpec, parameter: Parameter) -> str:
    schema = ToolParameter(spec, parameter).schema
    kind = "unresolved" if parameter.type_unread else code_span(type_text(schema))
    required = "yes" if parameter.required else "no"
    default = code_span(to_json(schema["default"])) if "default" in schema else ""
    description = plain_text(str(schema.get("description", "")))
    return f"| {code_span(parameter.key)} | {kind} | {required} | {default} | {description} |"
