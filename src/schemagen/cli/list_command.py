"""`schemagen list`"""

import argparse
import sys
from collections.abc import Sequence
from typing import Any, TextIO

from schemagen.cli import loading
from schemagen.cli.formats import write_findings
from schemagen.extras import MissingExtraError
from schemagen.paths import shown_path
from schemagen.project.errors import UsageError
from schemagen.project.exports import as_file_text
from schemagen.project.inventory import ProjectSet
from schemagen.providers import Tokenizer, estimate, get_provider, tiktoken_counter, tool_costs
from schemagen.text import clip, count, printable

_PIPE_WIDTH = 10_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    loading.add_reading_arguments(parser, imports_by_default=False)
    loading.add_provider_argument(parser, "the format whose cost is shown (default: the config's first, else openai)")
    parser.add_argument(
        "--tokenizer", metavar="ENCODING", help="count tokens with this tiktoken encoding, such as o200k_base"
    )
    parser.add_argument("--output-format", dest="list_format", choices=("text", "json"), default="text")


def run(options: argparse.Namespace, out: TextIO) -> int:
    project = loading.open_project(options, importing=False)
    config = project.config
    provider = next(iter(config.providers), "openai")
    tokenizer = _tokenizer(config.tokenizer)
    found = loading.load_tools(project).narrowed(set_name=options.set)
    project.save_cache()
    warnings = project.loose_findings(found)
    write_findings([*warnings, *found.raised], "text", sys.stderr)
    found.require_some_tool()
    rows = {group.name: _rows(group, provider, tokenizer) for group in found.sets}
    if options.list_format == "json":
        distinct = {(row["name"], row["file"], row["line"]): row for own in rows.values() for row in own}
        out.write(as_file_text(list(distinct.values())))
    else:
        method = f"counted with {config.tokenizer}" if config.tokenizer else "estimated"
        for name, own in rows.items():
            _write_table(own, out)
            total = sum(row["tokens"] for row in own)
            print(
                printable(f'{count(len(own), "tool")} in the set "{name}": {total:,} tokens for {provider} ({method})'),
                file=out,
            )
    return 2 if found.unreadable or found.raised else 0


def _tokenizer(encoding: str | None) -> Tokenizer:
    try:
        return tiktoken_counter(encoding) if encoding else estimate
    except MissingExtraError:
        raise
    except (ValueError, OSError) as error:
        reason = clip(str(error).partition("\n")[0], 200)
        raise UsageError(
            f'tiktoken cannot load "{encoding}" ({reason}). It downloads an encoding at first use.'
        ) from None


def _rows(group: ProjectSet, provider: str, tokenizer: Tokenizer) -> list[dict[str, Any]]:
    specs = [tool.spec for tool in group.targets]
    return [
        {
            "name": spec.name,
            "file": shown_path(spec.places.file),
            "line": spec.places.definition.line,
            "parameters": [parameter.key for parameter in spec.parameters],
            "tokens": tokens,
            "unresolved": [parameter.key for parameter in spec.parameters if parameter.unresolved],
        }
        for spec, tokens in zip(specs, tool_costs(specs, get_provider(provider), tokenizer), strict=True)
    ]


def _write_table(rows: Sequence[dict[str, Any]], out: TextIO) -> None:
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    columns = (
        Column("Tool", no_wrap=True),
        Column("Place", overflow="fold"),
        Column("Tokens", justify="right"),
        "Parameters",
    )
    table = Table(*columns, box=None, pad_edge=False)
    for row in rows:
        parameters = ", ".join(key + " (unresolved)" * (key in row["unresolved"]) for key in row["parameters"])
        cells = (row["name"], f"{row['file']}:{row['line']}", f"{row['tokens']:,}", parameters)
        table.add_row(*(Text(printable(cell)) for cell in cells))
    console = Console(file=out, force_terminal=out.isatty(), width=None if out.isatty() else _PIPE_WIDTH)
    with console.capture() as captured:
        console.print(table)
    out.writelines(f"{line.rstrip()}\n" for line in captured.get().splitlines())
