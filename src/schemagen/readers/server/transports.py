"""The MCP SDK's three transports, in its versions 1 and 2."""

import inspect
import json
import os
import shutil
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import Any, TextIO
from urllib.parse import urlsplit

from mcp.client.sse import sse_client
from mcp.client.stdio import StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client

from schemagen.readers.server import ServerAddress, ServerError
from schemagen.readers.server.protocol import RefusalError, Session, refusal_of

httpx = import_module("httpx" if version("mcp").startswith("1.") else "httpx2")
_MAX_RECEIVED_BYTES = 50_000_000
_LOCAL_HOSTS = ("localhost", "127.0.0.1", "::1")
_WRONG_URL = "Check that the URL is its MCP endpoint, which often ends in /mcp or /sse."
# Version 2 refuses an event of more than 1 MB unless it is told otherwise, and a list of tools is one event.
_ANY_EVENT_SIZE: dict[str, Any] = dict.fromkeys(
    inspect.signature(sse_client).parameters.keys() & {"max_sse_event_size"}
)


@asynccontextmanager
async def over_stdio(address: ServerAddress, log: TextIO) -> AsyncIterator[Session]:
    program, *arguments = address.words
    supervisor = str(Path(__file__).with_name("supervisor.py"))
    found = shutil.which(program) or program  # It finds npx.cmd.
    command = ["-I", "-S", supervisor, str(_MAX_RECEIVED_BYTES), found, *arguments]
    server = StdioServerParameters(
        command=sys.executable, args=command, env=dict(os.environ), encoding_error_handler="replace"
    )
    async with stdio_client(server, log) as streams:
        yield Session(streams, headers={})


@asynccontextmanager
async def over_http(
    address: ServerAddress, fail: Callable[[ServerError], None], *, is_sse: bool
) -> AsyncIterator[Session]:
    """Connect by streamable HTTP or the older SSE. `fail` gets each bad response, of which the SDK may say nothing."""
    received = 0

    async def counted(read: Callable[..., AsyncIterator[bytes]], *options: Any, **named: Any) -> AsyncIterator[bytes]:
        nonlocal received
        async for chunk in read(*options, **named):
            received += len(chunk)
            if received > _MAX_RECEIVED_BYTES:
                fail(error := ServerError(f"sent more than the limit of {_MAX_RECEIVED_BYTES:,} bytes."))
                raise error
            yield chunk

    async def watch(response: Any) -> None:
        response.aiter_bytes = partial(counted, response.aiter_bytes)  # Every way to read a body goes through it.
        if response.has_redirect_location:
            error = _foreign_redirect(response)
            response.status_code = 307  # After another status, a POST would be repeated as a GET.
        else:
            error = await _refusal(response)
        if error is None:
            return
        # Streamable HTTP also tries a GET and a DELETE, which a server need not take.
        if is_sse or response.request.method == "POST":
            fail(error)
        raise error

    client = httpx.AsyncClient(
        headers=address.headers,
        timeout=None,
        follow_redirects=True,
        event_hooks={"response": [watch]},
        trust_env=urlsplit(address.command_or_url).hostname not in _LOCAL_HOSTS,  # A proxy cannot reach those.
    )
    if is_sse:
        options: dict[str, Any] = _ANY_EVENT_SIZE | {"httpx_client_factory": lambda **_: client}
        async with sse_client(address.command_or_url, **options) as streams:
            yield Session(streams, client.headers)
        return
    async with client, streamable_http_client(address.command_or_url, http_client=client, **_ANY_EVENT_SIZE) as streams:
        yield Session(streams, client.headers)


def _foreign_redirect(response: Any) -> ServerError | None:
    old, new = response.url, response.url.join(response.headers["Location"])
    if (old.scheme, old.netloc) == (new.scheme, new.netloc):
        return None
    return ServerError(f"redirects to {new.scheme}://{new.netloc.decode()}. If you trust that, give its URL.")


async def _refusal(response: Any) -> ServerError | None:
    status = response.status_code
    content_type = response.headers.get("Content-Type", "").partition(";")[0].lower()
    if status in (401, 403):
        return ServerError(f'answered with HTTP status {status}. Give its credentials with --header "Name: value".')
    if status < 300 and (status != 200 or content_type in ("", "application/json", "text/event-stream")):
        return None
    sent = json.loads(await response.request.aread() or "{}")
    method = sent.get("method", "")
    if status == 200:
        problem = f"answered with {content_type}, not with an MCP message. {_WRONG_URL}"
        is_notification = sent and "id" not in sent
        return None if is_notification else RefusalError(problem, method=method)
    body = (await response.aread()).decode(errors="replace").strip()
    with suppress(ValueError, LookupError, TypeError):
        answer = json.loads(body)
        if answer["jsonrpc"]:
            return refusal_of(method, dict(answer["error"]))
    details = [f"the server said: {body}"] if body else []
    return RefusalError(f"answered with HTTP status {status}. {_WRONG_URL}", *details, method=method)
