"""`--fix`."""

import ast
import json
from textwrap import dedent

import pytest
from support import GET_ORDER

BARE = 'from schemagen import tool\n@tool\ndef get_order():\n    """Fetch one by number."""\n'


def test_a_placeholder_cannot_be_baselined(project):
    project.write("tools.py", BARE)
    project.run("check", "--fix")
    assert project.run("check", "--write-baseline").status == 1
    assert json.loads(project.read("schemagen-baseline.json"))["findings"] == []


OURS = "from schemagen import tool\n@tool\ndef get_order(number: int, note: str):\n"
THEIRS = 'from fastmcp import FastMCP\nmcp = FastMCP("shop")\n@mcp.tool\ndef get_order(number: int, note: str):\n'
# A line that --fix adds starts with "+".
FIXES = {
    "google": OURS
    + '''\
    """Fetch one.
+
+    Use for:
+        TODO
+
+    Do not use:
+        TODO

    Args:
        number: On the receipt.
+        note: TODO

    Returns:
        It.
+
+    Examples:
+        TODO
    """
''',
    "numpy": OURS
    + '''\
    """Fetch one. Use this when asked. Never use it twice. Example: get_order(1, "")

    Parameters
    ----------
    number : int
        On the receipt.
+    note
+        TODO
    """
''',
    "sphinx": OURS
    + '''\
    """Fetch one. Use this when asked. Never use it twice. Example: get_order(1, "")

    :param number: On the receipt.
+    :param note: TODO
    :returns: It.
    """
''',
    "entries under another heading": OURS
    + '''\
    """Fetch one. Never use it twice. Example: get_order(1, "")
+
+    Use for:
+        TODO

    In the shop:
        Parameters:
        - number: On the receipt.
+        - note: TODO
    """
''',
    "table": OURS
    + '''\
    """Fetch one. Use this when asked. Never use it twice. Example: get_order(1, "")

    | Name | Type | Description |
    |---|---|---|
    | number | int | On the receipt. |
+    | note |  | TODO |
    """
''',
    "tags": OURS
    + '''\
    """Fetch one. Use this when asked. Never use it twice. Example: get_order(1, "")

    <parameters>
    <param name="number">On the receipt.</param>
+    <param name="note">TODO</param>
    </parameters>
    """
''',
    "empty headings": OURS
    + '''\
    """Fetch one. Use this when asked. Never use it twice.

    Examples:
+        TODO
+
+    Args:
+        number: TODO
+        note: TODO
    """
''',
    "no docstring": OURS
    + '''\
+    """TODO: say what the tool does.
+
+    Use for:
+        TODO
+
+    Do not use:
+        TODO
+
+    Args:
+        number: TODO
+        note: TODO
+
+    Examples:
+        TODO
+    """
    return "é"
''',
    "a framework that cuts": THEIRS
    + '''\
    """Fetch one.
+
+    ## Use for
+    TODO
+
+    ## Do not use
+    TODO
+
+    ## Examples
+    TODO

    Args:
        number: On the receipt.
+        note: TODO
    """
''',
}
SAVED = {
    "plain": str.encode,
    "crlf and bom": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "tabs": lambda text: text.replace("    ", "\t").encode(),
    "latin-1": lambda text: f"# coding: latin-1\n{text}".encode("latin-1"),
}


def before_and_after(marked):
    lines = marked.splitlines(keepends=True)
    return "".join(line for line in lines if line[0] != "+"), "".join(line.removeprefix("+") for line in lines)


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("name", FIXES)
def test_fix(project, name, saved):
    before, after = map(SAVED[saved], before_and_after(FIXES[name]))
    path = project.write("tools.py", before)
    for _ in range(2):
        assert project.run("check", "--fix").status == 1
        assert path.read_bytes() == after


@pytest.mark.parametrize(
    "rest",
    [
        ': """Fetch one."""',
        ": return 1",
        ":\n    'Fetch \\'one\\'.'",
        ':\n    r"""Fetch \\d."""; x = number',
        ':\n    """Fetch\\n\\\n    one.\\f Hidden."""',
        ':\n    ""',
        ':\n    "Fetch " "one."',
        ":\n    @wrap\n    def inner(): return number",
    ],
)
def test_fix_on_odd_docstrings(project, rest):
    def without_docstring(source):
        tree = ast.parse(source)
        del tree.body[1].body[: ast.get_docstring(tree.body[1]) is not None]
        return ast.dump(tree)

    source = f"from schemagen import tool\n@tool\ndef get_order(number: int){rest}"
    project.write("tools.py", source)
    findings = project.run("check", "--fix", "--output-format=json").json()
    fixed = project.read("tools.py")
    assert {finding["message"].rpartition(": ")[2] for finding in findings} == {"it has only a placeholder"}
    assert without_docstring(fixed) == without_docstring(source)
    project.run("check", "--fix")
    assert project.read("tools.py") == fixed


def test_fix_writes_into_a_description_and_a_field(project):
    opening = "from pydantic import Field\nfrom schemagen import tool\n"
    project.write("tools.py", opening + '@tool(description="Fetch one.")\ndef get_order(number: int = Field(1)): ...\n')
    project.run("check", "--fix", "--require=use-for,args")
    assert project.read("tools.py") == opening + dedent(r"""
        @tool(description=(
            "Fetch one.\n\n"
            "Use for:\n"
            "    TODO"
        ))
        def get_order(number: int = Field(1, description="TODO")): ...
    """).removeprefix("\n")


def test_fix_warns_that_a_framework_sends_placeholders(project):
    project.write("tools.py", before_and_after(FIXES["a framework that cuts"])[0])
    assert project.run("check", "--fix").err == (
        "Added placeholders to 1 tool in 1 file.\n"
        "warning: FastMCP will send these TODO placeholders to the model. Fill them in.\n"
    )


def test_diff_of_one_tool_changes_nothing(project):
    project.write("tools.py", BARE + "@tool\ndef list_orders(): ...\n")
    before = project.files()
    patch = '''\
        --- a/tools.py
        +++ b/tools.py
        @@ -1,6 +1,10 @@
         from schemagen import tool
         @tool
         def get_order():
        -    """Fetch one by number."""
        +    """Fetch one by number.
        +
        +    Use for:
        +        TODO
        +    """
         @tool
         def list_orders(): ...
    '''
    assert project.run("check", "--fix", "--diff", "--tool=get_order", "--require=use-for")[:2] == (1, dedent(patch))
    assert project.files() == before


@pytest.mark.parametrize("docstring", [r'"""Split on \r or \n."""', r'"Split on \r\n, \x0d or \N{BULLET}."'])
def test_fix_on_escaped_line_ends(project, docstring):
    project.write("tools.py", f"from schemagen import tool\n@tool\ndef split_text(text: str):\n    {docstring}\n")
    findings = project.run("check", "--fix", "--output-format=json").json()
    assert {item["message"].rpartition(": ")[2] for item in findings if item["severity"] == "error"} == {
        "it has only a placeholder"
    }


@pytest.mark.parametrize(
    ("definition", "reason"),
    [
        ("def get_bill(): \\\n    return 1\n", "its text has no safe place for more"),
        (
            'def get_bill():\n    f"Fetch {1}."\n',
            "an f-string stands where its docstring belongs, so make that a plain string first",
        ),
    ],
)
def test_fix_passes_over_one_tool_and_fixes_the_rest(project, definition, reason):
    before, after = before_and_after(FIXES["google"])
    project.write("tools.py", f"{before}@tool\n{definition}")
    line = before.count("\n") + 2
    assert project.run("check", "--fix").err == (
        f'tools.py:{line}: note: "get_bill" was left as it is: {reason}.\nAdded placeholders to 1 tool in 1 file.\n'
    )
    assert project.read("tools.py") == f"{after}@tool\n{definition}"


def test_fix_follows_the_teams_sections(project):
    project.write(
        "pyproject.toml",
        """
        [tool.schemagen.sections]
        Permissions = {required = true}
        use-for = {headings = ["Reach for this when"]}
        """,
    )
    before = GET_ORDER.replace("Use for:", "Reach for this when:")
    project.write("tools.py", before)
    for _ in range(2):
        assert project.findings("--fix") == [("missing-section", "get_order")]
        assert project.read("tools.py") == before.replace("    Args:", "    Permissions:\n        TODO\n\n    Args:")


def test_fix_leaves_json_alone(project):
    text = '[{"name": "get_order", "description": "Fetch one by number.", "inputSchema": {"type": "object"}}]'
    project.write("tools.json", text)
    assert project.run("check", "--fix", "tools.json").err.splitlines()[0] == (
        'tools.json:1: note: "get_order" was left as it is: it is written as JSON, so add the text to its description.'
    )
    assert project.read("tools.json") == text
