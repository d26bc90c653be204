"""The conversation loop for Cohere.

Pass your own `run` to ask for approval or to inject values, as docs/calls.md shows.
"""

from collections.abc import Callable
from typing import Any

from cohere import ClientV2

from schemagen import Call, Result, Toolset

Run = Callable[[Call], Result]


def ask_cohere(client: ClientV2, model: str, tools: Toolset, request: str, run: Run = Call.run) -> str:
    messages: list[Any] = [{"role": "user", "content": request}]
    while True:
        response = client.chat(model=model, messages=messages, tools=tools.definitions("cohere"))
        calls = tools.calls("cohere", response)
        if not calls:
            return "".join(item.text for item in response.message.content or [] if item.type == "text")
        messages += [response.message, *tools.reply("cohere", calls, map(run, calls))]
