"""Tools that are given as JSON: by a file of definitions, or by a running MCP server."""

from pathlib import Path

from schemagen.model import Places, Span, ToolSpec
from schemagen.project.errors import UsageError
from schemagen.project.storage import read_text
from schemagen.readers.declaration import Policy
from schemagen.readers.json_text import JsonError
from schemagen.readers.json_tools import read_json_text, read_json_value
from schemagen.readers.unreadable import UnreadableFile, UnreadableFileError


def specs_in_file(path: Path, policy: Policy, unsaved: bytes | None) -> list[ToolSpec]:
    """The tools of a JSON file, or of its unsaved content. Raises `UnreadableFileError` or `UsageError`."""
    text = read_text(path) if unsaved is None else unsaved.decode("utf-8-sig", errors="replace")
    try:
        return read_json_text(text, file=str(path), policy=policy)
    except JsonError as error:
        line, column = error.span.line, error.span.column
        raise UnreadableFileError(UnreadableFile(path, error.problem, error.remedy, line, column)) from None


def specs_of_server(command_or_url: str, policy: Policy, timeout: float | None) -> tuple[str, list[ToolSpec]]:
    """A short name for a server, and the tools that it lists. Raises `UsageError`."""
    from schemagen.readers.server import DEFAULT_TIMEOUT, ServerError, list_server_tools, server_label

    label = server_label(command_or_url)
    try:
        listed = list_server_tools(command_or_url, timeout=timeout or DEFAULT_TIMEOUT)
        return label, read_json_value(listed, places=Places(label, Span.at(1)), policy=policy)
    except ServerError as error:
        raise UsageError(*error.args) from None
    except JsonError as error:
        raise UsageError(f'the server "{label}" lists what cannot be read: {error.problem}. {error.remedy}') from None
