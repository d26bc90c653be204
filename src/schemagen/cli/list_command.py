"""`schemagen list`"""

import argparse
from collections.abc import Sequence
from typing import Any, NamedTuple, TextIO

from schemagen._util.paths import shown_path
from schemagen._util.text import count
from schemagen.cli import NOT_DONE, costs, loading
from schemagen.cli.catalogue import set_catalogue
from schemagen.cli.reporting import say_findings
from schemagen.cli.terminal import inert_line
from schemagen.model import ToolSpec
from schemagen.project.config import Config
from schemagen.project.inventory import ProjectSet
from schemagen.project.preview import DEFAULT_PROVIDER
from schemagen.project.storage import as_file_text
from schemagen.providers import Tokenizer, tool_costs

_PIPE_WIDTH = 10_000


class _Row(NamedTuple):
    spec: ToolSpec
    tokens: int


class _Listing(NamedTuple):
    """One set's tools, and what they cost in all."""

    name: str
    rows: list[_Row]
    cost: str


def add_arguments(parser: argparse.ArgumentParser) -> None:
    loading.add_reading_arguments(parser, imports_by_default=False)
    loading.add_provider_argument(parser, "the format whose cost is shown (default: the config's first, else openai)")
    costs.add_tokenizer_argument(parser)
    parser.add_argument("--output-format", dest="list_format", choices=("text", "json", "markdown"), default="text")


def run(options: argparse.Namespace, out: TextIO) -> int:
    project = loading.open_project(options, importing=False)
    tokenizer = costs.tokenizer_of(project.config)
    inventory = loading.load_tools(project).narrowed(set_name=options.set)
    project.save_cache()
    say_findings([*project.unread_tool_findings(inventory), *inventory.raised])
    inventory.require_some_tool()

    listings = [_listing(group, project.config, tokenizer) for group in inventory.sets]
    if options.list_format == "json":
        distinct = {row.spec.key: row for listing in listings for row in listing.rows}
        out.write(as_file_text([_as_json(row) for row in distinct.values()]))
    elif options.list_format == "markdown":
        out.write("\n".join(map(_as_markdown, listings)))
    else:
        for listing in listings:
            _write_table(listing.rows, out)
            total = f'{count(len(listing.rows), "tool")} in the set "{listing.name}": {listing.cost}'
            print(inert_line(total), file=out)
    if not inventory.is_whole:
        return NOT_DONE
    return 0


def _listing(group: ProjectSet, config: Config, tokenizer: Tokenizer) -> _Listing:
    provider = next(iter(config.providers), DEFAULT_PROVIDER)
    tokens = tool_costs(group.specs, provider, tokenizer)
    rows = list(map(_Row, group.specs, tokens))
    return _Listing(group.name, rows, cost=costs.cost_text(sum(tokens), provider, config))


def _as_json(row: _Row) -> dict[str, Any]:
    spec = row.spec
    return {
        "name": spec.name,
        "file": shown_path(spec.places.file),
        "line": spec.places.definition.line,
        "parameters": [parameter.key for parameter in spec.parameters],
        "tokens": row.tokens,
        "unresolved": [parameter.key for parameter in spec.parameters if parameter.unresolved],
    }


def _as_markdown(listing: _Listing) -> str:
    return set_catalogue(listing.name, [row.spec for row in listing.rows], cost=listing.cost)


def _write_table(rows: Sequence[_Row], out: TextIO) -> None:
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    table = Table(
        Column("Tool", no_wrap=True),
        Column("Place", overflow="fold"),
        Column("Tokens", justify="right"),
        Column("Parameters"),
        box=None,
        pad_edge=False,
    )
    for spec, tokens in rows:
        cells = [spec.name, spec.places.shown, f"{tokens:,}", _parameter_list(spec)]
        table.add_row(*(Text(inert_line(cell)) for cell in cells))
    console = Console(file=out, force_terminal=out.isatty())
    if not out.isatty():
        console.width = _PIPE_WIDTH
    with console.capture() as captured:
        console.print(table)
    out.writelines(f"{line.rstrip()}\n" for line in captured.get().splitlines())


def _parameter_list(spec: ToolSpec) -> str:
    names = []
    for parameter in spec.parameters:
        if parameter.unresolved:
            names.append(f"{parameter.key} (unresolved)")
        else:
            names.append(parameter.key)
    return ", ".join(names)
