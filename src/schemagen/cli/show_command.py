"""`schemagen show`"""

import argparse
from typing import Any, TextIO

from schemagen._util.text import inert_line, shown_path
from schemagen.cli import NOT_DONE, loading
from schemagen.project.config import Config
from schemagen.project.preview import Preview, preview_of, shown_provider
from schemagen.project.storage import as_file_text


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="the tool to show")
    loading.add_reading_arguments(parser, imports_by_default=False)
    loading.add_cost_arguments(parser, "the format to show")
    parser.add_argument("--output-format", dest="show_format", choices=("text", "json"), default="text")


def run(options: argparse.Namespace, out: TextIO) -> int:
    project = loading.open_project(options, importing=False)
    config = project.config
    tokenizer = loading.tokenizer_of(config)
    inventory = loading.load_tools(project)
    project.save_cache()
    inventory.require_some_tool()

    # Several sets may each have a tool of this name.
    specs = {tool.key: tool.spec for tool in inventory.narrowed(set_name=options.set, tool_names=[options.name]).tools}
    previews = []
    for spec in specs.values():
        providers = config.providers if options.provider else [shown_provider(spec, config)]
        previews += [preview_of(spec, provider, config, tokenizer) for provider in providers]

    if options.show_format == "json":
        out.write(as_file_text([_as_json(preview) for preview in previews]))
    else:
        out.write("\n".join(_as_text(preview, config) for preview in previews))
    return 0 if inventory.is_whole else NOT_DONE


def _as_json(preview: Preview) -> dict[str, Any]:
    spec = preview.spec
    return {
        "name": spec.name,
        "file": shown_path(spec.places.file),
        "line": spec.places.definition.line,
        "provider": preview.provider,
        "definition": preview.definition,
        "tokens": preview.tokens,
        "dropped": preview.dropped_lines,
        "notes": preview.notes,
    }


def _as_text(preview: Preview, config: Config) -> str:
    spec = preview.spec
    lines = [f"{spec.name} ({spec.places.shown}): {loading.cost_text(preview.tokens, preview.provider, config)}"]
    sections = {
        "Description:": preview.description.expandtabs().splitlines(),
        "Definition:": as_file_text(preview.definition).rstrip().split("\n"),
        f"{spec.origin.framework} makes its own definition, and drops these lines:": preview.dropped_lines,
        "Notes:": preview.notes,
    }
    for heading, body in sections.items():
        if body:
            lines += ["", heading, *(f"    {line}" for line in body)]
    return "".join(f"{inert_line(line).rstrip()}\n" for line in lines)
