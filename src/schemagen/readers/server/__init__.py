"""List the tools of a running MCP server, over stdio or streamable HTTP.

The MCP SDK's client is not used, because it refuses or drops the faulty definitions that a checker is there to see.
"""

import contextlib
import threading
from concurrent.futures import Future
from pathlib import PurePath
from typing import Any
from urllib.parse import urlsplit

from schemagen._util.signals import cleanup_before_termination
from schemagen.readers.server.http import HttpConnection
from schemagen.readers.server.protocol import Connection, ServerError, list_tools
from schemagen.readers.server.stdio import StdioConnection, split_command

__all__ = ["DEFAULT_TIMEOUT", "ServerError", "list_server_tools", "server_label"]

DEFAULT_TIMEOUT = 30.0


def list_server_tools(command_or_url: str, *, timeout: float = DEFAULT_TIMEOUT) -> list[dict[str, Any]]:
    """Return every tool that a server lists, as it wrote them. A server that is started here is also stopped.

    Args:
        command_or_url: A command line that starts a stdio server, or the URL of an HTTP one.
        timeout: The seconds that the server has to start and send all its pages.

    Raises:
        ServerError: The server could not be reached, failed, took too long, or did not speak MCP.
    """
    label = server_label(command_or_url)
    try:
        with cleanup_before_termination(), contextlib.closing(_connect(command_or_url, timeout)) as connection:
            return _list_in_time(connection, timeout)
    except ServerError as error:
        problem, *details = error.args
        raise ServerError(f'the server "{label}" {problem}', *details) from None


def server_label(command_or_url: str) -> str:
    """A short name for a server. It leaves out options, passwords and queries, which may hold secrets."""
    if _is_url(command_or_url):
        try:
            url = urlsplit(command_or_url.strip())
        except ValueError:
            return "URL"
        return f"{url.scheme}://{url.netloc.rpartition('@')[2]}"
    try:
        words = [word for word in split_command(command_or_url) if "=" not in word]
    except ValueError:
        return "command"
    if not words:
        return "command"
    program, *arguments = words
    if arguments[:1] in (["-m"], ["-y"], ["run"]):  # As in `python -m NAME`, `npx -y NAME` and `uv run NAME`.
        arguments = arguments[1:]
    if not arguments or arguments[0].startswith("-") or _is_url(arguments[0]):
        return PurePath(program).name
    return f"{PurePath(program).name} {PurePath(arguments[0]).name}"


def _is_url(command_or_url: str) -> bool:
    return command_or_url.lstrip().lower().startswith(("http://", "https://"))


def _connect(command_or_url: str, timeout: float) -> Connection:
    if _is_url(command_or_url):
        return HttpConnection(command_or_url.strip(), timeout=timeout)
    return StdioConnection(command_or_url)


def _list_in_time(connection: Connection, timeout: float) -> list[dict[str, Any]]:
    """Talk to the server in a thread, so that one limit covers every way in which it can stall."""
    listing: Future[list[dict[str, Any]]] = Future()

    def talk() -> None:
        try:
            listing.set_result(list_tools(connection))
        except Exception as error:
            listing.set_exception(error)

    threading.Thread(target=talk, daemon=True).start()
    try:
        return listing.result(min(timeout, threading.TIMEOUT_MAX))
    except TimeoutError:
        raise ServerError(
            f"did not list its tools within {_in_words(timeout)}. "
            "Check that it is an MCP server, or allow more time with --server-timeout.",
            *connection.last_log_lines(),
        ) from None


def _in_words(seconds: float) -> str:
    if seconds == 1:
        return "1 second"
    return f"{seconds:g} seconds"
