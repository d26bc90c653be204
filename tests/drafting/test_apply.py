"""What `apply` refuses, and what it says."""

import ast

import pytest
from support.worksheets import apply, marked, table

TOOLS = '''\
from fastmcp import FastMCP
mcp = FastMCP("shop")
@mcp.tool
def get_order(number: int):
    """Fetch one order."""
    return number
@mcp.tool
def find_orders():
    """Search by customer.

    ## Do not use
    For refunds.
    """
'''
GOOD = table("find_orders", use_for="Receipts that were lost.")
REFUSED = {
    table(examples='"Order 7" -> get_order(number="seven")'): "3: an example does not fit: number: ",
    table(examples='"Order 7" -> get_order(number=open("ran", "w"))'): "3: each example must be a call of this tool",
    table(examples='"Order 7" -> find_orders()'): '3: with the new text, "get_order" has "Examples" text that calls',
    table(do_not_use="By customer; use `find_order`."): '3: there is no tool "find_order". Did you mean "find_orders"?',
    table(use_for="Numbers that were returned by `list_receipts`."): '3: with the new text, "get_order" says',
    table(use_for="Use when needed"): '3: "- Use when needed" would fit any tool.',
    table(use_for="TODO"): '3: "- TODO" is only a placeholder.',
    table(use_for="Old receipts. " * 200): '1: with the new text, "get_order" has a description of 2,8',
    table(summary="Fetch a receipt."): '3: it has "summary" text already.',
    table(use_for=[7]): '3: "use-for" must be text in quotes, or a list of such texts.',
    table(use_fro="Receipts."): '3: "use-fro" is no key of a tool. Did you mean "use-for"?',
    table(args={"numbr": "On it."}): '4: it has no parameter "numbr". Did you mean "number"?',
    table(args={"examples": "On it."}): '4: it has no parameter "examples". Move it above [tool.args].',
    table("get_orders", use_for="Receipts."): '1: the project has no tool of this name. Did you mean "get_order"?',
    table(occurrence=2, use_for="Receipts."): '3: "occurrence" must be 1.',
    table() + 'use-for = "Receipts in C:\\new."\n': "3: TOML took a backslash for an escape.",
    table() + 'use-for = "Receipts that match \\bpaid\\b."\n': "3: TOML took a backslash for an escape.",
    table() + 'use-for = ["Receipts.", "Those in src\\new."]\n': "3: TOML took a backslash for an escape.",
    table() + 'use-for = """Receipts\nin a\\tmp."""\n': "3: TOML took a backslash for an escape.",
    table() + '[tool.args]\nnumber = "Ends in \\r or so."\n': "4: TOML took a backslash for an escape.",
    table(args={"name": "On it."}): '4: it has no parameter "name".',
    table(file="../tools.py", use_for="Receipts."): '2: it is not in "../tools.py" but at tools.py:4.',
}


@pytest.mark.parametrize(("bad", "expected"), REFUSED.items(), ids=range(len(REFUSED)))
def test_a_refused_tool_is_left_and_the_others_are_written(project, bad, expected):
    project.write("tools.py", TOOLS)
    status, out, _ = apply(project, GOOD, bad)
    refusal, total = out.splitlines()
    offset, _, reason = expected.partition(": ")
    assert refusal.startswith(f"w.toml:{5 + int(offset)}: error: ")
    assert refusal.partition(" was left as it is: ")[2].startswith(reason)
    assert (status, total) == (1, "Wrote 1 tool and left 1, adding 10 tokens (estimated).")
    assert project.read("tools.py") == TOOLS.replace(
        "refunds.\n", "refunds.\n\n    ## Use for\n    - Receipts that were lost.\n"
    )
    assert "ran" not in project.files()


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ('@tool(description="Fetch " + "one.")\ndef get_order(): ...', "its description is computed at tools.py:2"),
        (
            'A = "Fetch."\nPROMPT = A * 2\n@tool(description=A)\ndef get_order(): ...',
            "its description at tools.py:2 is shared",
        ),
        (
            'def get_order():\n    "Fetch."\nA = [tool(get_order), tool("pay")(get_order)]',
            "its description at tools.py:3 is shared",
        ),
        ("@tool(description=text())\ndef get_order(): ...", "its text cannot be read from source"),
    ],
)
def test_shared_and_computed_text_is_left(project, source, reason):
    source = f"from langchain_core.tools import tool\n{source}\n"
    project.write("tools.py", source)
    status, out, _ = apply(project, table(use_for="Receipts."))
    assert status == 1
    assert out.startswith(f'w.toml:2: error: "get_order" was left as it is: {reason}')
    assert project.read("tools.py") == source


def test_a_docstring_that_another_tool_inherits_is_left(project):
    source = """\
from schemagen import tool
class Shop:
    @tool
    def get_order(self):
        "Fetch one."
class Outlet(Shop):
    @tool(name="get_bargain")
    def get_order(self): ...
"""
    project.write("tools.py", source)
    assert 'its text is shared with "get_bargain"' in apply(project, table(use_for="Receipts.")).out
    assert project.read("tools.py") == source


def test_text_that_the_framework_would_not_send(project):
    source = 'import agents\n@agents.function_tool(use_docstring_info=False)\ndef get_order(n: int):\n    "Fetch."\n'
    project.write("tools.py", source)
    assert "does not send its docstring" in apply(project, table(use_for="Receipts.")).out
    assert project.read("tools.py") == source


def test_an_authors_words_stay_when_they_stand_on_several_tools(project):
    twin = '@tool\ndef {}():\n    """Do it.\n\n    Use for:\n        - Billing.\n    """\n'
    source = "from schemagen import tool\n" + "".join(map(twin.format, ("get_order", "pay", "refund")))
    project.write("tools.py", source)
    assert apply(project, table(use_for="Lost receipts.")).status == 0
    assert project.read("tools.py") == source.replace("Billing.", "Billing.\n        - Lost receipts.", 1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[[tool]]\nname = "get_order"\nuse-for = ["a "b" c"]\n', "w.toml:3: not TOML: "),
        ('# Mine.\n[tool]\nname = "get_order"\n', 'w.toml:2: "tool" belongs to no tool.'),
        ('use-for = "Receipts."\n', 'w.toml:1: "use-for" belongs to no tool.'),
    ],
)
def test_a_file_that_is_no_worksheet(project, text, message):
    project.write("tools.py", TOOLS)
    status, out, err = apply(project, text)
    assert (status, out) == (2, "")
    assert err.startswith(f"schemagen: error: {message}")


def test_a_worksheet_as_people_save_it(project):
    project.write("tools.py", TOOLS)
    apply(project, GOOD)
    expected = project.read("tools.py")
    project.write("tools.py", TOOLS)
    typed = "\ufeff```toml\n[[Tool]]\nName = 'find_orders'\nfile = '.\\tools.py'\n"
    typed += "Use_For = '''\n  Receipts that\n  were lost.'''\nexamples = ['']\n```\n"
    assert apply(project, typed.replace("\n", "\r\n")).status == 0
    assert project.read("tools.py") == expected


@pytest.mark.parametrize(
    "written", [r"'In src\new.'", r"'''In src\new.'''", r'"In src\\new."', '"""In\nsrc\\\\new."""']
)
def test_a_backslash_that_toml_keeps_is_written(project, written):
    project.write("tools.py", TOOLS)
    assert apply(project, f"{table('find_orders')}use-for = {written} # Not \\new.\n").status == 0
    added = "refunds.\n\n    ## Use for\n    - In src\\\\new.\n"
    assert project.read("tools.py") == TOOLS.replace("refunds.\n", added)


def test_an_empty_worksheet_and_a_diff_write_nothing(project):
    project.write("tools.py", TOOLS)
    assert apply(project, project.run("draft").out) == (0, "Wrote 0 tools, adding 0 tokens (estimated).\n", "")
    project.write("w.toml", GOOD)
    status, out, err = project.run("apply", "w.toml", "--diff")
    assert [line for line in out.splitlines() if line[0] == "+"][1:] == [
        "+",
        "+    ## Use for",
        "+    - Receipts that were lost.",
    ]
    assert (status, err) == (0, "Would write 1 tool, adding 10 tokens (estimated).\n")
    assert project.read("tools.py") == TOOLS


def test_a_read_only_file(project):
    project.write("tools.py", TOOLS).chmod(0o444)
    assert apply(project, GOOD)[:2] == (
        1,
        'w.toml:2: error: "find_orders" was left as it is: tools.py cannot be written: it is read-only.\n'
        "Wrote 0 tools and left 1, adding 0 tokens (estimated).\n",
    )


def test_tools_of_one_name_and_a_teams_section(project):
    project.write("pyproject.toml", "[tool.schemagen]\nrequire = []\nsections.Permissions = {required = true}")
    toolkit = 'class {}:\n    @tool\n    def pay(self):\n        "Pay."\n'
    project.write("tools.py", "from schemagen import tool\n" + toolkit.format("Card") + toolkit.format("Cash"))
    filled = (
        project.run("draft")
        .out.replace("permissions = []", 'permissions = "Owners."', 1)
        .replace("permissions = []", 'permissions = "Clerks."')
    )
    assert apply(project, filled).status == 0
    assert [word for word in project.read("tools.py").split() if word.endswith(("s.", "d:", "h:"))] == [
        "Card:",
        "Owners.",
        "Cash:",
        "Clerks.",
    ]


def test_a_parameter_that_python_cannot_name(project):
    schema = '{"type": "object", "properties": {"from": {"type": "string"}}}'
    project.write(
        "tools.py", f'from mcp.types import Tool\nA = [Tool(name="mail", description="Send it.", inputSchema={schema})]'
    )
    assert """Each as: '"a request" -> {"from": ...}'""" in project.run("draft").out
    assert apply(project, table("mail", examples='"As Kim" -> {"from": "kim"}')).status == 0
    assert project.findings("--select=missing-examples") == []


def test_a_summary_that_would_be_read_as_a_section(project):
    source = "from schemagen import tool\n@tool\ndef get_order(): ...\n"
    project.write("tools.py", source)
    status, out, _ = apply(project, table(summary="Do not use: refunds."))
    assert (status, project.read("tools.py")) == (1, source)
    assert '"Do not use: refunds." would not be read as its "summary".' in out


@pytest.mark.parametrize("flags", [(), ("--set=old",)])
def test_a_draft_of_one_set_reaches_its_own_tool(project, flags):
    before, after = marked('''\
from fastmcp import FastMCP
new = FastMCP("new")
old = FastMCP("old")
@new.tool(name="get_order")
def current():
    """Fetch one order."""
@old.tool(name="get_order")
def archived():
    """Fetch an archived order.
+
+    ## Use for
+    - Lost receipts.
    """
''')
    project.write("tools.py", before)
    worksheet = project.run("draft", "--set=old").out
    project.write("w.toml", worksheet.replace("use-for = []", 'use-for = "Lost receipts."'))
    assert project.run("apply", "w.toml", *flags).status == 0
    assert project.read("tools.py") == after


TOOL_CLASS = """\
from langchain_core.tools import BaseTool
class GetOrder(BaseTool):
    name: str = "get_order"
    description: str = "Unused."
    def _run(self): ...
    def __init__(self, **options):
        {}
"""


@pytest.mark.parametrize(
    "body",
    [
        'super().__init__(description="Fetch one.", **options)',
        'super().__init__(**options)\n        self.description = "Fetch one."',
    ],
)
def test_text_goes_where_a_constructor_sets_the_description(project, body):
    project.write("tools.py", TOOL_CLASS.format(body))
    assert apply(project, table(use_for="Lost receipts.")).status == 0
    written = [node.value for node in ast.walk(ast.parse(project.read("tools.py"))) if isinstance(node, ast.Constant)]
    assert written == ["get_order", "Unused.", ..., "Fetch one.\n\nUse for:\n    - Lost receipts."]


@pytest.mark.parametrize(
    "body",
    [
        'if options:\n            self.description = "Fetch one."',
        'setattr(self, "description", "Fetch one.")',
        'options["description"] = "Fetch one."',
        '...\n    def model_post_init(self, context):\n        self.description = "Fetch one."',
    ],
)
def test_text_that_a_method_may_overwrite_is_not_written(project, body):
    project.write("tools.py", TOOL_CLASS.format(body))
    outcome = apply(project, table(use_for="Lost receipts."))
    assert (outcome.status, project.read("tools.py")) == (1, TOOL_CLASS.format(body))
