"""Messages on standard error."""

import sys
from collections.abc import Callable, Iterable

from schemagen.cli.formats import write_findings
from schemagen.extras import MissingExtraError
from schemagen.model import DefinitionError
from schemagen.project.errors import UsageError
from schemagen.readers.unreadable import UnreadableFile
from schemagen.text import count, printable


def say(*lines: str) -> None:
    print("\n".join(map(printable, lines)), file=sys.stderr)


def say_unreadable(errors: Iterable[UnreadableFile]) -> None:
    for error in errors:
        place = error.place
        say(f"{place}: error: {error.reason}", f"{place}: note: {error.hint}")


def explain_failures(command: Callable[[], int]) -> int:
    try:
        return command()
    except DefinitionError as error:
        write_findings(error.findings, "text", sys.stderr)
        say(f"Found {count(len(error.findings), 'error')}, so nothing was done.")
        return 1
    except (UsageError, MissingExtraError) as error:
        say(*(f"schemagen: error: {line}" for line in error.args))
        return 2
