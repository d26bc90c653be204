"""What `check` says after its findings: the totals, the counts by rule, and the next step."""

import enum
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from schemagen._util.paths import shown_path
from schemagen._util.text import count
from schemagen.lint import all_rules
from schemagen.model import Finding
from schemagen.project.inventory import Inventory

MIN_FINDINGS_FOR_SUMMARY = 20
MAX_QUOTED_CONTRADICTIONS = 3
CONTRADICTION_RULES = frozenset(
    {
        "wrong-default",
        "wrong-optional",
        "unstated-bound",
        "unknown-tool-reference",
        "unknown-param",
        "invalid-example",
        "injected-exposed",
        "unstable-return",
    }
)


class Kind(enum.Enum):
    """The groups of the summary with their headings, the most urgent first."""

    CONTRADICTION = "The text contradicts the code:"
    OTHER = "Other findings:"
    MISSING = "Missing sections and descriptions:"


class RuleCount(NamedTuple):
    """How many findings a rule gave."""

    rule: str
    kind: Kind
    findings: int


def counts_by_rule(findings: Sequence[Finding]) -> list[RuleCount]:
    """The rules that fired, group by group, and within a group the most frequent first."""
    tally = Counter(finding.rule for finding in findings)
    counts = [RuleCount(rule, _kind_of(rule), number) for rule, number in tally.most_common()]
    return sorted(counts, key=lambda each: list(Kind).index(each.kind))


def count_line(rule_count: RuleCount) -> str:
    return f"{rule_count.findings:>6,}  {rule_count.rule}"


def summary_lines(findings: Sequence[Finding]) -> list[str]:
    """A digest of a long run, for the last screen; nothing for a short one."""
    if len(findings) < MIN_FINDINGS_FOR_SUMMARY:
        return []
    counts = counts_by_rule(findings)
    lines = [""]
    for kind in Kind:
        own = [count_line(each) for each in counts if each.kind is kind]
        if own:
            lines += [kind.value, *own]
        if own and kind is Kind.CONTRADICTION:
            lines += _some_contradictions(findings)
    return [*lines, "", *_next_steps(findings, counts)]


def totals_line(findings: Sequence[Finding], inventory: Inventory, *, accepted: int, has_server: bool) -> str:
    """The last line of a run."""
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
    line = f"Success: no issues found in {checked}"
    if inventory.unreadable:
        line = f"Found no issues in {checked}"
    if remarks:
        line += f" ({'; '.join(remarks)})"
    return line


def _what_was_checked(inventory: Inventory, *, has_server: bool) -> str:
    unreadable = {file.path for file in inventory.unreadable}
    # A server is among the files under its name, which is no absolute path.
    files = [file for file in inventory.files if file.is_absolute() and file not in unreadable]
    if not has_server:
        return count(len(files), "source file")
    if not files:
        return f"the server's {count(len(inventory.tools), 'tool')}"
    return f"{count(len(files), 'source file')} and the server"


def _kind_of(rule: str) -> Kind:
    if rule in CONTRADICTION_RULES:
        return Kind.CONTRADICTION
    if all_rules()[rule].missing_part:
        return Kind.MISSING
    return Kind.OTHER


def _some_contradictions(findings: Sequence[Finding]) -> list[str]:
    """The first finding of each such rule, since the findings themselves have scrolled away."""
    first_by_rule: dict[str, Finding] = {}
    for finding in findings:
        if finding.rule in CONTRADICTION_RULES:
            first_by_rule.setdefault(finding.rule, finding)
    quoted = list(first_by_rule.values())[:MAX_QUOTED_CONTRADICTIONS]
    return [f"        for example, {shown_path(each.file)}:{each.line}: {each.message}" for each in quoted]


def _next_steps(findings: Sequence[Finding], counts: Sequence[RuleCount]) -> list[str]:
    steps = []
    if contradictions := [each.rule for each in counts if each.kind is Kind.CONTRADICTION]:
        steps.append(f"Start with what misleads a model: --select {','.join(contradictions)}")
    elif len(counts) > 1:
        steps.append(f"To see one rule at a time: --select {counts[0].rule}")
    missing_rules = {each.rule for each in counts if each.kind is Kind.MISSING}
    if any(each.rule in missing_rules and not each.placeholder and each.file.endswith(".py") for each in findings):
        steps.append("To add what is missing as TODO placeholders: --fix")
    steps.append("To adopt gradually, accept these with --write-baseline: only new findings will fail.")
    return steps
