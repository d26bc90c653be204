"""Send the definition of every type case to a running llama.cpp server, and report those that it refuses.

Start `llama-server --jinja` with a model whose chat template takes tools. The server compiles its grammar before the
first token, so each request asks for only one. `--provider openai` shows what is refused without our rewrites.
Some builds answer without a grammar when theirs does not parse, and say so only in their log, so that is read too.
"""

import argparse
import json
import sys
from pathlib import Path
from typing import Annotated
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from pydantic import Field

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support import lenient
from support.type_cases import CASES, module_of

HARD_CASES = {
    "unanchored pattern": Annotated[str, Field(pattern="[a-z]+")],
    "pattern with a class": Annotated[str, Field(pattern=r"^\d{3}-\w+$")],
    "pattern with two anchored branches": Annotated[str, Field(pattern="^a$|^b$")],
    "pattern with nested repeats": Annotated[str, Field(pattern=r"^([a-z]{1,63}\.){1,99}$")],
    "simple pattern": Annotated[str, Field(pattern=r"^[A-Z]{3}\.[0-9]+$")],
    "longest text that is kept": Annotated[str, Field(min_length=1, max_length=1999)],
    "longest list that is kept": Annotated[list[dict[str, int]], Field(max_length=1899)],
    "long text": Annotated[str, Field(max_length=2000)],
    "very long text": Annotated[str, Field(max_length=65_536)],
    "pattern with an escape in a set": Annotated[str, Field(pattern=r"^[a-z\.]+$")],
    "long list": Annotated[list[str], Field(max_length=5000)],
}


def taking(annotation):
    def take_value(value: annotation):
        """Take it."""

    return take_value


def refusal(url, log, definitions):
    """The server's error message, or None if it took the definitions."""
    messages = [{"role": "user", "content": "Go."}]
    body = {"messages": messages, "tools": definitions, "tool_choice": "required", "max_tokens": 1}
    request = Request(f"{url}/v1/chat/completions", json.dumps(body).encode(), {"Content-Type": "application/json"})
    log.read()
    try:
        urlopen(request, timeout=300).close()
    except HTTPError as error:
        return " ".join(json.load(error)["error"]["message"].split())[-120:]
    return "its grammar did not parse" if "failed to parse grammar" in log.read() else None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url", help="such as http://127.0.0.1:8080")
    parser.add_argument("log", type=argparse.FileType(errors="replace"), help="the file that the server logs to")
    parser.add_argument("--provider", default="llama-cpp")
    options = parser.parse_args()
    functions = {name: module_of(name).take_value for name in CASES}
    functions |= {name: taking(annotation) for name, annotation in HARD_CASES.items()}
    refused = 0
    for name, function in functions.items():
        if message := refusal(options.url, options.log, lenient(function).definitions(options.provider)):
            print(f"{name}: {message}")
            refused += 1
    with urlopen(f"{options.url}/props") as response:
        print(f"{json.load(response)['build_info']} took {len(functions) - refused} of {len(functions)} cases.")
    return 1 if refused else 0


if __name__ == "__main__":
    sys.exit(main())
