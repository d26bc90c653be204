"""The part of MCP that lists tools, over any connection."""

import itertools
import json
from collections.abc import Iterator
from typing import Any, Protocol

from schemagen._util.text import clip

MAX_RECEIVED_BYTES = 50_000_000
MAX_QUOTED_CHARACTERS = 200

_HANDSHAKE_VERSION = "2025-11-25"
_STATELESS_VERSION = "2026-07-28"
_CLIENT = {"name": "schemagen", "version": "1"}
_STATELESS_META = {
    "io.modelcontextprotocol/protocolVersion": _STATELESS_VERSION,
    "io.modelcontextprotocol/clientInfo": _CLIENT,
    "io.modelcontextprotocol/clientCapabilities": {},
}
_METHOD_NOT_FOUND = -32601

Message = dict[str, Any]


class ServerError(Exception):
    """A server's tools could not be listed. Each argument is one line."""

    def __str__(self) -> str:
        return "\n".join(self.args)


class RefusalError(ServerError):
    """The server answered a request with an error."""


class Connection(Protocol):
    """A way to exchange JSON-RPC messages with one server."""

    def send(self, message: Message, *, version: str | None) -> None:
        """Send a message under the protocol version in use, if there is one yet."""

    def receive(self) -> Iterator[bytes]:
        """Yield each message that comes while an answer is awaited. Raises when no more can come."""

    def last_log_lines(self) -> list[str]:
        """The end of what the server has logged, as lines for an error message."""

    def close(self) -> None:
        """Release all that the connection holds."""


class ByteBudget:
    """Counts what a server sends, so that an endless one cannot fill the memory."""

    def __init__(self) -> None:
        self.left = MAX_RECEIVED_BYTES

    def spend(self, data: bytes) -> bytes:
        self.left -= len(data)
        if self.left <= 0:
            raise ServerError(f"sent more than the limit of {MAX_RECEIVED_BYTES:,} bytes.")
        return data


def list_tools(connection: Connection) -> list[dict[str, Any]]:
    """Ask for every page of tools, with a handshake if the server takes one."""
    session = _Session(connection)
    try:
        session.shake_hands()
    except RefusalError as handshake_refusal:
        # Revisions from 2026 on have no handshake. It is tried first, since some older servers crash without it.
        session.version = _STATELESS_VERSION
        try:
            return _read_pages(session, {"_meta": _STATELESS_META})
        except ServerError:
            raise handshake_refusal from None
    return _read_pages(session, {})


def quoted(data: bytes) -> str:
    """The start of what a server sent, for an error message."""
    return clip(data[: MAX_QUOTED_CHARACTERS * 4].decode(errors="replace").strip(), MAX_QUOTED_CHARACTERS)


class _Session:
    def __init__(self, connection: Connection) -> None:
        self.version: str | None = None
        self._connection = connection
        self._request_ids = itertools.count(1)

    def shake_hands(self) -> None:
        offer = {"protocolVersion": _HANDSHAKE_VERSION, "capabilities": {}, "clientInfo": _CLIENT}
        self.version = str(self.request("initialize", offer).get("protocolVersion", _HANDSHAKE_VERSION))
        self._send({"method": "notifications/initialized"})

    def request(self, method: str, params: Message) -> Message:
        """Send a request and return its result. What the server asks meanwhile is answered."""
        request_id = next(self._request_ids)
        self._send({"id": request_id, "method": method, "params": params})
        for data in self._connection.receive():
            message = _parse_message(data)
            if "method" in message:
                self._answer(message)
            elif message.get("id") in (request_id, None):
                return _result_of(message, method)
        raise ServerError(f"sent no answer to {method}.")

    def _answer(self, message: Message) -> None:
        if "id" not in message:  # A notification.
            return
        if message["method"] == "ping":
            self._send({"id": message["id"], "result": {}})
        else:
            self._send({"id": message["id"], "error": {"code": _METHOD_NOT_FOUND, "message": "Method not found"}})

    def _send(self, message: Message) -> None:
        self._connection.send({"jsonrpc": "2.0", **message}, version=self.version)


def _parse_message(data: bytes) -> Message:
    try:
        message = json.loads(data)
    except (ValueError, RecursionError):
        message = None
    if isinstance(message, dict) and "jsonrpc" in message:
        return message
    raise ServerError(
        f"sent something that is not an MCP message: {quoted(data)}",
        "A server may send only JSON-RPC. On stdio, its logs and banners belong on standard error.",
    )


def _result_of(response: Message, method: str) -> Message:
    result = response.get("result")
    if isinstance(result, dict):
        return result
    error = response.get("error")
    if not isinstance(error, dict):
        raise ServerError(f"answered {method} with neither a result nor an error.")
    reason = clip(f"error {error.get('code')}: {error.get('message')}", MAX_QUOTED_CHARACTERS)
    raise RefusalError(f"answered {method} with {reason}")


def _read_pages(session: _Session, params: Message) -> list[dict[str, Any]]:
    tools: list[dict[str, Any]] = []
    seen_cursors: set[str] = set()
    page = session.request("tools/list", params)
    while True:
        listed = page.get("tools")
        if not isinstance(listed, list) or not all(isinstance(tool, dict) for tool in listed):
            raise ServerError('answered tools/list without a list of objects under "tools".')
        tools += listed
        cursor = page.get("nextCursor")
        if cursor in (None, ""):
            return tools
        if repr(cursor) in seen_cursors:
            raise ServerError("gave the same nextCursor twice, so its list of tools would never end.")
        seen_cursors.add(repr(cursor))
        page = session.request("tools/list", {**params, "cursor": cursor})
