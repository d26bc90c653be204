"""`schemagen diff`"""

import argparse
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TextIO

from schemagen._util.markdown import code_span
from schemagen._util.text import printable, shown_path
from schemagen.cli import FAILED
from schemagen.cli.reporting import say
from schemagen.diff import Change, ChangeKind, Export, NotAnExportError, compare_exports, read_export
from schemagen.model import UsageError
from schemagen.project.storage import as_file_text, read_json
from schemagen.providers import tokens_of

_REMEDY = "Give a file that `schemagen export` wrote."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", type=Path, metavar="OLD", help="the earlier export")
    parser.add_argument("new", type=Path, metavar="NEW", help="the later export, for the same provider")
    parser.add_argument("--output-format", choices=("text", "json", "markdown"), default="text")


def run(options: argparse.Namespace, out: TextIO) -> int:
    old, old_tokens = _read(options.old)
    new, new_tokens = _read(options.new)
    try:
        changes = compare_exports(old, new)
    except NotAnExportError as error:
        files = f"{shown_path(options.old)} with {shown_path(options.new)}"
        raise UsageError(f"cannot compare {files}: {error}. Give two exports for one provider.") from None
    changes.sort(key=lambda change: list(ChangeKind).index(change.kind))
    cost = f"Estimated tokens: {old_tokens:,} -> {new_tokens:,} ({new_tokens - old_tokens:+,})."
    if options.output_format == "json":
        out.write(as_file_text([change._asdict() for change in changes]))
        say(cost)
    elif options.output_format == "markdown":
        print("### Tool definitions", "", f"{_totals(changes)} {cost}", *_table(changes), sep="\n", file=out)
    else:
        lines = [printable(change_line(change)) for change in changes]
        print(*lines, _totals(changes), cost, sep="\n", file=out)
    return FAILED if any(change.kind is ChangeKind.BREAKING for change in changes) else 0


def change_line(change: Change) -> str:
    subject = f"{change.tool}({change.path})" if change.path else change.tool
    return f"{change.kind}: {subject}: {change.message}"


def _read(path: Path) -> tuple[Export, int]:
    """An export, and its estimated tokens."""
    data = read_json(path, _REMEDY)
    try:
        return read_export(data), tokens_of(data)
    except (NotAnExportError, RecursionError) as error:
        raise UsageError(f"{shown_path(path)}: not a tool export: {error}. {_REMEDY}") from None


def _totals(changes: Sequence[Change]) -> str:
    counts = Counter(change.kind for change in changes)
    listed = ", ".join(f"{counts[kind]} {kind}" for kind in ChangeKind)
    return f"Changes: {listed}." if changes else "No changes."


def _table(changes: Sequence[Change]) -> list[str]:
    lines = ["", "| Kind | Tool | Path | Change |", "|---|---|---|---|"]
    for change in changes:
        cells = map(code_span, (change.tool, change.path, change.message))
        lines.append(f"| {change.kind} | {' | '.join(cells)} |")
    return lines if changes else []
