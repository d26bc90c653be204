"""Run rules. Ignore comments, per-file settings and the baseline are filters over what this returns."""

from collections.abc import Iterable
from dataclasses import replace

from schemagen.lint.rule import Rule, RuleContext
from schemagen.model import Finding


def run_rules(rules: Iterable[Rule], context: RuleContext) -> list[Finding]:
    """Every finding of these rules on one set of tools, in the order of the rules."""
    findings = []
    for rule in rules:
        for problem in rule.check(context):
            finding = problem.finding(rule.name, rule.severity)
            if rule.judges_set:
                finding = replace(finding, subject=f"{context.set_name or ''} {finding.subject}".strip())
            findings.append(finding)
    return findings
