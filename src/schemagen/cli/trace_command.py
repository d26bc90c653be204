"""`schemagen trace`"""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TextIO

from schemagen._util.text import clip, count, inert_line, shown_path, to_json
from schemagen.cli import loading
from schemagen.cli.reporting import say
from schemagen.model import UsageError
from schemagen.project.config import load_config
from schemagen.project.preview import DEFAULT_PROVIDER
from schemagen.project.project import Project
from schemagen.project.storage import as_file_text, replace_files
from schemagen.tracing.files import FORMATS, read_logs
from schemagen.tracing.findings import Analysis, ToolRow, TraceFinding
from schemagen.tracing.tally import Tally

MAX_SHOWN_TOOLS = 12
MAX_SHOWN_FINDINGS = 8
_COLUMNS = ("Calls", "Errors", "Invalid", "Result tokens", "Definition tokens")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("logs", nargs="+", type=Path, metavar="LOG", help="a file of conversations, or a folder")
    parser.add_argument("--tools", action="append", metavar="TARGET", help="the tools (default: the project's)")
    parser.add_argument("--config", type=Path, metavar="FILE", help="the pyproject.toml to read [tool.schemagen] from")
    parser.add_argument("--output-format", choices=("text", "json"), default="text")
    parser.add_argument("--show-values", action="store_true", help="do not mask the values in error messages")
    parser.add_argument("--write-cases", type=Path, metavar="FILE", help="write repaired failures as cases for eval")


def run(options: argparse.Namespace, out: TextIO) -> int:
    if options.write_cases:
        _require_new(options.write_cases)
    config = replace(load_config({}, options.config, options.tools or []), importing=False, cache=False)
    inventory = loading.load_tools(Project(options.tools or [], config))
    if options.tools and not inventory.tools:
        inventory.require_some_tool()
        raise UsageError("no tool could be read. Mend that, or leave out --tools.")
    sets = {group.name: group.specs for group in inventory.sets}
    tally = Tally(sets, show_values=options.show_values, keep_repairs=bool(options.write_cases))
    if skipped := read_logs(options.logs, tally):
        say(f"note: skipped {count(skipped, 'record')}, cut off or with no conversation.")
    if not tally.tools:
        say(f"note: no call was found. {FORMATS}")

    provider = next(iter(config.providers), DEFAULT_PROVIDER)
    analysis = Analysis(tally, sets, provider=provider, show_values=options.show_values)
    rows, findings = analysis.rows(), analysis.findings()
    if options.output_format == "json":
        totals = {"conversations": tally.conversations.count, "calls": sum(row.calls for row in rows)}
        lists = {"tools": [row._asdict() for row in rows], "findings": [finding._asdict() for finding in findings]}
        out.write(as_file_text(totals | lists))
    else:
        out.writelines(f"{inert_line(line)}\n" for line in _lines(tally.conversations.count, rows, findings))
    if options.write_cases:
        from schemagen.tracing.cases import cases_of  # It loads all of `eval`.

        _write_cases(options.write_cases, list(cases_of(tally.repairs, analysis.own_names, analysis.todays)))
    return 0


def _lines(conversations: int, rows: Sequence[ToolRow], findings: Sequence[TraceFinding]) -> Iterator[str]:
    called = [row for row in rows if row.calls]
    if called:
        yield from _table(called[:MAX_SHOWN_TOOLS])
    if rest := called[MAX_SHOWN_TOOLS:]:
        yield f"And {count(len(rest), 'more tool')}, with {count(sum(row.calls for row in rest), 'call')}."
    if idle := [row.name for row in rows if not row.calls]:
        yield f"Not called in {count(conversations, 'conversation')}: {clip(', '.join(idle), 200)}"
    for finding in findings[:MAX_SHOWN_FINDINGS]:
        place = f"{finding.file}:{finding.line}: " if finding.file else ""
        subject = f"{finding.tool}({clip(finding.parameter, 60)})" if finding.parameter else finding.tool
        extent = f"{count(finding.count, 'call')} in {count(finding.conversations, 'conversation')}"
        yield ""
        yield f"{place}{finding.kind}: {subject}: {extent}, first at {finding.where[0]}"
        yield f"  {finding.message}"
    calls, errors = sum(row.calls for row in rows), sum(row.errors for row in rows)
    totals = [count(conversations, "conversation"), count(calls, "call"), count(errors, "error")]
    more = " See them all with --output-format json." if len(findings) > MAX_SHOWN_FINDINGS else ""
    yield ""
    yield f"{', '.join(totals)} and {count(len(findings), 'finding')}.{more}"


def _table(rows: Sequence[ToolRow]) -> Iterator[str]:
    cells: list[Sequence[str]] = [("Tool", *_COLUMNS)]
    for row in rows:
        numbers = row.calls, row.errors, row.invalid, row.result_tokens, row.definition_tokens
        cells.append((clip(row.name, 50), *("" if number is None else f"{number:,}" for number in numbers)))
    first, *widths = (max(map(len, column)) for column in zip(*cells, strict=True))
    for name, *others in cells:
        yield "  ".join([name.ljust(first), *map(str.rjust, others, widths)]).rstrip()


def _require_new(path: Path) -> None:
    if path.exists() or path.is_symlink():
        raise UsageError(f"{shown_path(path)} exists, and --write-cases never overwrites. Name a new file.")


def _write_cases(path: Path, cases: Sequence[Any]) -> None:
    if not cases:
        say("No failure was repaired by the model alone, so no case was written.")
        return
    _require_new(path)
    replace_files({path: "".join(f"{to_json(case)}\n" for case in cases).encode(errors="backslashreplace")})
    say(f"Wrote {count(len(cases), 'case')} to {shown_path(path)}. They hold real text, so a person must review them.")
