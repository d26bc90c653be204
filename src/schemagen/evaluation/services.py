"""Send one request through an official SDK. Keys, retries and time-outs are the SDK's own."""

import contextlib
import importlib
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from http import HTTPStatus
from operator import attrgetter
from typing import Any, NamedTuple

from schemagen._util.extras import require_extra
from schemagen._util.text import clip
from schemagen.evaluation.conversation import Message, for_anthropic, for_chat, for_responses
from schemagen.evaluation.replies import Replies, Reply, Usage, key_of
from schemagen.model import UsageError
from schemagen.providers import Provider, get_provider, provider_names, read_turn, tokens_of
from schemagen.providers._messages import part

MAX_OUTPUT_TOKENS = 4_096
MAX_OUTPUT_TOKENS_WITH_THINKING = 16_000
MAX_SHOWN_ERROR = 300
MIN_CACHED_TOKENS = 1_024
_SDKS = {
    "openai": ("OpenAI", ["OPENAI_API_KEY"]),
    "anthropic": ("Anthropic", ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"]),
}
_NOT_A_REPLY = "the server's reply is not a model's response. Check --base-url and --provider."
# https://github.com/BerriAI/litellm/issues/34569
_REASONING_HINT = (
    " Some models refuse tools here while they reason: try --reasoning-effort none, or --provider openai-responses."
)


class _Api(NamedTuple):
    package: str
    method: str
    write_conversation: Callable[[Sequence[Message]], dict[str, Any]]
    answer_key: str
    """The list in a response that holds what the model said."""


_APIS = {
    "openai": _Api("openai", "chat.completions.create", for_chat, "choices"),
    "openai-responses": _Api("openai", "responses.create", for_responses, "output"),
    "anthropic": _Api("anthropic", "messages.create", for_anthropic, "content"),
    "llama-cpp": _Api("openai", "chat.completions.create", for_chat, "choices"),
}


class ServiceError(Exception):
    """The service failed, which is never the model's mistake."""


class Request(NamedTuple):
    messages: Sequence[Message]
    tools: list[Any]
    repeat: int
    """How often the same was asked before."""
    is_reused: bool
    """Whether other requests carry the same tools."""


@dataclass(frozen=True)
class Service:
    """A model, with the SDK client that reaches it and the replies that it gave before. Offline there is no client."""

    client: Any
    provider: Provider
    model: str
    reasoning_effort: str | None = None
    replies: Replies | None = None

    @contextlib.contextmanager
    def recording(self) -> Iterator["Service"]:
        """Leave the replies in order. They are written first too, so that an unwritable file costs no request."""
        with contextlib.ExitStack() as afterwards:
            if self.replies and self.client is not None:
                self.replies.sort()
                afterwards.callback(self.replies.sort)
            yield self

    def kept_reply(self, request: Request) -> Reply | None:
        return self.replies.kept.get(key_of(self._body_of(request), request.repeat)) if self.replies else None

    def ask(self, request: Request) -> Reply:
        """The kept reply, or else a new one. Raises `ServiceError`."""
        if kept := self.kept_reply(request):
            return kept
        if self.client is None:
            raise ServiceError("no reply to this request is recorded. Run `schemagen eval` with --replies, online.")
        reply = self._send(request)
        if self.replies is None or reply.turn.interruption:
            return reply
        return self.replies.keep(key_of(self._body_of(request), request.repeat), reply)

    def _body_of(self, request: Request) -> dict[str, Any]:
        conversation = _APIS[self.provider.api].write_conversation(request.messages)
        return {"model": self.model, **conversation, "tools": request.tools, **self._options()}

    def _options(self) -> dict[str, Any]:
        match self.provider.api, self.reasoning_effort or None:
            case "anthropic", None:
                return {"max_tokens": MAX_OUTPUT_TOKENS}
            case "anthropic", "none":  # Anthropic has no such level of effort.
                return {"max_tokens": MAX_OUTPUT_TOKENS, "thinking": {"type": "disabled"}}
            case "anthropic", effort:
                return {"max_tokens": MAX_OUTPUT_TOKENS_WITH_THINKING, "output_config": {"effort": effort}}
            case "openai-responses", str(effort):
                return {"reasoning": {"effort": effort}}
        return {"reasoning_effort": self.reasoning_effort} if self.reasoning_effort else {}

    def _send(self, request: Request) -> Reply:
        api = _APIS[self.provider.api]
        if request.is_reused and api.package == "anthropic":
            request = request._replace(tools=_with_cache_point(request.tools))
        try:
            response = attrgetter(api.method)(self.client)(**self._body_of(request))
        except Exception as error:  # Besides its own errors, an SDK raises whatever a broken reply leads to.
            raise ServiceError(self._explain(error)) from None
        try:
            turn = read_turn(self.provider, response)
        except TypeError:
            raise ServiceError(_NOT_A_REPLY) from None
        answers = part(response, api.answer_key)
        has_answer = isinstance(answers, list) and (answers or api.answer_key != "choices")
        if turn.interruption is None and (part(response, "error") or not has_answer):
            raise ServiceError(_NOT_A_REPLY)
        if turn.calls:  # The first call is the one that is judged.
            turn = turn._replace(interruption=turn.interruption or turn.calls[0].interruption)
        return Reply(turn, _usage_of(part(response, "usage"), api.package))

    def _explain(self, error: Exception) -> str:
        status = getattr(error, "status_code", None)
        if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):  # The reply may quote the key.
            return f"the server refused the key (HTTP {status}). Check OPENAI_API_KEY or ANTHROPIC_API_KEY."
        if status == HTTPStatus.TOO_MANY_REQUESTS:
            return "the server's rate limit was reached (HTTP 429). Try again later, or with fewer --jobs."
        if any(cls.__name__ == "APIConnectionError" for cls in type(error).__mro__):
            return "the server could not be reached, or did not answer in time. Check --base-url and the network."
        text = f"{type(error).__name__}: {error}"
        for key in (getattr(self.client, name, None) for name in ("api_key", "auth_token")):
            if key and isinstance(key, str):
                text = text.replace(key, "***")
        may_reason = status == HTTPStatus.BAD_REQUEST and self.provider.api == "openai"
        return clip(text, MAX_SHOWN_ERROR) + (_REASONING_HINT if may_reason else "")


def _with_cache_point(tools: list[Any]) -> list[Any]:
    """Mark the last tool for Anthropic's cache, if there is no mark yet and the tools are long enough to be cached."""
    if tokens_of(tools) < MIN_CACHED_TOKENS or any("cache_control" in tool for tool in tools):
        return tools
    return [*tools[:-1], tools[-1] | {"cache_control": {"type": "ephemeral"}}]


def _count(holder: Any, *names: str) -> int:
    """A number of tokens, which a compatible server may leave out."""
    return number if isinstance(number := part(holder, *names), int) else 0


def _usage_of(usage: Any, package: str) -> Usage:
    sent, received = _count(usage, "input_tokens", "prompt_tokens"), _count(usage, "output_tokens", "completion_tokens")
    if package == "anthropic":  # Its `input_tokens` leaves out what was written to the cache or read from it.
        cached = _count(usage, "cache_read_input_tokens")
        return Usage(sent + cached + _count(usage, "cache_creation_input_tokens"), received, cached)
    return Usage(sent, received, _count(part(usage, "input_tokens_details", "prompt_tokens_details"), "cached_tokens"))


def providers_with_clients() -> list[str]:
    """The names of the providers whose API can be asked."""
    return [name for name in provider_names() if get_provider(name).api in _APIS]


def make_client(provider: Provider, base_url: str | None) -> Any:
    """The SDK's client, with its key from the environment. Raises `UsageError`."""
    package = _APIS[provider.api].package
    if provider.name == "llama-cpp" and not base_url:
        raise UsageError("give the llama.cpp server's address with --base-url.")
    require_extra(package)
    class_name, key_variables = _SDKS[package]
    sdk = importlib.import_module(package)
    is_local = base_url and not any(map(os.environ.get, key_variables))
    no_key = UsageError(f"there is no key: set {key_variables[0]}, or give --base-url for a local server.")
    try:
        # A local server wants no key, but the SDK wants one.
        client = getattr(sdk, class_name)(base_url=base_url, api_key="none" if is_local else None)
    except getattr(sdk, "OpenAIError", ()):
        raise no_key from None
    except Exception as error:
        raise UsageError(f"cannot make a client: {error}. Check --base-url.") from None
    if not any(getattr(client, name, None) for name in ("api_key", "auth_token", "credentials")):
        raise no_key
    return client
