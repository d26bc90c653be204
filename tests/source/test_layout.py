"""Layout never decides what is found, and the search of the text misses nothing that the whole tree shows."""

import ast
import io
import keyword
import random
import tokenize

import pytest
from support.styles import SCHEMA, STYLES, function

from schemagen.source.discovery import search

SERVER = "from fastmcp import FastMCP\napp = FastMCP('shop')\n"
SOURCES = {name: style.source for name, style in STYLES.items()} | {
    "alias": SERVER + "register = app.tool\n" + function() + "register(get_order)",
    "partial": SERVER + "from functools import partial\nmark = partial(app.tool)\n" + function() + "mark(get_order)",
    "passed": SERVER + function() + "def add(server):\n    server.add_tool(get_order)\nadd(app)",
    "mounted": SERVER + "inner = FastMCP('old')\napp.mount(inner, 'old')\n@inner.tool\n" + function(),
    "removed": SERVER + "@app.tool\ndef drop(): ...\napp.remove_tool('drop')\n@app.tool()\n" + function(),
    "agent": "from google.adk.agents import Agent\n" + function() + "agent = Agent(tools=[get_order])",
    "by position": "from langchain.agents import create_agent\n" + function() + "create_agent('m', [get_order])",
    "set": "from schemagen import Toolset\n" + function() + "made = Toolset([get_order]).prefixed('a_')",
    "dict": f"A = {{'name': 'get_order', 'description': 'Get.', 'input_schema': {SCHEMA}}}",
    "envelope": f"A = {{'type': 'function', 'function': {{'name': 'get_order', 'parameters': {SCHEMA}}}}}",
    "class": f"class Orders:\n    name = 'get_order'\n    description = 'Get.'\n    parameters = {SCHEMA}",
    "after a text": "from google.adk.agents import Agent\n"
    + function()
    + "Agent(name='''\n# Rules''', tools=[get_order])",
    "error base": "from acme import BaseTool, Error\nclass Orders(Error, BaseTool):\n    def run(self): ...",
    "unknown call": "from acme import FunctionTool\n" + function() + "FunctionTool(get_order)",
    "unknown action": "import acme\n@acme.registry.action('Fetch one.')\n" + function(),
    "unknown base": "from acme import BaseTool\nclass Orders(BaseTool):\n    def run(self): ...",
}
GAPS = ("", " ", "  ", "\t", " \\\n  ")
GAPS_IN_BRACKETS = (*GAPS, "\n", "\n\n    ", "  # A (remark), with: marks.\n")


def with_aliases(source):
    """Import the frameworks' names under others."""
    tree = ast.parse(source)
    aliases = {}
    for statement in tree.body:
        if isinstance(statement, ast.ImportFrom) and statement.module != "acme":
            for alias in statement.names:
                aliases[alias.asname or alias.name] = alias.asname = f"name_{len(aliases)}"
    for node in ast.walk(tree):
        if isinstance(node, ast.Name):
            node.id = aliases.get(node.id, node.id)
    return ast.unparse(tree)


def with_brackets(source, chance):
    """Put brackets around some of the expressions."""
    lines = [list(line) for line in source.encode().decode("latin-1").split("\n")]
    for node in ast.walk(ast.parse(source)):
        is_read = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
        if is_read and isinstance(node, ast.Name | ast.Attribute | ast.Call | ast.List) and chance.random() < 0.3:
            lines[node.lineno - 1][node.col_offset] = "(" + lines[node.lineno - 1][node.col_offset]
            lines[node.end_lineno - 1][node.end_col_offset - 1] += ")"
    return "\n".join(map("".join, lines)).encode("latin-1").decode()


def with_gaps(source, chance):
    """Put spaces, line breaks, backslashes and comments between the tokens."""
    text, depth, previous = "", 0, None
    for token in tokenize.generate_tokens(io.StringIO(source + "\n").readline):
        if token.type == tokenize.NEWLINE:
            text, previous = text + "\n", None
        elif token.string.strip():
            gap = chance.choice(GAPS_IN_BRACKETS if depth else GAPS)
            if previous is None:
                gap = token.line[: token.start[1]]
            elif previous.isidentifier() and (keyword.iskeyword(previous) or token.type != tokenize.OP):
                gap = gap or " "
            text += gap + token.string
            depth += (token.string in ("(", "[", "{")) - (token.string in (")", "]", "}"))
            previous = token.string
    return text


def found_in(project, source):
    project.write("tools.py", source.encode())
    export = project.run("export", "--no-import", "--require=none", "--provider=mcp", "--out=out")
    table = project.run("list", "--no-cache")
    names = [line.split()[0] for line in table.out.splitlines()[1:-1]]
    return export.status, names, table.out.splitlines()[-1:], table.err.count("[unread-tool]")


@pytest.mark.parametrize("name", SOURCES)
def test_the_same_is_found_in_any_layout(project, monkeypatch, name):
    with monkeypatch.context() as patch:
        patch.setattr(search, "promising_lines", lambda module, *_: list(range(1, len(module.lines) + 1)))
        unfiltered = found_in(project, SOURCES[name])
    assert unfiltered[1] or unfiltered[3]
    assert found_in(project, SOURCES[name]) == unfiltered
    chance = random.Random(name)
    for turn in range(4):
        plain = with_aliases(SOURCES[name]) if turn % 2 else SOURCES[name]
        source = with_gaps(with_brackets(plain, chance), chance)
        assert ast.dump(ast.parse(source)) == ast.dump(ast.parse(plain))
        assert found_in(project, source) == unfiltered, source
