"""The conversation loop for Bedrock, whose client is `boto3.client("bedrock-runtime")`.

Pass your own `run` to ask for approval or to inject values, as docs/calls.md shows.
"""

from collections.abc import Callable
from typing import Any

from schemagen import Call, Result, Toolset

Run = Callable[[Call], Result]


def ask_bedrock(client: Any, model: str, tools: Toolset, request: str, run: Run = Call.run) -> str:
    messages: list[Any] = [{"role": "user", "content": [{"text": request}]}]
    while True:
        response = client.converse(modelId=model, messages=messages, toolConfig={"tools": tools.definitions("bedrock")})
        message = response["output"]["message"]
        calls = tools.calls("bedrock", response)
        if not calls:
            return "".join(block.get("text", "") for block in message["content"])
        messages += [message, *tools.reply("bedrock", calls, map(run, calls))]
