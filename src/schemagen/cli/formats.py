"""Findings in each output format."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TextIO

from schemagen._util.paths import shown_path
from schemagen._util.text import printable
from schemagen.cli.text_format import write_text
from schemagen.model import Finding
from schemagen.project.files import repository_of
from schemagen.project.storage import as_file_text


def write_findings(findings: Sequence[Finding], output_format: str, out: TextIO, *, is_saved: bool = True) -> None:
    """Write findings in one of the config's output formats. `is_saved` says that the disk has the checked text."""
    if output_format == "json":
        path_of = cache(shown_path)
        out.write(as_file_text([finding.to_dict() | {"file": path_of(finding.file)} for finding in findings]))
    elif output_format == "sarif":
        from schemagen.cli.sarif import sarif_log

        out.write(as_file_text(sarif_log(findings, path_of=cache(_path_in_repository))))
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
