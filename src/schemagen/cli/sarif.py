"""Findings as a SARIF 2.1.0 log, in the form that GitHub's code scanning asks for."""

import hashlib
from collections import Counter
from collections.abc import Callable, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote

from schemagen._util.text import clip
from schemagen.lint import Rule, all_rules
from schemagen.model import Finding

MAX_DESCRIPTION_CHARACTERS = 1_024


def sarif_log(findings: Sequence[Finding], *, path_of: Callable[[str], str]) -> dict[str, Any]:
    """The whole log. `path_of` gives the path under which a finding's file is to appear."""
    rules = [_rule(all_rules()[name]) for name in sorted({finding.rule for finding in findings})]
    occurrences: Counter[str] = Counter()
    results = []
    for finding in findings:
        path = path_of(finding.file)
        identity = _identity(finding, path)
        occurrences[identity] += 1
        results.append(_result(finding, path, fingerprint=f"{identity}:{occurrences[identity]}"))
    run = {
        "tool": {"driver": {"name": "schemagen", "semanticVersion": version("schemagen-tools"), "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": results,
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def _rule(rule: Rule) -> dict[str, Any]:
    explanation = " ".join(rule.manual.partition("\nBad:\n")[0].split())
    return {
        "id": rule.name,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": clip(explanation, MAX_DESCRIPTION_CHARACTERS)},
        "help": {"text": rule.manual, "markdown": rule.markdown},
        "defaultConfiguration": {"level": rule.severity},
    }


def _identity(finding: Finding, path: str) -> str:
    """What keeps an alert the same one when its lines move or its message is reworded."""
    return hashlib.sha256(ascii([finding.rule, path, finding.tool, finding.subject]).encode()).hexdigest()[:16]


def _result(finding: Finding, path: str, *, fingerprint: str) -> dict[str, Any]:
    region = {
        "startLine": finding.line,
        "startColumn": finding.column,
        "endLine": finding.end_line,
        "endColumn": finding.end_column,
    }
    return {
        "ruleId": finding.rule,
        "level": finding.severity,
        "message": {"text": _literal(f"{finding.message}. {finding.hint}")},
        "locations": [{"physicalLocation": {"artifactLocation": {"uri": _uri(path)}, "region": region}}],
        "partialFingerprints": {"primaryLocationLineHash": fingerprint},
    }


def _literal(text: str) -> str:
    """In a SARIF message, `{0}` is a placeholder and `[text](target)` is a link."""
    return text.replace("{", "{{").replace("}", "}}").replace("](", "] (")


def _uri(path: str) -> str:
    return Path(path).as_uri() if Path(path).is_absolute() else quote(path, errors="surrogateescape")
