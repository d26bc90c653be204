"""The conversation loop for Gemini.

Pass your own `run` to ask for approval or to inject values, as docs/calls.md shows.
"""

from collections.abc import Callable
from typing import Any

from google.genai import Client

from schemagen import Call, Result, Toolset

Run = Callable[[Call], Result]


def ask_gemini(client: Client, model: str, tools: Toolset, request: str, run: Run = Call.run) -> str | None:
    contents: list[Any] = [request]
    definitions = tools.definitions("gemini")
    while True:
        response = client.models.generate_content(model=model, contents=contents, config={"tools": definitions})
        calls = tools.calls("gemini", response)
        if not calls or not response.candidates:
            return response.text
        # The model's own content carries the thought signatures that Gemini wants back.
        contents += [response.candidates[0].content, *tools.reply("gemini", calls, map(run, calls))]
