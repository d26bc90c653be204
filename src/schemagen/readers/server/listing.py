"""Ask a server for its tools in each way that it may speak, and explain what goes wrong."""

import logging
import math
import re
import tempfile
from typing import Any, TextIO

import anyio

from schemagen._util.text import clip
from schemagen.readers.server import ServerAddress, ServerError
from schemagen.readers.server.protocol import METHOD_NOT_FOUND, RefusalError
from schemagen.readers.server.transports import over_http, over_stdio

MAX_LOG_LINES = 10
MAX_LINE_CHARACTERS = 300
# Any six characters in a row, or a shorter word. A value such as "1" is no secret, and would garble a status.
_TELLING_PIECE = re.compile(r"(?=(\S{6}|(?<!\S)\S{4,5}(?!\S)))")
# What servers of before 2026 answer to a request that comes without a handshake.
_CODES_OF_OLDER_SERVERS = (None, METHOD_NOT_FOUND, -32600, -32602, -32000, -32002)
_ALLOW_MORE_TIME = "Check that it is an MCP server, or allow more time with --server-timeout."
_CHECK_THE_URL = "Check the URL, and that the server is running."
_CHECK_THE_COMMAND = "Check that the command starts an MCP server on stdio."


def list_server_tools(address: ServerAddress, *, timeout: float) -> list[Any]:
    """Every tool that a server lists, as it wrote them. One that is started is also stopped. Raises `ServerError`."""
    logging.disable()  # The SDK logs tracebacks, with what the server sent.
    try:
        with tempfile.TemporaryFile("a+", encoding="utf-8", errors="replace") as log:
            return anyio.run(_Listing(address, log, timeout).run)
    except ServerError as error:
        raise ServerError(*(_shown(line, address) for line in error.args)) from None
    finally:
        logging.disable(logging.NOTSET)


def _shown(line: str, address: ServerAddress) -> str:
    """The line less each word that has a piece of a header's value, which may come back cut short or escaped."""
    pieces = _TELLING_PIECE.findall(" ".join(address.headers.values()))
    words = line[: 2 * MAX_LINE_CHARACTERS].split(" ")
    masked = ("***" if any(piece in word for piece in pieces) else word for word in words)
    return clip(" ".join(masked), MAX_LINE_CHARACTERS)


class _Listing:
    def __init__(self, address: ServerAddress, log: TextIO, timeout: float) -> None:
        self._address = address
        self._log = log
        self._timeout = timeout

    async def run(self) -> list[Any]:
        self._deadline = anyio.current_time() + self._timeout
        try:
            return await self._attempt()  # The handshake comes first, since some older servers crash without it.
        except RefusalError as refusal:
            if refusal.method != "initialize":
                raise
            first = refusal
        try:
            return await self._attempt(has_handshake=False)
        except RefusalError as second:
            if second.code not in _CODES_OF_OLDER_SERVERS or (first.code == METHOD_NOT_FOUND != second.code):
                raise
        except ServerError:
            if first.code == METHOD_NOT_FOUND:
                raise
        if not self._address.is_url or first.code is not None:
            raise first
        try:
            return await self._attempt(is_sse=True)
        except RefusalError as third:
            raise third if third.method else first from None

    async def _attempt(self, *, has_handshake: bool = True, is_sse: bool = False) -> list[Any]:
        """List the tools over a new connection. The first outcome counts, whatever closing it then raises."""
        outcomes: list[list[Any] | Exception] = []

        def fail(error: ServerError) -> None:
            outcomes.append(error)
            whole.cancel()

        if self._address.is_url:
            connection = over_http(self._address, fail, is_sse=is_sse)
        else:
            connection = over_stdio(self._address, self._log)
        # A process is stopped in its own time: version 1 would kill only the supervisor, if it were cancelled.
        with anyio.CancelScope(deadline=self._deadline if self._address.is_url else math.inf) as whole:
            try:
                async with connection as session:
                    with anyio.CancelScope(deadline=self._deadline):
                        try:
                            ask = session.list_after_handshake if has_handshake else session.list_without_handshake
                            outcomes.append(await ask())
                        except ServerError as error:
                            outcomes.append(error)
            except Exception as error:
                outcomes.append(error)
        outcome = outcomes[0] if outcomes else None
        if isinstance(outcome, list):
            return outcome
        raise self._explained(outcome)

    def _explained(self, error: BaseException | None) -> ServerError:
        while isinstance(error, ExceptionGroup):
            error = error.exceptions[-1]
        if isinstance(error, ServerError):
            return error
        self._log.seek(0)
        logged = [line.strip() for line in self._log if line.strip()]
        if error is None:
            unit = "second" if self._timeout == 1 else "seconds"
            problem = f"did not list its tools within {self._timeout:g} {unit}. {_ALLOW_MORE_TIME}"
        elif self._address.is_url:
            problem = f"could not be reached: {str(error) or 'the connection ended'}. {_CHECK_THE_URL}"
        else:  # The supervisor's line is the last.
            problem = f"{logged.pop() if logged else 'ended'}. {_CHECK_THE_COMMAND}"
        return ServerError(problem, *(f"the server logged: {line}" for line in logged[-MAX_LOG_LINES:]))
