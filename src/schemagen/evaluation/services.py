"""Send one request through an official SDK. Keys, retries and time-outs are the SDK's own."""

import importlib
from collections.abc import Callable
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any, NamedTuple

from schemagen._util.extras import require_extra
from schemagen._util.text import clip
from schemagen.evaluation.cases import CaseError
from schemagen.providers import Provider, Turn, get_provider, provider_names, read_turn, tokens_of
from schemagen.providers._messages import part, parts

MAX_OUTPUT_TOKENS = 4_096
MAX_OUTPUT_TOKENS_WITH_THINKING = 16_000
MAX_SHOWN_ERROR = 300
MIN_CACHED_TOKENS = 1_024
_NOT_A_REPLY = "the server's reply is not a model's response. Check --base-url and --provider."


class ServiceError(Exception):
    """The service failed, which is never the model's mistake."""


class Usage(NamedTuple):
    """The tokens of one request, as the service counts them."""

    input: int = 0
    """All that was sent, whether or not a cache served it."""
    output: int = 0
    cached: int = 0


class Reply(NamedTuple):
    turn: Turn
    usage: Usage


@dataclass(frozen=True)
class Service:
    """A model, and the SDK client that reaches it."""

    client: Any
    provider: Provider
    model: str
    reasoning_effort: str | None = None

    def ask(self, request: str, tools: list[Any], *, is_reused: bool) -> Reply:
        """Send a user's request. `is_reused` says that others will carry the same tools. Raises `ServiceError`."""
        api = _APIS[self.provider.api]
        if is_reused:
            tools = api.mark_for_cache(tools)
        try:
            response = api.send(self, [{"role": "user", "content": request}], tools)
        except Exception as error:  # Besides its own errors, an SDK raises whatever a broken reply leads to.
            raise ServiceError(self._explain(error)) from None
        try:
            turn = read_turn(self.provider, response)
        except TypeError:
            raise ServiceError(_NOT_A_REPLY) from None
        if turn.interruption is None and not api.has_answer(response):
            raise ServiceError(_NOT_A_REPLY)
        return Reply(turn, api.read_usage(part(response, "usage")))

    def _explain(self, error: Exception) -> str:
        status = getattr(error, "status_code", None)
        if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):  # The reply may quote the key.
            return f"the server refused the key (HTTP {status}). Check OPENAI_API_KEY or ANTHROPIC_API_KEY."
        if status == HTTPStatus.TOO_MANY_REQUESTS:
            return "the server's rate limit was reached (HTTP 429). Try again later, or with fewer --jobs."
        if any(cls.__name__ == "APIConnectionError" for cls in type(error).__mro__):
            return "the server could not be reached, or did not answer in time. Check --base-url and the network."
        text = f"{type(error).__name__}: {error}"
        for attribute in ("api_key", "auth_token"):
            key = getattr(self.client, attribute, None)
            if key and isinstance(key, str):
                text = text.replace(key, "***")
        text = clip(text, MAX_SHOWN_ERROR)
        if status == HTTPStatus.BAD_REQUEST:
            return f"{text} {_APIS[self.provider.api].bad_request_hint}".rstrip()
        return text


def _send_chat(service: Service, messages: list[Any], tools: list[Any]) -> Any:
    options = {}
    if service.reasoning_effort:
        options["reasoning_effort"] = service.reasoning_effort
    return service.client.chat.completions.create(model=service.model, messages=messages, tools=tools, **options)


def _send_responses(service: Service, messages: list[Any], tools: list[Any]) -> Any:
    options = {}
    if service.reasoning_effort:
        options["reasoning"] = {"effort": service.reasoning_effort}
    return service.client.responses.create(model=service.model, input=messages, tools=tools, **options)


def _send_anthropic(service: Service, messages: list[Any], tools: list[Any]) -> Any:
    options: dict[str, Any] = {"max_tokens": MAX_OUTPUT_TOKENS}
    if service.reasoning_effort == "none":  # Anthropic has no such level of effort.
        options["thinking"] = {"type": "disabled"}
    elif service.reasoning_effort:  # Thinking counts within the output tokens.
        options = {"max_tokens": MAX_OUTPUT_TOKENS_WITH_THINKING, "output_config": {"effort": service.reasoning_effort}}
    return service.client.messages.create(model=service.model, messages=messages, tools=tools, **options)


def _with_cache_point(tools: list[Any]) -> list[Any]:
    """Mark the last tool for Anthropic's cache, if there is no mark yet and the tools are long enough to be cached."""
    if tokens_of(tools) < MIN_CACHED_TOKENS or any("cache_control" in tool for tool in tools):
        return tools
    return [*tools[:-1], tools[-1] | {"cache_control": {"type": "ephemeral"}}]


def _count(holder: Any, *names: str) -> int:
    """A number of tokens, which a compatible server may leave out."""
    number = part(holder, *names)
    if isinstance(number, int):
        return number
    return 0


def _openai_usage(usage: Any) -> Usage:
    return Usage(
        input=_count(usage, "input_tokens", "prompt_tokens"),
        output=_count(usage, "output_tokens", "completion_tokens"),
        cached=_count(part(usage, "input_tokens_details", "prompt_tokens_details"), "cached_tokens"),
    )


def _anthropic_usage(usage: Any) -> Usage:
    """Add up Anthropic's counts. Its `input_tokens` leaves out what was written to the cache or read from it."""
    cached = _count(usage, "cache_read_input_tokens")
    uncached = _count(usage, "input_tokens") + _count(usage, "cache_creation_input_tokens")
    return Usage(input=uncached + cached, output=_count(usage, "output_tokens"), cached=cached)


class _Api(NamedTuple):
    """How requests are made to one API."""

    package: str
    send: Callable[[Service, list[Any], list[Any]], Any]
    read_usage: Callable[[Any], Usage]
    answer_key: str
    """The list in a response that holds what the model said."""
    may_be_empty: bool = True
    mark_for_cache: Callable[[list[Any]], list[Any]] = list
    bad_request_hint: str = ""

    def has_answer(self, response: Any) -> bool:
        if part(response, "error") or not isinstance(part(response, self.answer_key), list):
            return False
        return self.may_be_empty or bool(parts(response, self.answer_key))


_APIS = {
    "openai": _Api(
        package="openai",
        send=_send_chat,
        read_usage=_openai_usage,
        answer_key="choices",
        may_be_empty=False,
        # https://github.com/BerriAI/litellm/issues/34569
        bad_request_hint="Some models refuse tools here while they reason: "
        "try --reasoning-effort none, or --provider openai-responses.",
    ),
    "openai-responses": _Api(package="openai", send=_send_responses, read_usage=_openai_usage, answer_key="output"),
    "anthropic": _Api(
        package="anthropic",
        send=_send_anthropic,
        read_usage=_anthropic_usage,
        answer_key="content",
        mark_for_cache=_with_cache_point,
    ),
}


def providers_with_clients() -> list[str]:
    """The names of the providers whose API can be asked."""
    return [name for name in provider_names() if get_provider(name).api in _APIS]


def provider_with_client(name: str) -> Provider:
    """The provider of this name. Raises `CaseError` if its API cannot be asked."""
    choices = providers_with_clients()
    if name not in choices:
        raise CaseError(f'there is no client for the provider "{name}". Choose from: {", ".join(choices)}.')
    return get_provider(name)


def make_client(provider: Provider, base_url: str | None) -> Any:
    """The SDK's client, with its key from the environment. Raises `ServiceError`."""
    package = _APIS[provider.api].package
    require_extra(package)
    sdk = importlib.import_module(package)
    try:
        if package == "anthropic":
            return sdk.Anthropic(base_url=base_url)
        return _openai_client(sdk, base_url)
    except ServiceError:
        raise
    except Exception as error:
        raise ServiceError(f"cannot make a client: {error}. Check --base-url.") from None


def _openai_client(sdk: Any, base_url: str | None) -> Any:
    try:
        return sdk.OpenAI(base_url=base_url)
    except sdk.OpenAIError:
        if not base_url:
            raise ServiceError("there is no key: set OPENAI_API_KEY, or give --base-url for a local server.") from None
    return sdk.OpenAI(base_url=base_url, api_key="none")  # A local server wants no key, but the SDK wants one.
