"""Tools that are given as JSON: by a file of definitions, or by a running MCP server."""

from pathlib import Path

from schemagen._util.extras import require_extra
from schemagen.model import Places, Span, ToolSpec, UsageError
from schemagen.project.storage import read_text
from schemagen.readers.declaration import Policy
from schemagen.readers.json_text import JsonError
from schemagen.readers.json_tools import read_json_text, read_listed_tools
from schemagen.readers.server import ServerAddress, ServerError
from schemagen.source.files import UnreadableFile, UnreadableFileError

DEFAULT_SERVER_TIMEOUT = 30.0


def specs_in_file(path: Path, policy: Policy, unsaved: bytes | None) -> list[ToolSpec]:
    """The tools of a JSON file, or of its unsaved content. Raises `UnreadableFileError` or `UsageError`."""
    text = read_text(path) if unsaved is None else unsaved.decode("utf-8-sig", errors="replace")
    try:
        return read_json_text(text, file=str(path), policy=policy)
    except JsonError as error:
        line, column = error.span.line, error.span.column
        raise UnreadableFileError(UnreadableFile(path, error.problem, error.remedy, line, column)) from None


def specs_of_server(address: ServerAddress, policy: Policy, timeout: float | None) -> tuple[str, list[ToolSpec]]:
    """A short name for a server, and the tools that it lists. Raises `UsageError`."""
    require_extra("mcp")
    from schemagen.readers.server.listing import list_server_tools

    try:
        listed = list_server_tools(address, timeout=timeout or DEFAULT_SERVER_TIMEOUT)
    except ServerError as error:
        problem, *details = error.args
        raise UsageError(f'the server "{address.label}" {problem}', *details) from None
    return address.label, read_listed_tools(listed, places=Places(address.label, Span.at(1)), policy=policy)
