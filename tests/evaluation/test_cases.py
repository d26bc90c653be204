"""Cases with a conversation, several right tools, forbidden tools and text to look for."""

import json

import pytest
from anthropic.types import MessageParam
from openai.types.chat import ChatCompletionMessageParam
from openai.types.responses import ResponseInputItemParam
from pydantic import TypeAdapter
from support.evaluation import EXAMPLE_REQUEST, PROVIDERS, TOOLS, command, export, sent_tools, write_cases


def call(key, number):
    return {"id": key, "type": "function", "function": {"name": "get_order", "arguments": f'{{"number": {number}}}'}}


def result(key, text):
    return {"role": "tool", "tool_call_id": key, "content": text}


ASKED = {"role": "user", "content": "a"}
HISTORY = [
    ASKED,
    {"role": "assistant", "content": "Looking.", "tool_calls": [call("c1", 1), call("c2", 2)], "refusal": None},
    result("c1", "sent") | {"name": "get_order"},
    result("c2", [{"type": "text", "text": "lost"}]),
]
IN_EACH_FORM = {
    "openai": {
        "messages": [
            {"role": "system", "content": "Be brief."},
            ASKED,
            {"role": "assistant", "content": "Looking.", "tool_calls": [call("c1", 1), call("c2", 2)]},
            result("c1", "sent"),
            result("c2", "lost"),
            {"role": "user", "content": "And 3?"},
        ]
    },
    "openai-responses": {
        "input": [
            {"role": "system", "content": "Be brief."},
            ASKED,
            {"role": "assistant", "content": "Looking."},
            {"type": "function_call", "call_id": "c1", "name": "get_order", "arguments": '{"number": 1}'},
            {"type": "function_call", "call_id": "c2", "name": "get_order", "arguments": '{"number": 2}'},
            {"type": "function_call_output", "call_id": "c1", "output": "sent"},
            {"type": "function_call_output", "call_id": "c2", "output": "lost"},
            {"role": "user", "content": "And 3?"},
        ]
    },
    "anthropic": {
        "system": "Be brief.",
        "messages": [
            ASKED,
            {
                "role": "assistant",
                "content": [
                    {"type": "text", "text": "Looking."},
                    {"type": "tool_use", "id": "c1", "name": "get_order", "input": {"number": 1}},
                    {"type": "tool_use", "id": "c2", "name": "get_order", "input": {"number": 2}},
                ],
            },
            {
                "role": "user",
                "content": [
                    {"type": "tool_result", "tool_use_id": "c1", "content": "sent"},
                    {"type": "tool_result", "tool_use_id": "c2", "content": "lost"},
                    {"type": "text", "text": "And 3?"},
                ],
            },
        ],
    },
}
SDK_TYPES = {
    "openai": ChatCompletionMessageParam,
    "openai-responses": ResponseInputItemParam,
    "anthropic": MessageParam,
}


def conversation_in(body):
    return {key: body[key] for key in ("system", "messages", "input") if key in body}


def drained(value):
    """pydantic validates a field of the type `Iterable` only as it is read."""
    if isinstance(value, dict):
        return {key: drained(item) for key, item in value.items()}
    return value if isinstance(value, str) or not hasattr(value, "__iter__") else [drained(item) for item in value]


@pytest.mark.parametrize("provider", PROVIDERS)
def test_a_history_goes_in_each_providers_own_form(project, server, provider):
    server.script["a"] = [("get_order", {"number": 3, "copies": 1})]
    case = {"messages": HISTORY, "request": "And 3?", "system": "Be brief.", "tool": "get_order"}
    outcome = project.run(*command(server, provider), write_cases(project, case), "--jobs=1", "--output-format=json")
    api = provider.removesuffix("-strict")
    sent = conversation_in(server.requests[-1])
    assert sent == IN_EACH_FORM[api]
    messages = sent.get("input") or sent["messages"]
    adapter = TypeAdapter(list[SDK_TYPES[api]])
    assert drained(adapter.validate_python(messages)) == messages
    assert outcome.json()["cases"][1]["outcome"] == "passed"


def test_ids_that_a_service_would_refuse_are_replaced(project, server):
    server.script["a"] = []
    messages = [ASKED]
    for key in ("call_1", "call_1", "functions.get_order:0"):
        messages += [{"role": "assistant", "tool_calls": [call(key, 1)]}, result(key, "")]
    project.run(*command(server, "anthropic"), write_cases(project, {"messages": messages, "tool": None}), "--jobs=1")
    blocks = [message["content"][0] for message in server.requests[-1]["messages"][1:]]
    ids = [block.get("id") or block["tool_use_id"] for block in blocks]
    assert ids == ["call_1", "call_1", "call_2", "call_2", "call_3", "call_3"]


def test_a_cases_own_system_prompt_comes_before_the_common_one(project, server):
    server.script["a"] = []
    project.write("system.txt", "Common.".encode("utf-8-sig"))
    cases = write_cases(
        project,
        {"request": "a", "system": "Own.", "tool": None},
        {"messages": [{"role": "developer", "content": "Logged."}, ASKED], "tool": None},
    )
    project.run(*command(server, "anthropic"), cases, "--system=system.txt", "--jobs=1")
    assert [body["system"] for body in server.requests] == ["Common.", "Own.", "Logged."]


SEARCH = TOOLS + '\n@tool(require=())\ndef search(query: str):\n    """Search the help pages."""\n'
ORDER, FIND = ("get_order", {"number": 1}), ("find_orders", {})


@pytest.mark.parametrize(
    ("case", "calls", "mistake"),
    [
        ({"tool": ["get_order", "find_orders"], "arguments": {"number": 1}}, [FIND], None),
        (
            {"tool": ["find_orders", "get_order"], "arguments": {"number": 2}},
            [ORDER],
            "tools.py:11: wrong-values: one: number: expected 2, got 1",
        ),
        ({"tool": ["get_order", None]}, [], None),
        (
            {"tool": ["get_order", None]},
            [FIND],
            "tools.py:7: wrong-tool: one: expected get_order or no call, got find_orders",
        ),
        (
            {"tool": "get_order", "never": "find_orders"},
            [ORDER, FIND],
            "tools.py:23: wrong-tool: one: find_orders must never be called here",
        ),
        ({"never": ["find_orders"]}, [ORDER], None),
        ({"never": ["find_orders"]}, [], None),
        ({"tool": "search", "contains": {"query": "straße"}}, [("search", {"query": "The STRASSE, 4"})], None),
        (
            {"tool": "search", "contains": {"query": ["reset", "password"]}},
            [("search", {"query": "reset it"})],
            'tools.py:28: wrong-values: one: query: expected text with "password", got "reset it"',
        ),
    ],
)
def test_what_a_case_accepts(project, server, case, calls, mistake):
    project.write("tools.py", SEARCH)
    server.script["a"] = calls
    outcome = project.run(*command(server), write_cases(project, {"id": "one", "request": "a"} | case))
    assert outcome.out.splitlines()[0] == (mistake or "m passed 2 of 2 cases (100%).")


@pytest.mark.parametrize(
    ("case", "message"),
    [
        ({"request": "a"}, 'a case needs a "tool": a name, a list of names, or null for no call.'),
        ({"tool": None}, 'a case needs a "request" with text, or "messages" with one from the user.'),
        ({"request": "a", "tool": [7]}, '"tool" must be a tool\'s name, or a list of names.'),
        ({"request": "a", "never": ["find_order"]}, 'there is no tool "find_order". Did you mean "find_orders"?'),
        (
            {"request": "a", "tool": "get_order", "never": "get_order"},
            '"never" takes the names of tools that "tool" does not name.',
        ),
        (
            {"request": "a", "tool": "get_order", "contains": {"numbr": "1"}},
            '"contains" names "numbr", which is no parameter. Did you mean "number"?',
        ),
        (
            {"request": "a", "tool": "get_order", "contains": {"number": "1"}},
            '"contains" looks for text, but "number" holds none. Put it in "arguments".',
        ),
        ({"id": "first", "request": "a", "tool": None}, 'the id "first" is taken, at cases.json:2. Choose another.'),
        (
            {"messages": HISTORY[:3], "tool": None},
            'the call "c2" has no result. Follow it with {"role": "tool", "tool_call_id": ..., "content": ...}.',
        ),
        (
            {"messages": [ASKED, result("c1", "")], "tool": None},
            'message 2: its "tool_call_id" must be the id of a call just before it that has no result yet.',
        ),
        (
            {"messages": [ASKED, {"role": "assistant", "content": "Hi"}], "tool": None},
            '"messages" ends with the model\'s own turn. Remove that, or add a "request".',
        ),
        (
            {"messages": [{"role": "user", "content": [{"type": "image_url"}]}], "tool": None},
            'message 1: its "content" must be text. Write data as JSON text, and leave out images and files.',
        ),
        (
            {"messages": [ASKED, {"role": "assistant", "tool_calls": [call("c1", "")]}], "tool": None},
            'message 2: a call\'s "arguments" must be a JSON object, or the text of one.',
        ),
    ],
)
def test_a_bad_case_in_an_array_gets_its_line(project, server, case, message):
    project.write("cases.json", f'[\n{{"id": "first", "request": "a",\n "tool": null}},\n{json.dumps(case)}\n]')
    assert project.run(*command(server), "--cases=cases.json") == (
        2,
        "",
        f"schemagen: error: cases.json:4: {message}\n",
    )
    assert server.requests == []


@pytest.mark.parametrize("paste", ["- {}", '- Such as "{}", or the like.', "- {}\n          again"])
def test_requests_that_are_pasted_into_a_definition_are_no_evidence(project, server, paste):
    requests = [f"Has parcel {name} left?" for name in "abcdef"]
    against = export(project, "openai", TOOLS)
    pasted = "\n        ".join(paste.format(request.upper().replace(" L", "\n          L")) for request in requests)
    project.write("tools.py", TOOLS.replace("- A known number.", pasted))
    server.script |= dict.fromkeys(requests, lambda body: [ORDER] if "PARCEL" in sent_tools(body) else [])
    cases = write_cases(project, *({"request": request, "tool": "get_order"} for request in requests))
    lines = project.run(*command(server), against, cases).out.splitlines()
    assert lines[3] == "No evidence, because a definition has the request word for word: 6 of the passes."
    assert lines[7:9] == [
        "Won 0 and lost 0 of 1 paired case.",
        "Not compared, because a definition has the request word for word: 6 cases.",
    ]
    assert lines[-1].startswith("Cannot tell")


def test_cases_that_differ_only_in_their_history_are_compared_apart(project, server):
    server.script |= {"a": [], "b": []}
    cases = ({"messages": [{"role": "user", "content": first}], "request": "Yes", "tool": None} for first in "abb")
    outcome = project.run(*command(server), export(project, "openai", TOOLS), write_cases(project, *cases))
    assert "Won 0 and lost 0 of 3 paired cases." in outcome.out.splitlines()


SERVED = f'''
from fastmcp import FastMCP

mcp = FastMCP("shop")

@mcp.tool
def get_order(number: int):
    """Fetch one order.

    Examples:
        "{EXAMPLE_REQUEST}" -> get_order(1042)
        get_order(7)

    Args:
        number: On the receipt.

    Use for:
        - A known number.
    """
'''


@pytest.mark.parametrize(
    ("source", "description"),
    [
        (SERVED, "Fetch one order."),
        (
            SERVED.replace("fastmcp import", "mcp.server.fastmcp import"),
            "Fetch one order.\n\nExamples:\n    get_order(7)\n\nArgs:\n    number: On the receipt.\n\n"
            "Use for:\n    - A known number.",
        ),
    ],
)
def test_the_model_gets_what_the_framework_serves(project, server, source, description):
    project.write("tools.py", source)
    project.run(*command(server), "--no-import", "--require=none")
    assert [body["tools"][0]["function"]["description"] for body in server.requests] == [description]


def test_unchanged_served_tools_get_the_same_requests_on_both_sides(project, server):
    source = SERVED.replace("Examples:", "## Examples").replace("        get_order(7)\n", "")
    unsent = 'Find them.\n\n    Returns:\n        All.\n\n    Examples:\n        "All?" -> find_orders()\n    '
    project.write("tools.py", f'{source}\n@mcp.tool\ndef find_orders():\n    """{unsent}"""\n')
    server.script["All?"] = [FIND]
    flags = "--no-import", "--require=none"
    project.write("old.json", project.run("export", "--provider=openai", "--as-served", *flags).out)
    assert project.run(*command(server), *flags, "--against=old.json", "--jobs=1").status == 0
    assert server.requests[:2] == server.requests[2:]
    assert server.requests[0]["tools"][0]["function"]["description"] == "Fetch one order."


@pytest.mark.parametrize("text", ["", "\r\n", "[]"])
def test_a_file_without_a_case_is_refused(project, server, text):
    project.write("cases.jsonl", text)
    message = "schemagen: error: cases.jsonl: it holds no case. Write one, or leave the file out.\n"
    assert project.run(*command(server), "--cases=cases.jsonl") == (2, "", message)


def test_the_model_gets_no_examples_where_exports_have_none(project, server):
    project.write("pyproject.toml", "[tool.schemagen]\nexamples = false\n")
    project.run(*command(server))
    assert server.requests[0]["tools"] == project.run("export", "--provider=openai").json()


@pytest.mark.parametrize(("provider", "variable"), [("openai", "OPENAI_API_KEY"), ("anthropic", "ANTHROPIC_API_KEY")])
def test_only_a_local_server_needs_no_key(project, server, monkeypatch, provider, variable):
    monkeypatch.delenv(variable)
    monkeypatch.setenv(variable.replace("API_KEY", "BASE_URL"), server.url)
    assert project.run(*command(server, provider)).status == 0
    assert project.run(*command(server, provider)[:-2]) == (
        2,
        "",
        f"schemagen: error: there is no key: set {variable}, or give --base-url for a local server.\n",
    )


def test_a_short_request_with_punctuation_is_quoted_too(project, server):
    project.write("tools.py", TOOLS.replace("- A known number.", "- Parcel, please!"))
    server.script["Parcel, please!"] = [ORDER]
    cases = write_cases(project, {"request": "Parcel, please!", "tool": "get_order"})
    report = project.run(*command(server), cases, "--output-format=json").json()
    assert [case["quoted"] for case in report["cases"]] == [False, True]
