"""`schemagen check`"""

import argparse
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TextIO

from schemagen._util.limits import MAX_FILE_BYTES
from schemagen._util.text import count, inert_line, shown_path
from schemagen.cli import FAILED, NOT_DONE, loading
from schemagen.cli.formats import write_findings
from schemagen.cli.reporting import say
from schemagen.lint import all_rules
from schemagen.lint.repeats import fold_repeats
from schemagen.model import Finding, UsageError
from schemagen.project.baseline import Baseline, CheckResult
from schemagen.project.config import Config
from schemagen.project.config_values import OUTPUT_FORMATS
from schemagen.project.inventory import Inventory
from schemagen.project.project import Project
from schemagen.project.storage import as_file_text

MIN_FINDINGS_FOR_A_BASELINE = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    loading.add_reading_arguments(parser, imports_by_default=False)
    loading.add_provider_argument(parser, "also check this provider's limits (repeatable, or all)")
    parser.add_argument("--select", action="append", metavar="RULES", help="run only these rules")
    parser.add_argument("--ignore", action="append", metavar="RULES", help="do not run these rules")
    parser.add_argument("--strict", action=argparse.BooleanOptionalAction, help="fail on warnings too")
    parser.add_argument("--output-format", choices=OUTPUT_FORMATS)
    parser.add_argument("--statistics", action="store_true", help="print only a count for each rule")
    loading.add_baseline_argument(parser)
    parser.add_argument("--no-baseline", action="store_true", help="also show the findings that the baseline accepts")
    parser.add_argument("--write-baseline", action="store_true", help="accept today's findings; only new ones fail")
    parser.add_argument("--fix", action="store_true", help="add the missing sections and entries as TODO placeholders")
    parser.add_argument("--diff", action="store_true", help="show what --fix would add, and change nothing")
    parser.add_argument("--tool", action="append", metavar="NAME", help="check or fix only this tool (repeatable)")
    parser.add_argument(
        "--stdin-filename", type=Path, metavar="PATH", help="check standard input, as if it were saved as this file"
    )


def run(options: argparse.Namespace, out: TextIO) -> int:
    _refuse_clashing_flags(options)
    project = _open_project(options)
    if options.statistics and project.config.output_format not in ("text", "json"):
        raise UsageError("--statistics is written as text or json. Choose one with --output-format.")
    if not (options.fix or options.diff):
        return _check(options, project, out)

    from schemagen.cli import fixing

    if options.diff:
        return fixing.show_fixes(options, project, out)
    fixing.make_fixes(options, project, out)
    return _check(options, project, sys.stderr if options.stdin_filename else out)


def _refuse_clashing_flags(options: argparse.Namespace) -> None:
    if options.write_baseline and (options.tool or options.set or options.fix or options.diff):
        raise UsageError("--write-baseline covers its targets, so it does not go with --tool, --set, --fix or --diff.")
    if options.no_baseline and (options.write_baseline or options.baseline):
        raise UsageError("--no-baseline does not go with --baseline or --write-baseline.")
    if options.server is not None and (options.fix or options.diff):
        raise UsageError("--fix and --diff edit source, so they do not go with --server. Name the server's files.")
    if options.stdin_filename is None:
        if "-" in options.targets:
            raise UsageError("to check standard input, say which file it stands for with --stdin-filename PATH.")
        return
    has_other_source = options.targets not in ([], ["-"]) or options.server is not None
    if has_other_source or options.write_baseline or getattr(options, "import"):
        raise UsageError(
            "--stdin-filename reads one file's text, so it does not go with a target, --server, --import "
            "or --write-baseline."
        )


def _open_project(options: argparse.Namespace) -> Project:
    if options.stdin_filename is None:
        return loading.open_project(options, importing=False)
    options.targets = [str(options.stdin_filename)]
    # Importing would run the saved file, not this text.
    project = loading.open_project(options, importing=False, **{"import": False})
    project.set_unsaved(options.stdin_filename, sys.stdin.buffer.read(MAX_FILE_BYTES + 1))
    return project


def _check(options: argparse.Namespace, project: Project, out: TextIO) -> int:
    config = project.config
    is_ordinary = not (options.set or options.tool or options.write_baseline or options.no_baseline)
    if is_ordinary and (result := project.unchanged_check()):
        _write_report(result, Inventory(project.selection.files), options, config, out)
        return _status(result, config)
    inventory = loading.load_tools(project, with_neighbours=True)
    inventory = inventory.narrowed(set_name=options.set, tool_names=options.tool)
    # What could not be read as a tool explains why there is none, so it is reported first.
    if not (inventory.unfollowed or inventory.unread_tools):
        loading.require_some_tool(options, inventory)
    if options.write_baseline:
        findings = project.all_findings(inventory)
        baseline = Baseline(config.baseline_file, must_exist=False)
        baseline.write(findings, project.selection, inventory, config.active_rules)
        result = baseline.split(findings)  # What is left are the placeholders, which a baseline never takes.
        say(f"Wrote {count(result.accepted, 'finding')} to {shown_path(baseline.path)}.")
    elif options.no_baseline:
        result = CheckResult(fold_repeats(project.all_findings(inventory)), accepted=0)
    else:
        result = project.check(inventory)
    project.save_cache()

    _say_rules_left_out(inventory, config)
    _write_report(result, inventory, options, config, out)
    loading.require_some_tool(options, inventory)
    return NOT_DONE if inventory.unreadable else _status(result, config)


def _status(result: CheckResult, config: Config) -> int:
    return FAILED if any(config.strict or finding.severity == "error" for finding in result.findings) else 0


def _is_python_file(file: str) -> bool:
    """False for the name of a running server, even if that is "python server.py"."""
    return file.endswith(".py") and Path(file).is_absolute()


def _say_rules_left_out(inventory: Inventory, config: Config) -> None:
    if all(tool.spec.origin.is_python for tool in inventory.tools if not _is_python_file(tool.key.file)):
        return
    if left_out := [name for name in config.active_rules if all_rules()[name].needs_python]:
        say(f"note: these rules need Python source, and were left out for tools given as JSON: {', '.join(left_out)}.")


def _write_report(
    result: CheckResult, inventory: Inventory, options: argparse.Namespace, config: Config, out: TextIO
) -> None:
    """Write the findings, or their counts by rule, and for a person the closing lines."""
    findings = result.findings
    lines = []
    counts = Counter(finding.rule for finding in findings).most_common()
    if not options.statistics:
        write_findings(findings, config.output_format, out, is_saved=options.stdin_filename is None)
        lines = _next_steps(findings, has_baseline=config.baseline_file.exists())
    elif config.output_format == "json":
        out.write(as_file_text([{"rule": rule, "count": number} for rule, number in counts]))
    else:
        lines = [f"{number:>6,}  {rule}" for rule, number in counts]
    if config.output_format == "text":
        lines.append(_totals_line(result, inventory))
        out.writelines(f"{inert_line(line)}\n" for line in lines)


def _next_steps(findings: Sequence[Finding], *, has_baseline: bool) -> list[str]:
    """What to do about many findings at once. For a single one, its own note is enough."""
    steps = []
    unwritten = [each for each in findings if all_rules()[each.rule].missing_part or each.rule == "filler-text"]
    if sum(_is_python_file(finding.file) for finding in unwritten) > 1:
        steps.append("To write what is missing, run `schemagen draft`; `schemagen skill` teaches it to a coding agent.")
    if len(findings) >= MIN_FINDINGS_FOR_A_BASELINE and not has_baseline:
        steps.append("To adopt gradually, accept these with --write-baseline: only new findings will fail.")
    return ["", *steps] if steps else []


def _totals_line(result: CheckResult, inventory: Inventory) -> str:
    findings, accepted = result
    checked = inventory.what_was_read
    remarks = []
    if accepted:
        remarks.append(f"{accepted:,} in the baseline")
    if inventory.unreadable:
        remarks.append(f"{count(len(inventory.unreadable), 'file')} could not be read")
    if findings:
        severities = Counter(finding.severity for finding in findings)
        amounts = " and ".join(count(number, severity) for severity, number in sorted(severities.items()))
        files = count(len({finding.file for finding in findings}), "file")
        return f"Found {amounts} in {files} ({'; '.join([f'checked {checked}', *remarks])})"
    verdict = "Found no issues" if inventory.unreadable else "Success: no issues found"
    return f"{verdict} in {checked} ({'; '.join(remarks)})" if remarks else f"{verdict} in {checked}"
