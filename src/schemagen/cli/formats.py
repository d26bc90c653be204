"""Findings as text, JSON, GitHub annotations and SARIF."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TextIO
from urllib.parse import quote

from schemagen.lint import all_rules
from schemagen.model import Finding
from schemagen.paths import shown_path
from schemagen.project.exports import as_file_text
from schemagen.text import printable

_STYLES = {"error": "bold red", "warning": "bold yellow", "note": "blue"}


def write_findings(findings: Sequence[Finding], output_format: str, out: TextIO) -> None:
    shown = [replace(item, file=shown_path(item.file)) for item in findings]
    if output_format == "json":
        out.write(as_file_text([finding.to_dict() for finding in shown]))
    elif output_format == "sarif":
        out.write(as_file_text(_sarif(shown)))
    elif output_format == "github":
        out.writelines(map(_annotation, shown))
    elif out.isatty():
        _write_in_colour(shown, out)
    else:
        out.writelines(f"{finding}\n" for finding in shown)


def _write_in_colour(findings: Sequence[Finding], out: TextIO) -> None:
    from rich.console import Console
    from rich.text import Text

    console = Console(file=out, soft_wrap=True, highlight=False)
    for finding in findings:
        for line, label in zip(str(finding).split("\n"), (finding.severity, "note"), strict=True):
            place, mark, rest = line.partition(f" {label}:")
            console.print(Text.assemble(place, (mark, _STYLES[label]), rest))


def _annotation(finding: Finding) -> str:
    def escaped(text: str) -> str:
        return printable(text).replace("%", "%25")

    file = escaped(finding.file).replace(":", "%3A").replace(",", "%2C")
    place = f"file={file},line={finding.line},col={finding.column},title={finding.rule}"
    return f"::{finding.severity} {place}::{escaped(finding.message)}%0A{escaped(finding.hint)}\n"


def _sarif(findings: Sequence[Finding]) -> dict[str, Any]:
    names = sorted({finding.rule for finding in findings})
    rules = [
        {
            "id": name,
            "shortDescription": {"text": all_rules()[name].summary},
            "help": {"text": all_rules()[name].manual},
        }
        for name in names
    ]
    run = {
        "tool": {"driver": {"name": "schemagen", "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": [_sarif_result(finding) for finding in findings],
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def _sarif_result(finding: Finding) -> dict[str, Any]:
    path = Path(finding.file)
    uri = path.as_uri() if path.is_absolute() else quote(finding.file, errors="surrogateescape")
    location = {"artifactLocation": {"uri": uri}, "region": {"startLine": finding.line, "startColumn": finding.column}}
    # In SARIF's plain text, `[text](target)` is a link.
    text = f"{finding.message}. {finding.hint}".replace("](", "] (")
    return {
        "ruleId": finding.rule,
        "level": finding.severity,
        "message": {"text": text},
        "locations": [{"physicalLocation": location}],
    }
