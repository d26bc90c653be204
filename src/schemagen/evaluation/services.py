"""Send one request through an official SDK. Keys, retries and time-outs are the SDK's own."""

import importlib
from typing import Any, NamedTuple

from schemagen.extras import require_extra
from schemagen.providers._messages import part, parts
from schemagen.text import clip

PROVIDERS = ("openai", "openai-strict", "openai-responses", "openai-responses-strict", "anthropic", "anthropic-strict")
_MAX_OUTPUT_TOKENS = 4096


class ServiceError(Exception):
    """The service failed, which is never the model's mistake."""


class Reply(NamedTuple):
    response: Any
    input_tokens: int
    output_tokens: int


def make_client(provider: str, base_url: str | None) -> Any:
    package = provider.partition("-")[0]
    require_extra(package)
    sdk = importlib.import_module(package)
    make = sdk.OpenAI if package == "openai" else sdk.Anthropic
    try:
        return make(base_url=base_url)
    except Exception as error:
        if package == "openai" and isinstance(error, sdk.OpenAIError):
            if base_url:  # A local server wants no key, but the SDK wants one.
                return make(base_url=base_url, api_key="none")
            raise ServiceError("there is no key: set OPENAI_API_KEY, or give --base-url for a local server.") from None
        raise ServiceError(f"cannot make a client: {error}. Check --base-url.") from None


def ask(client: Any, provider: str, model: str, request: str, tools: list[Any]) -> Reply:
    messages = [{"role": "user", "content": request}]
    if provider.startswith("anthropic"):
        create, body = client.messages.create, "content"
        options = {"messages": messages, "max_tokens": _MAX_OUTPUT_TOKENS}
    elif provider.startswith("openai-responses"):
        create, body, options = client.responses.create, "output", {"input": messages}
    else:
        create, body, options = client.chat.completions.create, "choices", {"messages": messages}
    try:
        response = create(model=model, tools=tools, **options)
    except Exception as error:  # Besides its own errors, an SDK raises whatever a broken reply leads to.
        raise ServiceError(_explain(error, client)) from None
    if (
        not isinstance(part(response, body), list)
        or part(response, "error")
        or (body == "choices" and not parts(response, body))
    ):
        raise ServiceError("the server's reply is not a model's response. Check --base-url and --provider.")
    usage = part(response, "usage")
    counts = (part(usage, "input_tokens", "prompt_tokens"), part(usage, "output_tokens", "completion_tokens"))
    return Reply(response, *(count if isinstance(count, int) else 0 for count in counts))


def _explain(error: Exception, client: Any) -> str:
    status = getattr(error, "status_code", None)
    if status in (401, 403):  # The reply may quote the key.
        return f"the server refused the key (HTTP {status}). Check OPENAI_API_KEY or ANTHROPIC_API_KEY."
    if status == 429:
        return "the server's rate limit was reached (HTTP 429). Try again later, or with fewer --jobs."
    if any(cls.__name__ == "APIConnectionError" for cls in type(error).__mro__):
        return "the server could not be reached, or did not answer in time. Check --base-url and the network."
    text = f"{type(error).__name__}: {error}"
    for secret in (getattr(client, name, None) for name in ("api_key", "auth_token")):
        text = text.replace(secret, "***") if isinstance(secret, str) and secret else text
    return clip(text, 300)
