"""A server that is reached by streamable HTTP."""

import contextlib
import json
from collections.abc import Iterator
from http import HTTPStatus
from http.client import HTTPException, HTTPResponse
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urljoin, urlsplit
from urllib.request import HTTPRedirectHandler, ProxyHandler, Request, build_opener

from schemagen.readers.server.protocol import (
    MAX_QUOTED_CHARACTERS,
    ByteBudget,
    Message,
    RefusalError,
    ServerError,
    quoted,
)

MAX_SOCKET_SECONDS = 86_400

_SESSION_HEADER = "Mcp-Session-Id"
_LOCAL_HOSTS = ("localhost", "127.0.0.1", "::1")
_GOODBYE_SECONDS = 1.0
_WRONG_URL = "Check that the URL is its streamable HTTP endpoint, which often ends in /mcp."
_NEEDS_CREDENTIALS = "It needs credentials: run it by its command, or save its tools as JSON and name that file."


class HttpConnection:
    """Posts each message to the server's URL. The answer is one JSON message, or a stream of events."""

    def __init__(self, url: str, *, timeout: float) -> None:
        self._url = url
        self._timeout = min(timeout, MAX_SOCKET_SECONDS)
        self._budget = ByteBudget()
        self._headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
        self._response: HTTPResponse | None = None
        try:
            parts = urlsplit(url)
        except ValueError as error:
            raise ServerError(f"is not a valid URL: {error}.") from None
        if parts.username is not None:
            raise ServerError("has a user name in its URL, which is not supported. " + _NEEDS_CREDENTIALS)
        self._opener = build_opener(_SameOriginRedirects)
        if parts.hostname in _LOCAL_HOSTS:
            self._opener = build_opener(_SameOriginRedirects, ProxyHandler({}))

    def send(self, message: Message, *, version: str | None) -> None:
        if version is not None:
            self._headers["MCP-Protocol-Version"] = version
        headers = dict(self._headers)
        if "method" in message:
            headers["Mcp-Method"] = message["method"]
        with _network_failures_explained():
            request = Request(self._url, data=json.dumps(message).encode(), headers=headers)
            # Longer than the limit on the whole listing, whose message is the clearer one.
            response = self._opener.open(request, timeout=self._timeout + _GOODBYE_SECONDS)
        if session := response.headers.get(_SESSION_HEADER):
            self._headers[_SESSION_HEADER] = session
        if "method" in message and "id" in message:
            self._response = response
        else:
            response.close()

    def receive(self) -> Iterator[bytes]:
        assert self._response is not None
        with self._response as response, _network_failures_explained():
            content_type = response.headers.get_content_type()
            if content_type == "text/event-stream":
                yield from self._events(response)
            elif content_type == "application/json":
                yield self._budget.spend(response.read(self._budget.left))
            else:
                raise ServerError(f"answered with {content_type}, not with an MCP message. {_WRONG_URL}")

    def last_log_lines(self) -> list[str]:
        return []

    def close(self) -> None:
        """End the session, if the server keeps one."""
        if _SESSION_HEADER not in self._headers:
            return
        goodbye = Request(self._url, headers=self._headers, method="DELETE")
        with contextlib.suppress(OSError, HTTPException, ValueError):
            self._opener.open(goodbye, timeout=_GOODBYE_SECONDS).close()

    def _events(self, response: HTTPResponse) -> Iterator[bytes]:
        """Yield the data of each server-sent event."""
        data_lines: list[bytes] = []
        while line := self._budget.spend(response.readline(self._budget.left)):
            if line.startswith(b"data:"):
                data_lines.append(line.removeprefix(b"data:"))
            elif not line.strip():
                if data := b"".join(data_lines).strip():
                    yield data
                data_lines = []


class _SameOriginRedirects(HTTPRedirectHandler):
    """Repeats a request at its new place, as from /mcp to /mcp/, but never on another host."""

    def redirect_request(self, req: Request, fp: Any, code: int, msg: str, headers: Any, newurl: str) -> Request | None:
        old, new = urlsplit(req.full_url), urlsplit(urljoin(req.full_url, newurl))
        if (old.scheme, old.netloc) != (new.scheme, new.netloc):
            fp.close()
            raise ServerError(f"redirects to {new.scheme}://{new.hostname}. If you trust that, give its URL.")
        return Request(new.geturl(), data=req.data, headers=req.headers, method=req.get_method())


@contextlib.contextmanager
def _network_failures_explained() -> Iterator[None]:
    try:
        yield
    except HTTPError as error:
        with error:
            raise _refusal(error) from None
    except (OSError, HTTPException, ValueError) as error:
        reason = quoted(str(getattr(error, "reason", error)).encode(errors="replace"))
        raise ServerError(f"could not be reached: {reason}. Check the URL, and that the server is running.") from None


def _refusal(error: HTTPError) -> RefusalError:
    problem = f"answered with HTTP status {error.code}."
    if error.code in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
        return RefusalError(f"{problem} {_NEEDS_CREDENTIALS}")
    details = []
    with contextlib.suppress(OSError, HTTPException):
        if body := quoted(error.read(MAX_QUOTED_CHARACTERS * 4)):
            details.append(f"the server said: {body}")
    return RefusalError(f"{problem} {_WRONG_URL}", *details)
