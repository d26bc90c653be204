"""The conversation loop for OpenAI's Chat Completions.

Pass your own `run` to ask for approval or to inject values, as docs/calls.md shows.
"""

from collections.abc import Callable
from typing import Any

from openai import OpenAI

from schemagen import Call, Result, Toolset

Run = Callable[[Call], Result]


def ask_openai(client: OpenAI, model: str, tools: Toolset, request: str, run: Run = Call.run) -> str | None:
    messages: list[Any] = [{"role": "user", "content": request}]
    while True:
        response = client.chat.completions.create(model=model, messages=messages, tools=tools.definitions("openai"))
        calls = tools.calls("openai", response)
        if not calls:
            return response.choices[0].message.content
        messages += [response.choices[0].message, *tools.reply("openai", calls, map(run, calls))]
