"""List the tools of a running MCP server. Only `listing.py` and what it imports need the MCP SDK."""

import re
import shlex
import sys
from collections.abc import Sequence
from pathlib import PurePath
from typing import NamedTuple
from urllib.parse import urlsplit

_URL_STARTS = ("http://", "https://")
_HEADER = re.compile(r"(?P<name>[!#$%&'*+.^_`|~0-9A-Za-z-]+)[ \t]*:[ \t]*(?P<value>[!-~][ -~\t]*)")


class ServerError(Exception):
    """A server's tools could not be listed. Each argument is one line, and the first follows the server's name."""


class ServerAddress(NamedTuple):
    """Where a server is, and the headers that it alone may see."""

    command_or_url: str
    headers: dict[str, str]

    @property
    def is_url(self) -> bool:
        return self.command_or_url.lower().startswith(_URL_STARTS)

    @property
    def words(self) -> list[str]:
        """The command, split as a shell would split it. Nothing is expanded."""
        if sys.platform == "win32":  # There, a backslash is part of a path.
            return [word.strip('"') for word in shlex.split(self.command_or_url, posix=False)]
        return shlex.split(self.command_or_url)

    @property
    def label(self) -> str:
        """A short name. It leaves out options, paths and queries, which may hold secrets."""
        if self.is_url:
            url = urlsplit(self.command_or_url)
            return f"{url.scheme}://{url.netloc}"
        program, *arguments = [word for word in self.words if "=" not in word] or ["command"]
        if arguments[:1] in (["-m"], ["-y"], ["run"]):  # As in `python -m NAME`, `npx -y NAME` and `uv run NAME`.
            arguments = arguments[1:]
        if not arguments or arguments[0].lower().startswith(("-", *_URL_STARTS)):
            return PurePath(program).name
        return f"{PurePath(program).name} {PurePath(arguments[0]).name}"


def parse_address(command_or_url: str | None, header_lines: Sequence[str]) -> ServerAddress | None:
    """What `--server` and `--header` name. Raises `ValueError`, whose message repeats neither."""
    address = ServerAddress((command_or_url or "").strip(), dict(map(_parse_header, header_lines)))
    if address.headers and not address.is_url:
        raise ValueError("--header needs --server with a URL. A command gets its secrets from your environment.")
    if command_or_url is None:
        return None
    try:
        target = urlsplit(address.command_or_url).hostname if address.is_url else address.words[0]
    except (ValueError, IndexError):
        target = None
    if not target or re.match(r"[\w.-]+:\d+(?:/|$)", target):  # A host and its port are no program.
        raise ValueError("--server takes a URL that starts with http:// or https://, or a command whose quotes match.")
    if address.is_url and "@" in address.label:
        raise ValueError('--server takes no user name in its URL. Use --header "Authorization: ..." instead.')
    return address


def _parse_header(line: str) -> tuple[str, str]:
    header = _HEADER.fullmatch(line.strip())
    if header is None:
        raise ValueError(
            '--header takes "Name: value", in quotes, on one line and in ASCII. The value may not be empty.'
        )
    return header["name"], header["value"]
