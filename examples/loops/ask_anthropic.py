"""The conversation loop for Anthropic's Messages API.

Pass your own `run` to ask for approval or to inject values, as docs/calls.md shows.
"""

from collections.abc import Callable
from typing import Any

from anthropic import Anthropic

from schemagen import Call, Result, Toolset

Run = Callable[[Call], Result]


def ask_anthropic(client: Anthropic, model: str, tools: Toolset, request: str, run: Run = Call.run) -> str:
    messages: list[Any] = [{"role": "user", "content": request}]
    definitions = tools.definitions("anthropic")
    while True:
        response = client.messages.create(model=model, max_tokens=4096, messages=messages, tools=definitions)
        calls = tools.calls("anthropic", response)
        # A paused turn has no calls, and goes on when it is sent back.
        if not calls and response.stop_reason not in ("pause_turn", "compaction"):
            return "".join(block.text for block in response.content if block.type == "text")
        messages.append({"role": "assistant", "content": response.content})
        messages += tools.reply("anthropic", calls, map(run, calls))
