"""Run rules. Ignore comments, per-file settings and the baseline are filters over what this returns."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from schemagen._util.text import did_you_mean
from schemagen.lint.rule import Rule, RuleContext
from schemagen.lint.rules import all_rules, error_rules
from schemagen.model import Finding, Severity, UsageError

Severities = Mapping[str, Severity]
"""The severities that a team has given to some rules, in place of their own."""

# With one of these there is no definition to send, whatever a team calls it.
_ALWAYS_ERRORS = ("duplicate-name", "provider-limit", "invalid-schema")


def run_rules(rules: Iterable[Rule], context: RuleContext, severities: Severities | None = None) -> list[Finding]:
    """Every finding of these rules on one set of tools, in the order of the rules."""
    findings = []
    for rule in rules:
        for problem in rule.check(context):
            finding = problem.finding(rule.name, rule.severity)
            if rule.judges_set:
                finding = replace(finding, subject=f"{context.set_name or ''} {finding.subject}".strip())
            if severities and rule.name in severities and rule.name not in _ALWAYS_ERRORS:
                finding = replace(finding, severity=severities[rule.name])
            findings.append(finding)
    return findings


def blocking_rules(severities: Severities) -> list[Rule]:
    """The rules that may give an error, and so keep a set from being defined."""
    if not severities:
        return list(error_rules().values())
    rules = all_rules().items()
    return [rule for name, rule in rules if name in _ALWAYS_ERRORS or severities.get(name, rule.severity) == "error"]


def rule_named(written: str) -> Rule:
    name = written.lower().replace("_", "-")
    if name not in all_rules():
        suggestion = did_you_mean(name, all_rules())
        raise UsageError(f'there is no rule "{written}".{suggestion} Run `schemagen rule` for the list.')
    return all_rules()[name]


def parse_severities(table: Mapping[str, str]) -> dict[str, Severity]:
    """Check a table from rule names to "error" or "warning". Raises `ValueError`."""
    severities: dict[str, Severity] = {}
    for written, severity in table.items():
        name = rule_named(written).name
        if str(severity).lower() not in ("error", "warning"):
            raise ValueError(f'expected "error" or "warning" for {name}, got {severity!r:.60}')
        severities[name] = "error" if severity.lower() == "error" else "warning"
    return severities
