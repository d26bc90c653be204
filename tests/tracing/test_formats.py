"""One conversation in each provider's form, as its SDK's own types write it, and in each way to store it."""

import gzip
import json

import anthropic.types
import pytest
from google.genai import types as gemini
from openai.types.chat import ChatCompletionMessage
from openai.types.responses import ResponseFunctionToolCall
from support.logs import EXPECTED, REQUEST, SCRIPT, TOOLS, as_lines, outline

ASKED = {"role": "user", "content": REQUEST}


def chat_turn(key, name, arguments, result):
    call = {"id": key, "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
    message = ChatCompletionMessage(role="assistant", tool_calls=[call])
    return [message.model_dump(), {"role": "tool", "tool_call_id": key, "content": result}]


def responses_turn(key, name, arguments, result):
    call = ResponseFunctionToolCall(type="function_call", call_id=key, name=name, arguments=json.dumps(arguments))
    return [call.model_dump(), {"type": "function_call_output", "call_id": key, "output": result}]


def anthropic_turn(key, name, arguments, result):
    call = anthropic.types.ToolUseBlock(type="tool_use", id=key, name=name, input=arguments)
    answer = {"type": "tool_result", "tool_use_id": key, "content": [{"type": "text", "text": result}]}
    return [{"role": "assistant", "content": [call.model_dump()]}, {"role": "user", "content": [answer]}]


def gemini_turn(_key, name, arguments, result, **options):
    call = gemini.ModelContent(gemini.Part.from_function_call(name=name, args=arguments))
    answer = gemini.UserContent(gemini.Part.from_function_response(name=name, response={"result": result}))
    return [content.model_dump(mode="json", **options) for content in (call, answer)]


def gemini_rest_turn(*call):
    return gemini_turn(*call, by_alias=True, exclude_none=True)


GEMINI_ASKED = {"role": "user", "parts": [{"text": REQUEST}]}
FORMS = {
    "openai": (ASKED, chat_turn),
    "openai-responses": (ASKED, responses_turn),
    "anthropic": (ASKED, anthropic_turn),
    "gemini": (GEMINI_ASKED, gemini_turn),
    "gemini-openapi": (GEMINI_ASKED, gemini_rest_turn),
}


def messages_of(provider, key="call_{}"):
    asked, turn = FORMS[provider]
    return [asked, *(message for index, call in enumerate(SCRIPT) for message in turn(key.format(index), *call))]


def requests_of(messages):
    """A line for each request, with the history so far and the model's reply."""
    ends = range(1, len(messages) + 1, 2)
    return [{"reply": messages[end : end + 1], "sent": {"messages": messages[:end]}} for end in ends]


STORES = {
    "a list": json.dumps,
    "indented, with CRLF": lambda messages: json.dumps({"a": {"b": [messages]}}, indent=1).replace("\n", "\r\n"),
    "with a BOM": lambda messages: json.dumps(messages).encode("utf-8-sig"),
    "gzipped": lambda messages: gzip.compress(json.dumps(messages).encode()),
    "a message a line": as_lines,
    "wrapped messages": lambda messages: json.dumps([{"at": 1, "message": message} for message in messages]),
    "a request a line": lambda messages: as_lines(requests_of(messages)),
    "retried requests": lambda messages: as_lines(requests_of(messages)[index] for index in (0, 1, 2, 2, 3, 4, 5, 5)),
    "a history that loses its start": lambda messages: as_lines(
        [messages[0], *messages[max(1, end - 6) : end]] for end in range(1, len(messages) + 1, 2)
    ),
}


@pytest.fixture(autouse=True)
def tools(project):
    project.write("tools.py", TOOLS)


@pytest.mark.parametrize("store", STORES)
@pytest.mark.parametrize("provider", FORMS)
def test_each_call_counts_once(project, provider, store):
    project.write("agent.log", STORES[store](messages_of(provider)))
    assert outline(project, "agent.log") == EXPECTED


@pytest.mark.parametrize("provider", FORMS)
def test_without_a_project_the_tools_come_from_the_log(project, provider):
    definitions = project.run("export", "--provider", provider).json()
    project.write("tools.py", "")
    project.write("agent.json", json.dumps({"messages": messages_of(provider), "tools": definitions}))
    assert outline(project, "agent.json") == EXPECTED | {"findings": [(*one[:3], None) for one in EXPECTED["findings"]]}


def test_ids_may_repeat(project):
    project.write("agent.json", json.dumps(messages_of("openai", key="same")))
    assert outline(project, "agent.json") == EXPECTED


@pytest.mark.parametrize("provider", ["openai", "gemini"])
def test_equal_conversations_count_apart_whole_or_interleaved(project, provider):
    messages = messages_of(provider)
    project.write("whole.jsonl", as_lines([messages] * 3))
    project.write("mixed.jsonl", as_lines(request for request in requests_of(messages) for _ in range(3)))
    for file in ("whole.jsonl", "mixed.jsonl"):
        found = outline(project, file)
        assert (found["conversations"], found["calls"]) == (3, 15)


def test_requests_that_only_name_the_previous_response(project):
    first, second = (messages_of("openai-responses", key=f"{name}_{{}}") for name in "ab")
    records = [
        {
            "model": "m",
            "input": [messages[start]] if start else REQUEST + name,
            "output": messages[start + 1 : start + 2],
        }
        for start in range(0, len(first), 2)
        for name, messages in (("a", first), ("b", second))
    ]
    project.write("agent.jsonl", as_lines(records))
    found = outline(project, "agent.jsonl")
    assert (found["conversations"], found["tools"][0]) == (2, ("find_orders", 6, 2, 2))


def test_claude_code_with_a_prefix_a_subagent_and_other_servers(project):
    def lines(messages, kind=None):
        for message in messages:
            line = {"type": message["role"], "sessionId": "s", "uuid": "u", "message": message}
            yield {"type": kind, "sessionId": "s", "uuid": "u", "data": {"message": line}} if kind else line

    ours = [anthropic_turn(f"toolu_{index}", f"mcp__shop__{name}", *rest) for index, (name, *rest) in enumerate(SCRIPT)]
    others = [
        *anthropic_turn("toolu_a", "Bash", {"command": "make"}, "Error: no rule"),
        *anthropic_turn("toolu_b", "mcp__crm__get_order", {"id": "x"}, "{}"),
        *anthropic_turn("toolu_c", "mcp__crm__nothing", {}, "Error: No such tool available"),
    ]
    session = [ASKED, *(message for turn in ours[:-1] for message in turn), *others]
    project.write("logs/s.jsonl", as_lines([{"type": "summary"}, *lines(session), *lines(ours[-1], "progress")]))
    project.write("logs/s/subagents/agent.jsonl", as_lines(lines(ours[-1])))
    assert outline(project, "logs") == {
        "conversations": 1,
        "calls": 8,
        "tools": [
            ("find_orders", 3, 1, 1),
            ("Bash", 1, 1, 0),
            ("get_order", 1, 1, 0),
            ("mcp__crm__get_order", 1, 0, 0),
            ("mcp__crm__nothing", 1, 1, 0),
            ("mcp__shop__search_orders", 1, 1, 0),
            ("cancel_order", 0, 0, 0),
        ],
        "findings": [EXPECTED["findings"][0], ("unknown-tool", "mcp__shop__search_orders", None, None)],
    }


LONG_KEY = "call_0123456789abcdef{}"


@pytest.mark.parametrize("provider", FORMS)
def test_a_reply_on_a_line_of_its_own_counts_once(project, provider):
    lines = ({key: request[key]} for request in requests_of(messages_of(provider)) for key in ("sent", "reply"))
    project.write("agent.jsonl", as_lines(lines))
    assert outline(project, "agent.jsonl") == EXPECTED


def test_requests_with_the_newest_first(project):
    project.write("agent.jsonl", as_lines(reversed(requests_of(messages_of("openai", LONG_KEY)))))
    assert outline(project, "agent.jsonl") == EXPECTED


@pytest.mark.parametrize("key", ["conversation_id", "sessionId"])
def test_lines_that_name_their_conversation(project, key):
    lines = ({key: name, "message": message} for message in messages_of("anthropic") for name in "abc")
    project.write("agent.jsonl", as_lines(lines))
    found = outline(project, "agent.jsonl")
    assert (found["conversations"], found["calls"]) == (3, 15)


def test_a_first_line_that_is_cut_off(project):
    project.write("agent.jsonl", '{"messages": [{"role": "user",\n' + as_lines(messages_of("openai")))
    assert outline(project, "agent.jsonl") == EXPECTED


def span(name, key, parent, attributes):
    pairs = [{"key": key, "value": {"stringValue": value}} for key, value in attributes.items()]
    return {"name": name, "traceId": "t", "spanId": key, "parentSpanId": parent, "attributes": pairs}


def test_spans_of_one_call_with_other_ids_count_once(project):
    call = {"type": "tool_call", "id": "a", "name": "get_order", "arguments": {"number": 7}}
    messages = [{"role": "user", "parts": [{"type": "text", "content": "Hi"}]}, {"role": "assistant", "parts": [call]}]
    run = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "get_order", "gen_ai.tool.call.id": "adk-1"}
    run["gcp.vertex.agent.tool_response"] = '{"error": "No such order."}'
    spans = [
        span("chat", "1", "", {"gen_ai.input.messages": json.dumps(messages)}),
        span("tools/call get_order", "2", "", run),
        span("tools/call get_order", "3", "2", run),
        span("execute_tool (merged)", "4", "", run | {"gen_ai.tool.name": "(merged tools)"}),
    ]
    project.write("spans.json", json.dumps({"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]}))
    found = outline(project, "spans.json")
    assert (found["calls"], found["tools"][0]) == (1, ("get_order", 1, 1, 0))


def test_names_are_masked_where_spans_keep_no_arguments(project):
    failed = span("execute_tool get_order", "1", "", {"gen_ai.operation.name": "execute_tool"})
    failed["status"] = {"code": 2, "message": "No order of Kim was found: lamp"}
    spans = [failed | {"traceId": trace} for trace in "abc"]
    project.write("spans.json", json.dumps({"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]}))
    (finding,) = project.run("trace", "spans.json", "--output-format=json").json()["findings"]
    assert finding["message"] == '"No order of ... was found: ..."'


TWICE = {
    "under two keys": lambda messages: {"messages": messages, "raw": {"history": messages}},
    "the output before its input": lambda messages: {"output": messages, "input": messages[:5]},
    "with the new messages apart": lambda messages: {"new": messages[1:], "all": messages},
    "with the last turn apart": lambda messages: {"all": messages, "last": messages[-2:]},
    "a shortened history": lambda messages: {"all": messages, "window": [messages[0], *messages[-4:]]},
    "each message": lambda messages: [{"message": message, "raw": message} for message in messages],
}


@pytest.mark.parametrize("store", TWICE)
@pytest.mark.parametrize("provider", FORMS)
def test_messages_that_a_record_holds_twice_count_once(project, provider, store):
    project.write("agent.json", json.dumps(TWICE[store](messages_of(provider))))
    assert outline(project, "agent.json") == EXPECTED


def test_a_copy_in_another_format_and_a_reply_that_the_history_has(project):
    chat = messages_of("openai", LONG_KEY)
    project.write(
        "agent.json", json.dumps({"chat": chat, "sent": messages_of("anthropic", LONG_KEY), "reply": chat[-2]})
    )
    assert outline(project, "agent.json") == EXPECTED


def test_conversations_under_their_own_keys_count_apart(project):
    messages = messages_of("openai")
    other = [ASKED | {"content": "And to Lee?"}, *messages[1:]]
    project.write("agent.json", json.dumps({"kim": [messages, messages], "lee": other}))
    found = outline(project, "agent.json")
    assert (found["conversations"], found["calls"]) == (3, 15)


def runs_of(messages, trace):
    """LangSmith's runs of one trace: the root, and for each request a step around a model's run."""
    common = {"trace_id": trace, "session_id": "project"}
    yield common | {"run_type": "chain", "inputs": {"messages": messages[:1]}, "outputs": {"messages": messages}}
    for request in requests_of(messages):
        run = common | {"parent_run_id": trace, "inputs": request["sent"], "outputs": {"messages": request["reply"]}}
        yield from (run | {"run_type": kind} for kind in ("chain", "llm"))


EXPORTS = {
    "oldest first": as_lines,
    "newest first": lambda runs: as_lines(reversed(runs)),
    "one array": json.dumps,
    "roots": lambda runs: as_lines(run for run in runs if "parent_run_id" not in run),
    "models": lambda runs: as_lines(run for run in runs if run["run_type"] == "llm"),
    "nested": lambda runs: as_lines(
        runs[at] | {"outputs": None, "child_runs": runs[at + 1 : at + 13]} for at in (0, 13)
    ),
}


@pytest.mark.parametrize("export", EXPORTS)
@pytest.mark.parametrize("provider", FORMS)
def test_langsmith_runs_count_each_call_once(project, provider, export):
    project.write(
        "runs.json", EXPORTS[export]([run for trace in "ab" for run in runs_of(messages_of(provider), trace)])
    )
    doubled = [(name, *(2 * number for number in numbers)) for name, *numbers in EXPECTED["tools"]]
    assert outline(project, "runs.json") == EXPECTED | {"conversations": 2, "calls": 10, "tools": doubled}


def test_a_langsmith_trace_for_each_turn_of_one_conversation(project):
    messages = messages_of("openai", LONG_KEY)
    project.write("runs.jsonl", as_lines([*runs_of(messages[:5], "a"), *runs_of(messages, "b")]))
    assert outline(project, "runs.jsonl") == EXPECTED
