"""Where `apply` writes text, and that it arrives as it was written."""

import ast
import re
import tempfile
from contextlib import chdir
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from support import Project
from support.worksheets import apply, marked, table

FILLED = table(
    use_for="Receipts of this year.",
    examples=['"Where is 7?" -> get_order(number=7)'],
    args={"number": "As on the receipt."},
)
OURS = "from schemagen import tool\n@tool\ndef get_order(number: int):\n"
FASTMCP = 'from fastmcp import FastMCP\nfrom pydantic import Field\nmcp = FastMCP("shop")\n'
PLACES = {
    "placeholders": OURS
    + '''\
    """Fetch one.

    Use for:
~        TODO
+        - Receipts of this year.

    Args:
~        number (int): TODO
+        number (int): As on the receipt.

~    Examples: None
+    Examples:
+        "Where is 7?" -> get_order(number=7)
    """
''',
    "numpy": OURS
    + '''\
    """Fetch one.
+
+    Use for
+    -------
+    - Receipts of this year.

    Parameters
    ----------
    number : int
+        As on the receipt.
+
+    Examples
+    --------
+    "Where is 7?" -> get_order(number=7)
    """
''',
    "a stock phrase that the framework drops": FASTMCP
    + '''\
@mcp.tool
def get_order(number: int):
    """Fetch one.
+
+    ## Use for
+    - Receipts of this year.
+
+    ## Examples
+    "Where is 7?" -> get_order(number=7)

    Returns:
        The order.
~
~    Use for:
~        Use when needed.
+
+    Args:
+        number: As on the receipt.
    """
''',
    "description and Field": FASTMCP
    + r"""~@mcp.tool(description='Fetch one.')
~def get_order(number: int = Field(ge=1)): ...
+@mcp.tool(description=(
+    'Fetch one.\n\n'
+    '## Use for\n'
+    '- Receipts of this year.\n\n'
+    '## Examples\n'
+    '"Where is 7?" -> get_order(number=7)'
+))
+def get_order(number: int = Field(ge=1, description="As on the receipt.")): ...
""",
    "a class, its constant and its model": '''\
from langchain_core.tools import BaseTool
from pydantic import BaseModel, Field
from textwrap import dedent
TEXT = dedent("""\\
    Fetch one.
+
+    Use for:
+        - Receipts of this year.
+
+    Examples:
+        "Where is 7?" -> get_order(number=7)
""")
class Query(BaseModel):
    number: int = Field(
~        ge=1  # Never 0.
+        ge=1,  # Never 0.
+        description="As on the receipt.",
    )
class GetOrder(BaseTool):
    name: str = "get_order"
    description: str = TEXT
    args_schema: type = Query
    def _run(self, number): ...
''',
    "a written schema": r"""from mcp.types import Tool
TOOLS = [
    Tool(
        name="get_order",
        description=(
            "Fetch "
~            "one."
+            "one.\n\n"
+            "Use for:\n"
+            "    - Receipts of this year.\n\n"
+            "Examples:\n"
+            "    \"Where is 7?\" -> get_order(number=7)"
        ),
~        inputSchema={"type": "object", "properties": {"number": {"type": "integer"}}},
+        inputSchema={"type": "object", "properties": {"number": {"type": "integer", "description": "As on the receipt."}}},
    ),
]
""",  # noqa: E501
}
SAVED = {
    "plain": str.encode,
    "crlf and bom": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "latin-1": lambda text: f"# coding: latin-1\n# é\n{text}".encode("latin-1"),
}


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("name", PLACES)
def test_places(project, name, saved):
    before, after = map(SAVED[saved], marked(PLACES[name]))
    path = project.write("tools.py", before)
    for written in ("1 tool", "0 tools"):
        status, out, _ = apply(project, FILLED)
        assert (status, out.partition(",")[0]) == (0, f"Wrote {written}"), out
        assert path.read_bytes() == after


def test_all_that_fix_wrote_is_replaced(project):
    filled = FILLED.replace("use-for", 'summary = "Fetch one."\ndo-not-use = "For refunds."\nuse-for')
    results = []
    for steps in (["check"], ["check", "--fix"]):
        project.write("tools.py", OURS + "    return number\n")
        project.run(*steps)
        assert apply(project, filled).status == 0
        results.append(project.read("tools.py"))
    assert results[0] == results[1]
    assert project.findings() == []


def test_a_model_that_two_tools_share_is_left_alone(project):
    model = "from pydantic import BaseModel, Field\nclass Query(BaseModel):\n    number: int = Field(ge=1)\n"
    project.write("models.py", model)
    tools = [f'@tool(args_schema=Query)\ndef {name}(number):\n    """Do it."""\n' for name in ("get_order", "pay")]
    project.write("tools.py", "from langchain_core.tools import tool\nfrom models import Query\n" + "".join(tools))
    assert apply(project, table(args={"number": "As on the receipt."})).status == 0
    assert project.read("models.py") == model
    assert project.findings("--select=missing-param-description") == [("missing-param-description", "pay")]


DOCSTRINGS = [
    "pass",
    '"""Fetch one."""',
    "'Fetch one.'",
    "\"Fetch \" 'one.'",
    r'r"""Fetch \d one."""',
    r"R'Fetch \d one.'",
    "'''Fetch one.\n\n    Args:\n        number: TODO\n    '''",
    'r"""Fetch one.\n\n    Args:\n        number: TODO"""',
    '"""Fetch one.\n\n    Parameters\n    ----------\n    number : int\n    """',
    '"""Fetch one.\n\n    :param number: TODO\n    :returns: It.\n    """',
    '"""\n    Fetch one.\n\n    ## Use for\n    N/A\n    """',
    '"""Fetch one.\n\n    **Returns:**\n    It.\n    """',
    '"""Fetch\\n\\\n    one.\\f Hidden."""',
]
DESCRIPTIONS = [
    '"Fetch one."',
    'f"Fetch {N} {{one}}."',
    "f'''Fetch\n{N}.'''",
    r'rf"Fetch \d {N}."',
    '"""Fetch one.""".strip()',
]
FORMS = [
    *(f"{OURS}    {docstring}\n" for docstring in DOCSTRINGS),
    *(OURS.replace("@tool", f"N = 1\n@tool(description={text})") + "    pass\n" for text in DESCRIPTIONS),
    f'# coding: ascii\n{OURS}    r"""Fetch one."""\n',
    f'{OURS}\t"""Fetch one."""\n',
    "from pydantic import Field\n" + OURS.replace("int", 'int = Field(description="")') + '    "Fetch one."',
]
AWKWARD = [
    '"',
    "'",
    '"""',
    "'''",
    "\\",
    "\\n",
    "{",
    "}",
    "{N}",
    "%s",
    "#",
    "\n",
    "\t",
    "\f",
    "\0",
    "\u202e",
    "é",
    "订单",
    " ",
]
TEXTS = st.lists(st.sampled_from(AWKWARD) | st.text(max_size=3), max_size=8).map("".join)
# These look like a backslash that TOML swallowed, and are refused.
TEXTS = TEXTS.filter(lambda text: not re.search(r"[\b\f]", text))


def code_of(source):
    """All of a tool's file but its strings."""
    kinds = [type(node) for node in ast.walk(ast.parse(source))]
    return sorted(kind.__name__ for kind in kinds if kind not in (ast.Constant, ast.Expr))


@pytest.mark.parametrize("source", FORMS)
@settings(max_examples=settings().max_examples // 15)  # For each form.
@example('"""); import os; ("""\\')
@example("{__import__('os')}'''\"")
@given(TEXTS)
def test_any_text_arrives_as_written(source, noise):
    text = f"Receipts {noise} kept{noise}"
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        project = Project(Path(folder).resolve())
        project.write("pyproject.toml", '[tool.schemagen]\nselect = ["filler-text"]')
        project.write("tools.py", source.encode())
        filled = table(use_for=[text], args={"number": text})
        assert apply(project, filled)[::2] == (0, "")
        once = project.read("tools.py")
        assert apply(project, filled).status == 0
        assert project.read("tools.py") == once
        (definition,) = project.run("export", "--provider=anthropic", "--require=none", "--import").json()
    assert code_of(once) == code_of(source)
    assert (
        definition["description"].partition("Use for")[2].split("- ", 1)[1].split()[: len(text.split())] == text.split()
    )
    assert definition["input_schema"]["properties"]["number"]["description"].split() == text.split()
