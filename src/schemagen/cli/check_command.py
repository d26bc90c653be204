"""`schemagen check`"""

import argparse
import difflib
import re
from collections import Counter
from collections.abc import Sequence
from typing import TextIO

from schemagen.cli import loading
from schemagen.cli.formats import write_findings
from schemagen.cli.reporting import say, say_unreadable
from schemagen.lint.fixes import Fixes, plan_fixes
from schemagen.model import Finding
from schemagen.paths import shown_path
from schemagen.project.config_values import OUTPUT_FORMATS
from schemagen.project.errors import UsageError
from schemagen.project.inventory import Inventory
from schemagen.project.project import Project
from schemagen.project.storage import replace_files
from schemagen.text import count, printable

_LONG_RUN = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    loading.add_reading_arguments(parser, imports_by_default=False)
    loading.add_provider_argument(parser, "also check this provider's limits (repeatable, or all)")
    parser.add_argument("--select", action="append", metavar="RULES", help="run only these rules")
    parser.add_argument("--ignore", action="append", metavar="RULES", help="do not run these rules")
    parser.add_argument("--strict", action=argparse.BooleanOptionalAction, help="fail on warnings too")
    parser.add_argument("--output-format", choices=OUTPUT_FORMATS)
    loading.add_baseline_argument(parser)
    parser.add_argument(
        "--write-baseline", action="store_true", help="accept today's findings, to fail only on new ones"
    )
    parser.add_argument("--fix", action="store_true", help="add the missing sections and entries as TODO placeholders")
    parser.add_argument("--diff", action="store_true", help="show what --fix would add, and change nothing")
    parser.add_argument("--tool", action="append", metavar="NAME", help="check or fix only this tool (repeatable)")


def run(options: argparse.Namespace, out: TextIO) -> int:
    project = loading.open_project(options, importing=False)
    config = project.config
    if options.write_baseline and (options.tool or options.set or options.fix or options.diff):
        raise UsageError("--write-baseline covers whole files, so it does not go with --tool, --set, --fix or --diff.")
    if options.fix or options.diff:
        fixes, found = _plan(options, project.from_source())
        if options.diff:
            return _show_diff(fixes, found, out)
        _apply(fixes)

    found = loading.load_tools(project, with_neighbours=True).narrowed(set_name=options.set, tool_names=options.tool)
    if not (found.unfollowed or found.unread_tools):
        _require_some_tool(found)
    if options.write_baseline:
        findings, accepted = project.write_baseline(found)
        say(f"Wrote {count(accepted, 'finding')} to {shown_path(config.baseline_file)}.")
    else:
        findings, accepted = project.check(found)
    project.save_cache()

    write_findings(findings, config.output_format, out)
    if config.output_format == "text":
        print(*_closing_lines(findings, accepted, found), sep="\n", file=out)
    _require_some_tool(found)
    if found.unreadable:
        return 2
    return int(any(config.strict or finding.severity == "error" for finding in findings))


def _require_some_tool(found: Inventory) -> None:
    if not found.has_other_tools:  # A commit hook may be given only files without tools.
        found.require_some_tool()


def _plan(options: argparse.Namespace, project: Project) -> tuple[Fixes, Inventory]:
    found = project.load()
    _require_some_tool(found)
    found = found.narrowed(set_name=options.set, tool_names=options.tool)
    # A function may be registered in these files and defined in another, which was not asked about.
    fixes = plan_fixes(project.all_findings(found), [tool.spec for tool in found.tools if tool.file in found.files])
    for tool, reason in fixes.skipped:
        place = f"{shown_path(tool.places.file)}:{tool.places.definition.line}"
        say(f'{place}: note: "{tool.name}" was left as it is: {reason}.')
    return fixes, found


def _apply(fixes: Fixes) -> None:
    replace_files({fix.path: fix.after.encode(fix.encoding) for fix in fixes.files})
    say(f"Added placeholders to {count(len(fixes.fixed), 'tool')} in {count(len(fixes.files), 'file')}.")
    if frameworks := fixes.foreign_frameworks:
        say(f"warning: {' and '.join(frameworks)} will send these TODO placeholders to the model. Fill them in.")


def _show_diff(fixes: Fixes, found: Inventory, out: TextIO) -> int:
    for fix in fixes.files:
        name = printable(shown_path(fix.path))
        before, after = (re.findall(r"[^\n]*\n|[^\n]+", text) for text in (fix.before, fix.after))
        for line in difflib.unified_diff(before, after, f"a/{name}", f"b/{name}"):
            line = line if line.endswith("\n") else line + "\n\\ No newline at end of file\n"
            out.write(re.sub(r"[^\t\r\n]+", lambda run: printable(run[0]), line) if out.isatty() else line)
    say_unreadable(found.unreadable)
    say(f"--fix would add placeholders to {count(len(fixes.fixed), 'tool')} in {count(len(fixes.files), 'file')}.")
    return 2 if found.unreadable else int(bool(fixes.files))


def _closing_lines(findings: Sequence[Finding], accepted: int, found: Inventory) -> list[str]:
    checked = count(len(found.files) - len(found.unreadable), "source file")
    remarks = f"; {accepted:,} in the baseline" * bool(accepted)
    remarks += f"; {count(len(found.unreadable), 'file')} could not be read" * bool(found.unreadable)
    if not findings:
        opening = "Found no issues in" if found.unreadable else "Success: no issues found in"
        return [f"{opening} {checked}" + (f" ({remarks[2:]})" if remarks else "")]
    severities = Counter(finding.severity for finding in findings)
    amounts = " and ".join(count(number, severity) for severity, number in sorted(severities.items()))
    closing = (
        f"Found {amounts} in {count(len({finding.file for finding in findings}), 'file')} (checked {checked}{remarks})"
    )
    if len(findings) < _LONG_RUN:
        return [closing]
    by_rule = [f"{number:>6,}  {rule}" for rule, number in Counter(finding.rule for finding in findings).most_common()]
    pointer = "To adopt gradually, accept these with --write-baseline: only new findings will fail."
    return ["", *by_rule, "", pointer, closing]
