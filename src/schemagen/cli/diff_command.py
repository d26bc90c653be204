"""`schemagen diff`"""

import argparse
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TextIO

from schemagen.cli.reporting import say
from schemagen.diff import Change, Export, NotAnExportError, compare_exports, read_export
from schemagen.paths import shown_path
from schemagen.project.errors import UsageError
from schemagen.project.exports import as_file_text
from schemagen.project.storage import read_json
from schemagen.providers import tokens_of
from schemagen.text import printable

_KINDS = ("breaking", "compatible", "wording")
_REMEDY = "Give a file that `schemagen export` wrote."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", type=Path, metavar="OLD", help="the earlier export")
    parser.add_argument("new", type=Path, metavar="NEW", help="the later export, for the same provider")
    parser.add_argument("--output-format", choices=("text", "json", "markdown"), default="text")


def run(options: argparse.Namespace, out: TextIO) -> int:
    (old, old_cost), (new, new_cost) = _read(options.old), _read(options.new)
    try:
        changes = sorted(compare_exports(old, new), key=lambda change: _KINDS.index(change.kind))
    except NotAnExportError as error:
        files = f"{shown_path(options.old)} with {shown_path(options.new)}"
        raise UsageError(f"cannot compare {files}: {error}. Give two exports for one provider.") from None
    kinds: Counter[str] = Counter(change.kind for change in changes)
    totals = "Changes: " + ", ".join(f"{kinds[kind]} {kind}" for kind in _KINDS) + "." if changes else "No changes."
    cost = f"Estimated tokens: {old_cost:,} -> {new_cost:,} ({new_cost - old_cost:+,})."
    if options.output_format == "json":
        out.write(as_file_text([change._asdict() for change in changes]))
        say(cost)
    elif options.output_format == "markdown":
        print("### Tool definitions", "", f"{totals} {cost}", *_table(changes), sep="\n", file=out)
    else:
        print(*(printable(change_line(change)) for change in changes), totals, cost, sep="\n", file=out)
    return int(kinds["breaking"] > 0)


def change_line(change: Change) -> str:
    return f"{change.kind}: {change.tool}{f'({change.path})' if change.path else ''}: {change.message}"


def _read(path: Path) -> tuple[Export, int]:
    data: Any = read_json(path, _REMEDY)
    try:
        return read_export(data), tokens_of(data)
    except (NotAnExportError, RecursionError) as error:
        raise UsageError(f"{shown_path(path)}: not a tool export: {error}. {_REMEDY}") from None


def _table(changes: Sequence[Change]) -> list[str]:
    rows = [
        f"| {change.kind} | {_code(change.tool)} | {_code(change.path)} | {_code(change.message)} |"
        for change in changes
    ]
    return ["", "| Kind | Tool | Path | Change |", "|---|---|---|---|", *rows] if rows else []


def _code(text: str) -> str:
    """In a code span, nothing becomes a link, an image, HTML or a mention."""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    padding = " " * (len(fence) > 1)
    # A table takes one backslash off before a bar, and a backslash before that would undo it.
    escaped = re.sub(r"(\\*)\|", lambda match: match[1] + " " * bool(match[1]) + "\\|", printable(text))
    return f"{fence}{padding}{escaped}{padding}{fence}" if text else ""
