"""The part of MCP that lists tools. The SDK's own session is not used, since it refuses or drops faulty definitions."""

import itertools
from collections.abc import MutableMapping
from typing import Any

from mcp.shared.message import SessionMessage
from mcp.types import JSONRPCMessage
from pydantic import TypeAdapter, ValidationError

from schemagen.readers.server import ServerError

METHOD_NOT_FOUND = -32601

_HANDSHAKE_VERSION = "2025-11-25"
_STATELESS_VERSION = "2026-07-28"
_VERSION_HEADER = "MCP-Protocol-Version"
_CLIENT = {"name": "schemagen", "version": "1"}
_STATELESS_META = {
    "io.modelcontextprotocol/protocolVersion": _STATELESS_VERSION,
    "io.modelcontextprotocol/clientInfo": _CLIENT,
    "io.modelcontextprotocol/clientCapabilities": {},
}
_MESSAGES: TypeAdapter[Any] = TypeAdapter(JSONRPCMessage)

Message = dict[str, Any]


class RefusalError(ServerError):
    """The server answered a request with an error. `code` is JSON-RPC's, and None where it gave only an HTTP status."""

    def __init__(self, *lines: str, method: str, code: object = None) -> None:
        super().__init__(*lines)
        self.method = method
        self.code = code


def refusal_of(method: str, error: Message) -> RefusalError:
    problem = f"answered {method} with error {error.get('code')}: {error.get('message')}"
    return RefusalError(problem, method=method, code=error.get("code"))


class Session:
    """Raw requests over the streams of one of the SDK's transports. `headers` go with each later HTTP request."""

    def __init__(self, streams: tuple[Any, ...], headers: MutableMapping[str, str]) -> None:
        self._incoming, self._outgoing, *_ = streams
        self._headers = headers
        self._request_ids = itertools.count(1)

    async def list_after_handshake(self) -> list[Any]:
        offer = {"protocolVersion": _HANDSHAKE_VERSION, "capabilities": {}, "clientInfo": _CLIENT}
        agreed = await self._request("initialize", offer)
        self._headers[_VERSION_HEADER] = str(agreed.get("protocolVersion", _HANDSHAKE_VERSION))
        await self._send({"method": "notifications/initialized"})
        return await self._read_pages({})

    async def list_without_handshake(self) -> list[Any]:
        self._headers.update({_VERSION_HEADER: _STATELESS_VERSION, "Mcp-Method": "tools/list"})
        return await self._read_pages({"_meta": _STATELESS_META})

    async def _read_pages(self, params: Message) -> list[Any]:
        pages: dict[str, list[Any]] = {}
        position: Message = {}
        while repr(position) not in pages:
            page = await self._request("tools/list", params | position)
            if not isinstance(page.get("tools"), list):
                raise ServerError('answered tools/list without a list under "tools".')
            # An empty cursor is a cursor, but some servers mean the end by it, and then send their first page again.
            is_first_page_again = position == {"cursor": ""} and page["tools"] == pages["{}"]
            pages[repr(position)] = [] if is_first_page_again else page["tools"]
            if page.get("nextCursor") is None or is_first_page_again:
                return [tool for tools in pages.values() for tool in tools]
            position = {"cursor": page["nextCursor"]}
        raise ServerError("gave the same nextCursor twice, so its list of tools would never end.")

    async def _request(self, method: str, params: Message) -> Message:
        request_id = next(self._request_ids)
        await self._send({"id": request_id, "method": method, "params": params})
        while True:
            message = await self._receive()
            if "error" in message:
                raise refusal_of(method, message["error"])
            if "result" in message and str(message["id"]) == str(request_id):
                return dict(message["result"])
            if "method" in message and "id" in message:
                unknown = {"error": {"code": METHOD_NOT_FOUND, "message": "Method not found"}}
                await self._send({"id": message["id"]} | ({"result": {}} if message["method"] == "ping" else unknown))

    async def _receive(self) -> Message:
        received = await self._incoming.receive()
        if isinstance(received, ValidationError):
            raise ServerError(
                f"sent something that is not an MCP message: {received.errors()[0]['input']}",
                "A server may send only JSON-RPC. On stdio, its logs and banners belong on standard error.",
            )
        if isinstance(received, Exception):
            raise received
        message: Message = _MESSAGES.dump_python(received.message, by_alias=True, exclude_unset=True)
        return message

    async def _send(self, message: Message) -> None:
        await self._outgoing.send(SessionMessage(_MESSAGES.validate_python({"jsonrpc": "2.0"} | message)))
