"""Each rule's manual, and what all rules share."""

import pytest
from support import REPOSITORY, code_blocks
from support.rules import PREAMBLE, reported

from schemagen import check
from schemagen.lint import all_rules

BLOCKS = code_blocks("docs/rules.md")
BAD = dict(zip(all_rules(), BLOCKS[::2], strict=True))
GOOD = dict(zip(all_rules(), BLOCKS[1::2], strict=True))

# What each bad sample gives, as "line:column message". Lines count from the sample's first.
EXPECTED = {
    "missing-summary": '2:1 "get_order" has no summary',
    "missing-use-for": '2:1 "get_order" does not say when to use it',
    "missing-do-not-use": '2:1 "get_order" does not say when not to use it',
    "missing-param-description": '2:15 "get_order" does not describe its parameter "number"',
    "missing-examples": '2:1 "get_order" has no example',
    "missing-section": '2:1 "refund_order" has no "Permissions" section',
    "missing-annotation": '2:15 "get_order" has no type for its parameter "number"',
    "unsupported-type": '4:28 "get_order" has a parameter "db" that uses the class Database, which has no JSON form',
    "injected-exposed": '6:17 "find_orders" marks the field "Search.user" as Injected, but the model can set any field',
    "invalid-schema": '3:84 "get_order" has an invalid schema: at properties.id.type, "int" is not a type of JSON '
    'Schema, which has "integer"',
    "schema-refused": '3:83 "set_tags" would be refused by openai as it is listed: at properties.tags, an array has '
    'no "items"',
    "invalid-example": '6:9 "get_order" has an example that does not fit: number: required but missing; expected '
    'integer. numbr: unknown key. Did you mean "number"? Allowed: number.',
    "unknown-param": '6:9 "get_order" describes a parameter "order_id" that it does not have',
    "invalid-name": '2:1 "get order" is not a name that providers take',
    "duplicate-name": '5:1 "find_orders" is also the name of the tool at tools.py:13',
    "provider-limit": '5:17 "post_thread" cannot be sent to anthropic-strict at its parameter "root": its type '
    "Comment is recursive",
    "wrong-default": '6:9 "find_orders" says "default: 25" of its parameter "limit", whose default is 50',
    "wrong-optional": '6:9 "list_files" says "Optional folder" of its parameter "folder", which is required',
    "wrong-choices": '2:17 "find_orders" gives its parameter "order" the default "newest", which its schema refuses',
    "unused-param": '2:31 "delete_order" never reads its parameter "preview"',
    "wrong-hint": '2:1 "delete_note" is marked read-only, but says "delete"',
    "missing-hints": '4:1 "delete_note" deletes or writes and carries no hints',
    "stray-escape": r'3:5 "list_files" has "D:\files." in its docstring, where Python makes a control character of a '
    "backslash",
    "unstated-bound": '6:9 "find_orders" says "1-100" of its parameter "limit", but the schema allows any integer',
    "unknown-tool-reference": '3:5 "get_order" says "use `search_orders`", but its set has no tool "search_orders"',
    "guidance-not-sent": '10:5 "get_order" has "Use for" guidance that FastMCP does not send to the model',
    "options-not-sent": '5:1 "cancel_order" sets destructive= in @tool, which FastMCP does not see',
    "vague-name": '2:1 "handle_file" has a name that does not say what it does',
    "similar-names": '6:1 "fetch_user" reads like "get_user", and neither says when to use the other',
    "similar-descriptions": '6:1 "ask_wiki" is described like "search_docs", and neither says when to use the other',
    "filler-text": '5:5 "get_order" has "Do not use" text that says nothing about this tool: '
    '"When another tool is better."',
    "weak-summary": '3:5 "get_order" has a summary that only repeats its name, and nothing says what it returns',
    "weak-param-description": '2:17 "find_orders" describes its parameter "start_date" only by repeating the name, '
    "so a model must guess its format",
    "long-description": '2:1 "get_order" has a description of 88 characters; some clients cut it at 60',
    "string-should-be-enum": '2:17 "find_orders" takes any text for "status", but its description lists its values:'
    " open, shipped, lost",
    "undescribed-enum-value": '2:16 "ship_order" explains none of the values of "tier": t1, t2',
    "too-many-required": '2:1 "book_room" has 5 required parameters',
    "too-many-optional": '2:1 "find_rooms" has 10 optional switches side by side',
    "object-without-example": '5:27 "find_rooms" has no example of its object parameter "amenities"',
    "secret-param": '2:29 "get_forecast" asks the model for the credential "api_key"',
    "withheld-credential": '2:28 "unlock_door" has what looks like a credential in "pin", which is left out of the '
    "definition",
    "variadic-param": '2:29 "find_rooms" has "**amenities", which the model cannot supply',
    "unstable-return": '2:1 "get_order" returns text in some cases, but its return type is a structure',
    "unstated-side-effect": '2:1 "delete_order" is named with "delete" but does not say what it changes',
    "too-many-tools": '8:1 "list_lost_orders" is number 3 in a set of 3 tools',
    "token-budget": '2:1 "count_orders" is the largest in a set of about 84 openai tokens; the budget is 60',
    "unresolved": '2:18 "get_forecast" could not be read whole, in its parameter "days": os.environ depends on the '
    "environment",
    "unread-tool": "3:10 `Tool(**entry)` makes a tool whose name and schema are only known at run time",
    "unused-ignore": "2:34 this ignore comment hides no vague-name finding",
}


def test_the_page_is_generated_from_the_manuals(project):
    assert project.run("rule", "--output-format=markdown").out == (REPOSITORY / "docs/rules.md").read_text("utf-8")


@pytest.mark.parametrize("rule", all_rules())
def test_manual_samples(project, rule):
    assert reported(project, rule, BAD[rule]) == [EXPECTED[rule]]
    assert reported(project, rule, GOOD[rule]) == []


def test_the_rule_command(project):
    assert [line.split()[0] for line in project.run("rule").out.splitlines()] == list(all_rules())
    assert project.run("rule", "vague-name").out.startswith("vague-name (warning)\n\nThe name says nothing of what")
    assert project.run("rule", "vage-name") == (
        2,
        "",
        'schemagen: error: there is no rule "vage-name". Did you mean "vague-name"? '
        "Run `schemagen rule` for the list.\n",
    )


def test_a_manual_says_when_its_rule_needs_python(project):
    note = "It needs Python source, so tools written as JSON are left out."
    assert note in project.run("rule", "variadic-param").out
    assert note not in project.run("rule", "wrong-default").out


@pytest.mark.parametrize("text", ['f"Fetch from {os.name}."', '"Fetch " + os.name + "."', '"{}".format(1).strip()'])
def test_computed_text_is_named_as_the_cause_of_a_missing_summary(project, text):
    assert reported(project, "missing-summary", f"@tool\ndef get_order():\n    {text}") == [
        '2:1 "get_order" has no summary: an f-string or other computed text is not a docstring, '
        "and Python throws it away"
    ]


def test_an_entry_that_only_kwargs_would_take_is_a_warning(project):
    docstring = '"""List.\n\n    Args:\n        folder: Where.\n    """'
    project.write("tools.py", f"{PREAMBLE}@tool\ndef list_files(**kwargs):\n    {docstring}")
    (finding,) = check(select=["unknown-param"])
    assert finding.severity == "warning"
    assert finding.message == '"list_files" describes a parameter "folder" that it does not have'


def test_kwargs_beside_an_args_schema_is_fine(project):
    source = (
        "import langchain_core.tools\nclass Query(BaseModel):\n    text: str\n"
        "@langchain_core.tools.tool(args_schema=Query)\ndef find_orders(**kwargs): ..."
    )
    assert reported(project, "variadic-param", source) == []


def test_what_a_framework_leaves_out_or_exposes_is_mended_by_adapt(project):
    source = '''
mcp = FastMCP("shop")

@mcp.tool
@tool(read_only=True)
def get_order(user: Injected[str]):
    """Fetch the latest order.

    Examples:
        get_order()
    """
'''
    project.write("tools.py", PREAMBLE + source)
    rules = ["injected-exposed", "options-not-sent", "guidance-not-sent"]
    line = "give it to FastMCP as tools=adapt([get_order]), after: from schemagen.adapters.fastmcp import adapt"
    hints = {finding.rule: finding.hint.partition(" Or ")[2] for finding in check(select=rules)}
    assert hints == dict.fromkeys(rules, line)


def test_the_hint_for_a_placeholder_says_to_replace_it(project):
    project.write("tools.py", f'{PREAMBLE}@tool\ndef get_order(number: int):\n    """Fetch one order."""\n')
    findings = project.run("check", "--fix", "--output-format=json").json()
    assert {finding["rule"]: finding["hint"] for finding in findings} == {
        "missing-use-for": "Replace the TODO with the requests this tool is right for.",
        "missing-do-not-use": "Replace the TODO with the look-alike cases and the tool to use for them.",
        "missing-param-description": "Replace the TODO with what the parameter means and what form it takes.",
        "missing-examples": "Replace the TODO with a user's request and the call that answers it.",
    }


def test_advice_after_a_sample_call_is_a_sentence_of_its_own(project):
    project.write("tools.py", f'{PREAMBLE}@tool(description="Fetch one order.")\ndef get_order(number: int): ...\n')
    (finding,) = project.run("check", "--select=missing-examples", "--output-format=json").json()
    assert finding["hint"].endswith("get_order(...). Put it in the description= text, which replaces the docstring.")
