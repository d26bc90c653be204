"""The conversation loop for OpenAI's Responses API.

Pass your own `run` to ask for approval or to inject values, as docs/calls.md shows.
"""

from collections.abc import Callable
from typing import Any

from openai import OpenAI

from schemagen import Call, Result, Toolset

Run = Callable[[Call], Result]


def ask_responses(client: OpenAI, model: str, tools: Toolset, request: str, run: Run = Call.run) -> str:
    items: list[Any] = [{"role": "user", "content": request}]
    while True:
        response = client.responses.create(model=model, input=items, tools=tools.definitions("openai-responses"))
        calls = tools.calls("openai-responses", response)
        if not calls:
            return response.output_text
        items += [*response.output, *tools.reply("openai-responses", calls, map(run, calls))]
