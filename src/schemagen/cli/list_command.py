"""`schemagen list`"""

import argparse
from collections.abc import Iterable, Sequence
from typing import Any, TextIO

from schemagen._util.markdown import code_block, code_span, plain_text
from schemagen._util.text import count, inert_line, shown_path, to_json
from schemagen.cli import NOT_DONE, loading
from schemagen.cli.reporting import say_findings
from schemagen.lint.parameter import ToolParameter, type_text
from schemagen.model import Parameter, ToolKey, ToolSpec
from schemagen.project.preview import DEFAULT_PROVIDER
from schemagen.project.storage import as_file_text
from schemagen.providers import render_plain, tool_costs
from schemagen.readers.declaration import HINTS

_PIPE_WIDTH = 10_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    loading.add_reading_arguments(parser, imports_by_default=False)
    loading.add_cost_arguments(parser)
    parser.add_argument("--output-format", dest="list_format", choices=("text", "json", "markdown"), default="text")


def run(options: argparse.Namespace, out: TextIO) -> int:
    project = loading.open_project(options, importing=False)
    tokenizer = loading.tokenizer_of(project.config)
    inventory = loading.load_tools(project).narrowed(set_name=options.set)
    project.save_cache()
    say_findings([*project.checker(inventory).unread_tool_findings(), *inventory.raised])
    inventory.require_some_tool()

    config = project.config
    provider = next(iter(config.providers), DEFAULT_PROVIDER)
    rows: dict[ToolKey, dict[str, Any]] = {}
    pages = []
    for group in inventory.sets:
        tokens = tool_costs(group.specs, provider, tokenizer)
        cost = loading.cost_text(sum(tokens), provider, config)
        if options.list_format == "json":
            rows |= {spec.key: _as_json(spec, each) for spec, each in zip(group.specs, tokens, strict=True)}
        elif options.list_format == "markdown":
            pages.append(_markdown_page(group.name, group.specs, cost=cost))
        else:
            _write_table(zip(group.specs, tokens, strict=True), out)
            print(inert_line(f'{count(len(tokens), "tool")} in the set "{group.name}": {cost}'), file=out)
    out.write(as_file_text(list(rows.values())) if options.list_format == "json" else "\n".join(pages))
    return 0 if inventory.is_whole else NOT_DONE


def _as_json(spec: ToolSpec, tokens: int) -> dict[str, Any]:
    return {
        "name": spec.name,
        "file": shown_path(spec.places.file),
        "line": spec.places.definition.line,
        "parameters": [parameter.key for parameter in spec.parameters],
        "tokens": tokens,
        "unresolved": [parameter.key for parameter in spec.parameters if parameter.unresolved],
    }


def _write_table(rows: Iterable[tuple[ToolSpec, int]], out: TextIO) -> None:
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    columns = Column("Tool", no_wrap=True), Column("Place", overflow="fold"), Column("Tokens", justify="right")
    table = Table(*columns, "Parameters", box=None, pad_edge=False)
    for spec, tokens in rows:
        names = [f"{each.key} (unresolved)" if each.unresolved else each.key for each in spec.parameters]
        cells = [spec.name, spec.places.shown, f"{tokens:,}", ", ".join(names)]
        table.add_row(*(Text(inert_line(cell)) for cell in cells))
    console = Console(file=out, force_terminal=out.isatty(), width=None if out.isatty() else _PIPE_WIDTH)
    with console.capture() as captured:
        console.print(table)
    out.writelines(f"{line.rstrip()}\n" for line in captured.get().splitlines())


def _markdown_page(name: str, specs: Sequence[ToolSpec], *, cost: str) -> str:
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
