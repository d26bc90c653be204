"""Messages on standard error."""

import sys
from collections.abc import Callable, Iterable, Sequence

from schemagen._util.extras import MissingExtraError
from schemagen._util.text import count, inert_line
from schemagen.cli import FAILED, NOT_DONE
from schemagen.cli.text_format import write_text
from schemagen.model import DefinitionError, Finding, UsageError
from schemagen.source.files import UnreadableFile


def say(*lines: str) -> None:
    """Write lines to standard error. Whatever they quote stays text."""
    sys.stderr.writelines(f"{inert_line(line)}\n" for line in lines)


def say_findings(findings: Sequence[Finding]) -> None:
    write_text(findings, sys.stderr, is_saved=True)


def say_unreadable(files: Iterable[UnreadableFile]) -> None:
    for file in files:
        say(f"{file.place}: error: {file.reason}", f"{file.place}: note: {file.hint}")


def explain_failures(command: Callable[[], int]) -> int:
    """Run a command and return its exit status, turning the failures that we foresee into messages."""
    try:
        return command()
    except DefinitionError as error:
        say_findings(error.findings)
        say(f"Found {count(len(error.findings), 'error')}, so nothing was done.")
        return FAILED
    except (UsageError, MissingExtraError) as error:
        say(*(f"schemagen: error: {line}" for line in error.args))
        return NOT_DONE
