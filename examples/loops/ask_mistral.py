"""The conversation loop for Mistral.

Pass your own `run` to ask for approval or to inject values, as docs/calls.md shows.
"""

from collections.abc import Callable
from typing import Any

from mistralai.client import Mistral

from schemagen import Call, Result, Toolset

Run = Callable[[Call], Result]


def ask_mistral(client: Mistral, model: str, tools: Toolset, request: str, run: Run = Call.run) -> Any:
    messages: list[Any] = [{"role": "user", "content": request}]
    while True:
        response = client.chat.complete(model=model, messages=messages, tools=tools.definitions("mistral"))
        message = response.choices[0].message
        calls = tools.calls("mistral", response)
        if not calls:
            return message and message.content
        messages += [message, *tools.reply("mistral", calls, map(run, calls))]
