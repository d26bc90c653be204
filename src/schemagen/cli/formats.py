"""Findings in each output format."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, TextIO
from urllib.parse import quote

from schemagen._util.text import clip, printable, shown_path
from schemagen.cli.text_format import write_text
from schemagen.lint import Rule, all_rules
from schemagen.model import Finding
from schemagen.project.files import repository_of
from schemagen.project.storage import as_file_text

MAX_DESCRIPTION_CHARACTERS = 1_024


def write_findings(findings: Sequence[Finding], output_format: str, out: TextIO, *, is_saved: bool) -> None:
    """Write findings in one of the config's output formats. `is_saved` says that the disk has the checked text."""
    if output_format == "json":
        path_of = cache(shown_path)
        out.write(as_file_text([finding.to_dict() | {"file": path_of(finding.file)} for finding in findings]))
    elif output_format == "sarif":
        out.write(as_file_text(_sarif_log(findings)))
    elif output_format == "github":
        path_of = cache(_path_in_repository)
        out.writelines(_annotation(finding, path_of(finding.file)) for finding in findings)
    else:
        write_text(findings, out, is_saved=is_saved)


def _path_in_repository(file: str) -> str:
    """A file's path from the top of its repository, which is how GitHub reads one, whatever the current folder."""
    path = Path(file)
    if not path.is_absolute():  # The name of a running server.
        return file
    for repository in (repository_of(Path.cwd()), repository_of(path.parent)):
        if repository and path.is_relative_to(repository):
            return path.relative_to(repository).as_posix()
    return shown_path(path)


def _annotation(finding: Finding, path: str) -> str:
    """A GitHub workflow command."""
    properties: dict[str, object] = {
        "file": _escaped(path).replace(":", "%3A").replace(",", "%2C"),
        "line": finding.line,
        "col": finding.column,
        "title": finding.rule,
        "endLine": finding.end_line,
    }
    if finding.end_line == finding.line:
        properties["endColumn"] = finding.end_column
    else:  # GitHub takes columns only within one line.
        del properties["col"]
    listed = ",".join(f"{name}={value}" for name, value in properties.items())
    return f"::{finding.severity} {listed}::{_escaped(finding.message)}%0A{_escaped(finding.hint)}\n"


def _escaped(text: str) -> str:
    return printable(text).replace("%", "%25")


def _sarif_log(findings: Sequence[Finding]) -> dict[str, Any]:
    """A SARIF 2.1.0 log, in the form that GitHub's code scanning asks for."""
    from importlib.metadata import version  # It is slow to import.

    path_of = cache(_path_in_repository)
    rules = [_sarif_rule(all_rules()[name]) for name in sorted({finding.rule for finding in findings})]
    occurrences: Counter[str] = Counter()
    results = []
    for finding in findings:
        path = path_of(finding.file)
        # This keeps an alert the same one when its lines move or its message is reworded.
        identity = hashlib.sha256(ascii([finding.rule, path, finding.tool, finding.subject]).encode()).hexdigest()[:16]
        occurrences[identity] += 1
        results.append(_sarif_result(finding, path, fingerprint=f"{identity}:{occurrences[identity]}"))
    run = {
        "tool": {"driver": {"name": "schemagen", "semanticVersion": version("schemagen-tools"), "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": results,
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def _sarif_rule(rule: Rule) -> dict[str, Any]:
    explanation = " ".join(rule.manual.partition("\nBad:\n")[0].split())
    return {
        "id": rule.name,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": clip(explanation, MAX_DESCRIPTION_CHARACTERS)},
        "help": {"text": rule.manual, "markdown": rule.markdown},
        "defaultConfiguration": {"level": rule.severity},
    }


def _sarif_result(finding: Finding, path: str, *, fingerprint: str) -> dict[str, Any]:
    region = {
        "startLine": finding.line,
        "startColumn": finding.column,
        "endLine": finding.end_line,
        "endColumn": finding.end_column,
    }
    # In a message, `{0}` is a placeholder and `[text](target)` is a link.
    text = f"{finding.message}. {finding.hint}".replace("{", "{{").replace("}", "}}").replace("](", "] (")
    uri = Path(path).as_uri() if Path(path).is_absolute() else quote(path, errors="surrogateescape")
    return {
        "ruleId": finding.rule,
        "level": finding.severity,
        "message": {"text": text},
        "locations": [{"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}],
        "partialFingerprints": {"primaryLocationLineHash": fingerprint},
    }
