"""Tools of a framework that we do not know: reported, and read once the config names it."""

import pytest
from support import closed

NOT_READ = "--select=unresolved,unread-tool,unsupported-type,missing-annotation"
APP = '''
from mcp.server.mcpserver import MCPServer
mcp = MCPServer("shop")
class Tool:
    def apply(self):
        raise NotImplementedError
class Reading(Tool):
    def cached(self): "Look in the cache."
class GetOrderTool(Reading):
    def apply(self, number: int):
        """Fetch one order.

        :param number: On the receipt.
        """
for each in Tool.__subclasses__():
    mcp.tool(name=each.__name__)(each().apply)
'''
MORE = """
from app import Reading
class Bills(Reading):
    name = "count_bills"
    def apply(self):
        "Count the bills."
"""
FUNCTION = "def get_order(number: int): 'Fetch one.'\n"


def reported(project):
    return [(item["message"], item["hint"]) for item in project.run("check", NOT_READ, "--output-format=json").json()]


def exported(project, mode="--no-import"):
    return project.run("export", mode, "--require=none", "--provider=anthropic").json()


@pytest.mark.parametrize("mode", ["--import", "--no-import"])
def test_a_base_class_is_suggested_and_then_read(project, mode):
    project.write("app.py", APP)
    project.write("tools.py", "import app as tool_base\n" + MORE)
    setting = 'base-classes = ["app.Tool.apply"]'
    assert [item for item in reported(project) if "cannot follow" not in item[0]] == [
        (
            f"the class {name} looks like a tool, but how app.Tool makes a definition is not known",
            f"If the signature of apply gives the parameters, add {setting} to [tool.schemagen].",
        )
        for name in ("GetOrderTool", "Bills")
    ]
    project.write("pyproject.toml", f"[tool.schemagen]\n{setting}")
    project.write("tools.py", MORE)
    assert reported(project) == []
    number = {"type": "integer", "description": "On the receipt."}
    assert exported(project, mode) == [
        {"name": "get_order", "description": "Fetch one order.", "input_schema": closed({"number": number}, "number")},
        {"name": "count_bills", "description": "Count the bills.", "input_schema": closed({})},
    ]


def test_a_base_class_needs_its_method(project):
    project.write("pyproject.toml", '[tool.schemagen]\nbase-classes = ["Tool"]')
    assert 'as in "app.Tool.apply", got "Tool"' in project.run("check").err


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("@acme.ai_tool\n" + FUNCTION, "acme.ai_tool"),
        ("@acme.tool_registry.register\n" + FUNCTION, "acme.tool_registry.register"),
        ("@acme.create_action(description='Fetch.')\n" + FUNCTION, "acme.create_action"),
        ("@acme.activity(config={'description': 'Fetch.'})\n" + FUNCTION, "acme.activity"),
        (FUNCTION + "listed = [acme.FunctionTool(get_order)]", "acme.FunctionTool"),
        (FUNCTION + "acme.register_tool(func=get_order)", "acme.register_tool"),
    ],
)
def test_a_decorator_or_call_is_suggested_and_then_read(project, source, name):
    project.write("tools.py", f"import acme\n{source}")
    setting = f'decorators = ["{name}"]'
    assert [hint for _, hint in reported(project)] == [
        f"If it makes a tool of a function's signature, add {setting} to [tool.schemagen]."
    ]
    project.write("pyproject.toml", f"[tool.schemagen]\n{setting}")
    assert reported(project) == []
    assert project.names() == ["get_order"]


@pytest.mark.parametrize(
    "source",
    [
        "spec = acme.ToolSpec(name='get_order', desc='Fetch.')",
        FUNCTION + "acme.Agent(functions=[get_order])",
        "made = acme.FunctionTool(acme.load())",
        "server = acme.FastMCP.from_openapi(acme.SPEC)",
        "import fastmcp\nserver = fastmcp.FastMCP()\nserver.add_transform(acme.Namespace('v1'))",
        "import fastmcp\nouter = fastmcp.FastMCP()\ninner = acme.Server()\nouter.mount(inner, tool_names={'a': 'b'})",
        "made = acme.create_retriever_tool(acme.load(), 'search_docs', 'Search the manual.')",
        "agent = acme.Agent()\nmade = agent.as_tool(tool_name='translate', tool_description='Translate it.')",
        "@acme.register_tool('get_order')\nclass Orders: ...",
        "import acme.schema\nclass Orders(acme.ToolDefinition):\n    @classmethod\n    def create(cls): ...",
    ],
)
def test_other_lookalikes(project, source):
    project.write("tools.py", f"import acme\n{source}")
    assert project.findings(NOT_READ) == [("unread-tool", "")]


@pytest.mark.parametrize(
    "source",
    [
        "from django.contrib import admin\n@admin.action(description='Ship them.')\ndef ship(orders): ...",
        "import acme\ndef ship(): ...\nacme.secure_tool(ship)",
        "import acme\npipeline = acme.Pipeline()\npipeline.add_transform('resize')",
        "import wx\ntoolbar = wx.ToolBar()\ntoolbar.AddTool(1, 'Open', 'icon.png', 'Open a file')",
        "from langchain_core.tools import BaseToolkit\nclass Shop(BaseToolkit):\n    def get_tools(self): 'List.'",
    ],
)
def test_what_is_no_lookalike(project, source):
    project.write("tools.py", "from schemagen import tool\n@tool\n" + FUNCTION)
    project.write("other.py", source)
    assert reported(project) == []


@pytest.mark.parametrize(
    ("parameter", "is_sent"),
    [
        ("context: acme.Context", False),
        ("session: acme.ToolContext | None = None", False),
        ("ctx: Run", False),
        ("ctx", False),
        ("context: str", True),
        ("context: Search", True),
    ],
)
def test_the_context_of_your_own_decorator(project, parameter, is_sent):
    project.write("pyproject.toml", '[tool.schemagen]\ndecorators = ["acme.ai_tool"]')
    classes = "class Run:\n    def log(self): ...\nclass Search(pydantic.BaseModel):\n    text: str\n"
    project.write("tools.py", f"import acme, pydantic\n{classes}@acme.ai_tool\ndef get_order({parameter}): ...")
    assert reported(project) == []
    assert bool(exported(project)[0]["input_schema"]["properties"]) == is_sent


@pytest.mark.parametrize("form", ["{}done = tool(Done)", "@tool\n{}", "{}done = tool('Done')(Done)"])
def test_langchain_makes_a_tool_of_a_model(project, form):
    model = "class Done(pydantic.BaseModel):\n    'All is sent.'\n    done: bool\n"
    project.write("tools.py", "import pydantic\nfrom langchain_core.tools import tool\n" + form.format(model))
    schema = closed({"done": {"type": "boolean"}}, "done")
    assert exported(project) == [{"name": "Done", "description": "All is sent.", "input_schema": schema}]
