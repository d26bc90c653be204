"""Findings as text, JSON, GitHub annotations and SARIF."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple, TextIO

from schemagen._util.paths import shown_path
from schemagen._util.text import printable
from schemagen.cli.terminal import inert_line
from schemagen.model import Finding
from schemagen.project.files import repository_of
from schemagen.project.storage import as_file_text

_STYLES = {"error": "bold red", "warning": "bold yellow", "note": "blue"}


class _Line(NamedTuple):
    """One line of the text format: `place: label: text`."""

    place: str
    label: str
    text: str


def write_findings(findings: Sequence[Finding], output_format: str, out: TextIO) -> None:
    """Write findings in one of the config's output formats."""
    if output_format == "json":
        path_of = cache(shown_path)
        out.write(as_file_text([finding.to_dict() | {"file": path_of(finding.file)} for finding in findings]))
    elif output_format == "sarif":
        from schemagen.cli.sarif import sarif_log

        out.write(as_file_text(sarif_log(findings, path_of=cache(_path_in_repository))))
    elif output_format == "github":
        path_of = cache(_path_in_repository)
        out.writelines(_annotation(finding, path_of(finding.file)) for finding in findings)
    elif findings and out.isatty():
        _write_in_colour(_text_lines(findings), out)
    else:
        out.write("".join(f"{line.place}: {line.label}: {line.text}\n" for line in _text_lines(findings)))


def _text_lines(findings: Sequence[Finding]) -> Iterator[_Line]:
    # Many findings share a file or a hint.
    file_text: Callable[[str], str] = cache(lambda file: inert_line(shown_path(file)))
    hint_text = cache(inert_line)
    for finding in findings:
        place = f"{file_text(finding.file)}:{finding.line}:{finding.column}"
        yield _Line(place, finding.severity, f"{inert_line(finding.message)}  [{finding.rule}]")
        yield _Line(place, "note", hint_text(finding.hint))


def _write_in_colour(lines: Iterator[_Line], out: TextIO) -> None:
    from rich.console import Console
    from rich.text import Text

    console = Console(file=out, soft_wrap=True, highlight=False)
    for line in lines:
        console.print(Text.assemble(f"{line.place}:", (f" {line.label}:", _STYLES[line.label]), f" {line.text}"))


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
