"""What `check` says after its findings: the next steps and the totals."""

import argparse
from collections import Counter
from collections.abc import Sequence
from typing import TextIO

from schemagen._util.text import count
from schemagen.cli.formats import write_findings
from schemagen.cli.terminal import inert_line
from schemagen.lint import all_rules
from schemagen.model import Finding
from schemagen.project.config import Config
from schemagen.project.inventory import Inventory
from schemagen.project.project import CheckResult
from schemagen.project.storage import as_file_text

MIN_FINDINGS_FOR_A_BASELINE = 20


def write_report(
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
        lines.append(_totals_line(result, inventory, has_server=options.server is not None))
        out.writelines(f"{inert_line(line)}\n" for line in lines)


def _next_steps(findings: Sequence[Finding], *, has_baseline: bool) -> list[str]:
    """What to do about many findings at once. For a single one, its own note is enough."""
    steps = []
    unwritten = [each for each in findings if all_rules()[each.rule].missing_part or each.rule == "filler-text"]
    if sum(finding.file.endswith(".py") for finding in unwritten) > 1:
        steps.append("To write what is missing, run `schemagen draft`; `schemagen skill` teaches it to a coding agent.")
    if len(findings) >= MIN_FINDINGS_FOR_A_BASELINE and not has_baseline:
        steps.append("To adopt gradually, accept these with --write-baseline: only new findings will fail.")
    return ["", *steps] if steps else []


def _totals_line(result: CheckResult, inventory: Inventory, *, has_server: bool) -> str:
    findings, accepted = result.findings, result.accepted
    checked = _what_was_checked(inventory, has_server=has_server)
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


def _what_was_checked(inventory: Inventory, *, has_server: bool) -> str:
    unreadable = {file.path for file in inventory.unreadable}
    # A server is among the files under its name, which is no absolute path.
    files = [file for file in inventory.files if file.is_absolute() and file not in unreadable]
    if not has_server:
        return count(len(files), "source file")
    if not files:
        return f"the server's {count(len(inventory.tools), 'tool')}"
    return f"{count(len(files), 'source file')} and the server"
