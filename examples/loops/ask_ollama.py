"""The conversation loop for Ollama.

Pass your own `run` to ask for approval or to inject values, as docs/calls.md shows.
"""

from collections.abc import Callable
from typing import Any

from ollama import Client

from schemagen import Call, Result, Toolset

Run = Callable[[Call], Result]


def ask_ollama(client: Client, model: str, tools: Toolset, request: str, run: Run = Call.run) -> str | None:
    messages: list[Any] = [{"role": "user", "content": request}]
    while True:
        response = client.chat(model=model, messages=messages, tools=tools.definitions("ollama"))
        calls = tools.calls("ollama", response)
        if not calls:
            return response.message.content
        messages += [response.message, *tools.reply("ollama", calls, map(run, calls))]
