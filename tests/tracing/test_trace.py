"""What `trace` reports, and what it does with bad input."""

import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import REPOSITORY, Project, code_blocks
from support.logs import TOOLS, as_lines, outline

from schemagen.tracing import files


def conversation(request, *calls):
    messages = [{"role": "user", "content": request}]
    for index, (name, arguments, result) in enumerate(calls):
        text = arguments if isinstance(arguments, str) else json.dumps(arguments)
        call = {"id": f"c{index}", "type": "function", "function": {"name": name, "arguments": text}}
        messages.append({"role": "assistant", "content": None, "tool_calls": [call]})
        messages.append({"role": "tool", "tool_call_id": f"c{index}", "content": result})
    return messages


def repaired(name):
    refusal = f"Error: no customer '{name} Lee' (ticket 41{len(name)}, see /var/{name}.log or ask {name}@example.com)"
    return conversation(
        f"I am {name} Lee.",
        ("find_orders", {"customer": f"{name} Lee"}, refusal),
        ("find_orders", {"customer": name}, "[]"),
    )


@pytest.fixture(autouse=True)
def shop(project):
    project.write("tools.py", TOOLS + "\nraise SystemExit('It must never be imported.')\n")
    mistaken = conversation(
        "All of them!",
        ("find_orders", {"customer": "kim", "status": "secret"}, "It went wrong."),
        ("get_orders", {}, "Error: \x1b[31mwhat?"),
        ("get_order", {"number": 1}, "x" * 50_000),
    )
    project.write("agent.jsonl", as_lines([*map(repaired, ("Ann", "Bob", "Carla")), mistaken]))


def test_the_report(project):
    assert project.run("trace", "agent.jsonl") == (
        0,
        "Tool         Calls  Errors  Invalid  Result tokens  Definition tokens\n"
        "find_orders      7       4        1             71                 91\n"
        "get_order        1       0        0         12,500                 53\n"
        "get_orders       1       1        0              5\n"
        "Not called in 4 conversations: cancel_order\n"
        "\n"
        "tools.py:9: recurring-error: find_orders(customer): 3 calls in 3 conversations, first at agent.jsonl"
        ":1\n"
        "  \"Error: no customer '<customer>' (ticket <n>, see <path> or ask <address>)\" The model repaired it "
        "3 times by changing customer alone.\n"
        "\n"
        "tools.py:10: invalid-arguments: find_orders(status): 1 call in 1 conversation, first at agent.jsonl:"
        "4\n"
        '  status: expected one of "open", "shipped", got ...\n'
        "\n"
        "tools.py:14: oversized-result: get_order: 1 call in 1 conversation, first at agent.jsonl:4\n"
        "  Results pass 40,000 characters, and reach 50,000. Return less, or set Toolset(max_result_size=...,"
        ' overflow="truncate").\n'
        "\n"
        "unknown-tool: get_orders: 1 call in 1 conversation, first at agent.jsonl:4\n"
        '  There is no such tool. Did you mean "get_order"?\n'
        "\n"
        "4 conversations, 9 calls, 5 errors and 4 findings.\n",
        "",
    )


def test_json_with_values(project):
    found = project.run("trace", "agent.jsonl", "--output-format=json", "--show-values").json()
    assert found["tools"][2] == {
        "name": "get_orders",
        "file": None,
        "line": None,
        "calls": 1,
        "errors": 1,
        "invalid": 0,
        "result_tokens": 5,
        "definition_tokens": None,
    }
    assert found["findings"][0] == {
        "kind": "recurring-error",
        "tool": "find_orders",
        "parameter": "customer",
        "file": "tools.py",
        "line": 9,
        "count": 3,
        "conversations": 3,
        "message": "\"Error: no customer 'Ann Lee' (ticket 413, see /var/Ann.log or ask Ann@example.com)\" "
        'The model repaired it 3 times by changing customer alone, as from "Ann Lee" to "Ann".',
        "where": ["agent.jsonl:1", "agent.jsonl:2", "agent.jsonl:3"],
    }


@pytest.mark.parametrize(
    ("result", "is_error"),
    [
        ('{"ok": false, "error": "NOT_FOUND", "hint": "No such order."}', True),
        ('{"error": {"code": 404}}', True),
        ('{"content": [{"type": "text", "text": "Error executing tool"}], "isError": false}', True),
        ('{"type": "text", "text": "KeyError: 7"}', True),
        ("meta=None content=[TextContent(type='text', text='Error: gone')] isError=False", True),
        ("<tool_use_error>Gone</tool_use_error>", True),
        ('\n{\n  "result": "Error: gone"\n}', True),
        ('[{"query": "a", "error": "Gone", "success": false}]', True),
        ("{'error': 'Gone'}", True),
        ("No such tool: get_order", True),
        ("Error-free delivery.", False),
        ('{"ok": true, "data": {"error": "late"}}', False),
        ('{"number": 7, "error": "late"}', False),
        ('{"error": null, "number": 7}', False),
        ("Error handling is described in chapter 2.", False),
        ("The parcel is late. Error: wrong address.", False),
    ],
)
def test_an_error_is_known_by_its_start(project, result, is_error):
    project.write("agent.jsonl", as_lines([conversation("Hi", ("get_order", {"number": 7}, result))]))
    assert outline(project, "agent.jsonl")["tools"][0] == ("get_order", 1, is_error, 0)


def test_arguments_are_judged_by_the_schema_in_the_log(project):
    definitions = project.run("export", "--provider=openai", "--no-import").json()
    project.write("tools.py", TOOLS.replace('"shipped"]', '"sent"]'))
    calls = [("find_orders", {"customer": "kim", "status": status}, "[]") for status in ("shipped", "open", "sent")]
    calls += [
        ("get_order", '{"number": ', "?"),
        ("get_order", {"number": 7}, "{}"),
        ("get_order", {"number": True}, ""),
    ]
    project.write("agent.jsonl", as_lines([{"tools": definitions, "messages": conversation("Hi", *calls)}]))
    found = project.run("trace", "agent.jsonl", "--output-format=json").json()
    assert [finding["message"] for finding in found["findings"]] == [
        'status: expected one of "open", "shipped", got ... Today\'s schema accepts that call.',
        "The arguments are not a JSON object.",
        "number: expected integer, got ...",
    ]


def test_a_strict_models_null_is_no_fault(project):
    call = ("find_orders", {"customer": "kim", "status": None}, "[]")
    project.write("agent.jsonl", as_lines([conversation("Hi", call)]))
    assert outline(project, "agent.jsonl")["findings"] == []


def test_repairs_become_cases_that_eval_accepts(project):
    helped = repaired("Dee")
    helped.insert(3, {"role": "user", "content": "Try my first name."})
    later = conversation("Hi", ("get_order", {"number": 1}, "{}")) + repaired("Ann")
    project.write("agent.jsonl", as_lines([helped, later]))
    outcome = project.run("trace", "agent.jsonl", "--write-cases=cases.jsonl")
    assert outcome.err == "Wrote 1 case to cases.jsonl. They hold real text, so a person must review them.\n"
    written = project.read("cases.jsonl")
    case = {"id": "find_orders-1", "messages": later[:4], "tool": "find_orders", "arguments": {"customer": "Ann"}}
    assert json.loads(written) == case
    dry_run = project.run("eval", "--provider=openai", "--no-import", "--cases=cases.jsonl", "--dry-run")
    assert dry_run.out.splitlines()[0] == '"I am Ann Lee." -> find_orders'
    assert project.run("trace", "agent.jsonl", "--write-cases=cases.jsonl") == (
        2,
        "",
        "schemagen: error: cases.jsonl exists, and --write-cases never overwrites. Name a new file.\n",
    )
    assert project.read("cases.jsonl") == written


def test_what_is_cut_off_or_no_conversation_is_counted(project):
    whole = project.run("trace", "agent.jsonl").out
    text = project.read("agent.jsonl")
    project.write("agent.jsonl", f'{text}{{"level": "info"}}\n{"[" * 100_000}\n{text[:90]}')
    assert project.run("trace", "agent.jsonl") == (
        0,
        whole,
        "note: skipped 3 records, cut off or with no conversation.\n",
    )


def test_a_gzip_file_that_is_cut_off_gives_what_it_has(project):
    project.write("agent.jsonl.gz", gzip.compress(project.read("agent.jsonl").encode())[:-8])
    assert outline(project, "agent.jsonl.gz") == outline(project, "agent.jsonl")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"users": [{"role": "user"}]}', "agent.jsonl: no conversation was found in it. schemagen reads JSON and"),
        ("", "agent.jsonl: no conversation was found in it."),
        ("[]\n".encode("utf-16"), "agent.jsonl: it is not UTF-8 text. Save it as UTF-8."),
        (b"\x1f\x8b" + b"x" * 20, "agent.jsonl: cannot read it: Unknown compression method."),
        (
            gzip.compress(b"{}\n" + b"x" * 2_000, mtime=0),
            "agent.jsonl:2: this record is larger than the limit of 1,000",
        ),
        ("[\n" + "1,\n" * 500, "agent.jsonl:1: this record is larger than the limit of 1,000"),
    ],
)
def test_a_file_that_is_no_log(project, monkeypatch, content, message):
    monkeypatch.setattr(files, "MAX_RECORD_BYTES", 1_000)
    project.write("agent.jsonl", content)
    outcome = project.run("trace", "agent.jsonl")
    assert outcome[:2] == (2, "")
    assert outcome.err.startswith(f"schemagen: error: {message}")


WORDS = """role content parts type kind tool_calls function name arguments id tool_call_id tools user assistant tool
tool_use tool_result tool_use_id input function_call function_call_output call_id functionCall functionResponse response
text ai data sessionId message resourceSpans get_order Error: system""".split()
JUNK = st.recursive(
    st.sampled_from([*WORDS, None, 7, True, "\ud800", "{", "{}"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(WORDS), inner, max_size=4),
    max_leaves=8,
)


@given(st.lists(st.tuples(st.integers(0, 4), st.sampled_from(WORDS), JUNK), max_size=4))
def test_a_damaged_log_gives_no_traceback(tmp_path_factory, damage):
    messages = repaired("Ann")
    for position, key, value in damage:
        messages[position][key] = value
    folder = Project(tmp_path_factory.mktemp("logs"))
    log = folder.write("agent.jsonl", as_lines([repaired("Bob"), messages]))
    outcome = folder.run("trace", log, "--output-format=json", f"--write-cases={folder.root / 'cases.jsonl'}")
    assert outcome.json()["calls"] >= 2


def test_the_manuals_loop(project):
    for name in ("order_service.py", "order_log.jsonl"):
        project.write(name, (REPOSITORY / "examples" / name).read_bytes())
    trace, export, evaluate = (block.split()[1:] for block in code_blocks("docs/trace.md", "sh"))
    assert project.run(*trace).out == code_blocks("docs/trace.md", "text")[0]
    project.write("old.json", project.run(*export[:-2]).out)
    assert project.run(*evaluate, "--dry-run").out.splitlines()[-1].startswith("12 requests, ")


def messages_in(project, *calls):
    project.write("agent.jsonl", as_lines(conversation(request, *calls) for request in "abc"))
    found = project.run("trace", "agent.jsonl", "--output-format=json").json()
    return [finding["message"] for finding in found["findings"]]


@pytest.mark.parametrize(
    ("value", "error", "masked"),
    [
        ("Alice", "no row has name=Alice", "no row has name=<customer>"),
        ("张伟", "找不到客户张伟。", "找不到客户<customer>。"),
        ("Hans Straße", "no Hans Straße here", "no <customer> here"),
        ("Alice Smith", "no Smith, Alice", "no <customer>, <customer>"),
        ("some secret " * 300, "cannot find " + "some secret " * 30, "cannot find <customer>"),
        ("kim", "it belongs to “Bob Jones”", "it belongs to “...”"),
    ],
    ids=range(6),
)
def test_values_are_masked_however_an_error_repeats_them(project, value, error, masked):
    assert messages_in(project, ("find_orders", {"customer": value}, f"Error: {error}")) == [f'"Error: {masked}"']


def test_a_mappings_keys_are_masked(project):
    project.write("tools.py", TOOLS.replace("get_order(number: int)", "get_order(shares: dict[str, int])"))
    calls = [("get_order", {"shares": {"kim": "half"}}, ""), ("cancel_order", {"number": 1, "reason": "x"}, "")]
    assert messages_in(project, *calls) == [
        "reason: unknown key. Allowed: number.",
        "shares.<key>: expected integer, got ...",
    ]


def test_a_logged_schema_that_is_invalid_refuses_nothing(project):
    definition = {"name": "other", "input_schema": {"properties": {"size": {"type": "int"}}}}
    record = {"tools": [definition], "messages": conversation("Hi", ("other", {"size": 1}, "Done."))}
    project.write("agent.jsonl", as_lines([record]))
    assert outline(project, "agent.jsonl")["tools"][0] == ("other", 1, 0, 0)


def test_two_sets_with_one_name_of_a_tool(project):
    server = "from fastmcp import FastMCP\n{0} = FastMCP('{0}')\n@{0}.tool\ndef search({0}: str): ...\n"
    project.write("tools.py", server.format("shop") + server.format("crm"))
    calls = [(f"mcp__{name}__search", {name: "x"}, "[]") for name in ("shop", "crm", "crm")]
    project.write("agent.jsonl", as_lines([conversation("Hi", *calls)]))
    assert outline(project, "agent.jsonl")["tools"] == [("search", 2, 0, 0), ("search", 1, 0, 0)]
