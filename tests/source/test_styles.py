"""Tools in every style, read from source without their frameworks."""

import pytest
from support.styles import MODEL, SCHEMA, STYLES, function, method

SERVER = "import os\nfrom fastmcp import FastMCP\nmcp = FastMCP('shop')\n"
TWO = "def get_a(n: int): ...\ndef get_b(n: int): ...\n"
NOT_READ = "--select=unresolved,unread-tool"


def export(project, *arguments):
    return project.run("export", "--no-import", "--require=none", "--provider=anthropic", *arguments)


@pytest.mark.parametrize("name", STYLES)
def test_each_style(project, name):
    project.write("tools.py", STYLES[name].source)
    (definition,) = export(project).json()
    assert definition["name"] == "get_order"
    assert list(definition["input_schema"]["properties"]) == ["number", *STYLES[name].optional]
    assert definition["input_schema"]["required"] == ["number"]


@pytest.mark.parametrize(
    "source",
    [
        f"A = {{'type': 'function', 'function': {{'name': 'get_order', 'description': 'Get.', "
        f"'parameters': {SCHEMA}}}}}",
        f"A = [{{'name': 'get_order', 'description': 'Get.', 'input_schema': {SCHEMA}}}]",
        f"A = {{'toolSpec': {{'name': 'get_order', 'description': 'Get.', 'inputSchema': {{'json': {SCHEMA}}}}}}}",
        f"A = {{'get_order': {{'description': 'Get.', 'inputSchema': {SCHEMA}}}}}",
        f"A = {{'get_order': {{'description': 'Get.', 'inputSchema': {SCHEMA}, 'run': print}}}}\n"
        "B = [{'name': k, 'description': v['description'], 'inputSchema': v['inputSchema']} for k, v in A.items()]",
        f"A = [('get_order', {{'description': 'Get.', 'inputSchema': {SCHEMA}, 'run': print}})]\n"
        "B = [{'name': k, 'description': v['description'], 'inputSchema': v['inputSchema']} for k, v in A]",
        f"import kit\nS = {SCHEMA}\nkit.add(name='get_order', description='Get.', parameters=S)",
        f"class Orders:\n    name = 'get_order'\n    description = 'Get.'\n    parameters = {SCHEMA}",
        f"import mcp\nA = [{{'name': 'get_order', 'description': 'Get.', 'inputSchema': {SCHEMA}}}]\n"
        "B = [mcp.Tool(**each) for each in A]",
        "from mcp.types import Tool\nclass Base:\n    def __init__(self, name):\n        self.name = name\n"
        "class Orders(Base):\n    def __init__(self):\n        super().__init__('get_order')\n"
        f"    def describe(self):\n        return Tool(name=self.name, description='Get.', inputSchema={SCHEMA})",
        "from livekit.agents import function_tool\n"
        f"@function_tool(raw_schema={{'name': 'get_order', 'description': 'Get.', 'parameters': {SCHEMA}}})\n"
        "async def run(raw_arguments): ...",
        "from google.genai import types\nA = types.FunctionDeclaration(name='get_order', description='Get.', "
        "parameters=types.Schema(type=types.Type.OBJECT, required=['number'], properties={"
        "'number': types.Schema(type='INTEGER'), 'note': types.Schema(type=types.Type.STRING)}))",
        MODEL.replace("Query(BaseModel):", "get_order(BaseModel):\n    'Get.'") + "model.bind_tools([get_order])",
    ],
    ids=range(13),
)
def test_definitions_written_by_hand(project, source):
    project.write("tools.py", source)
    (definition,) = export(project).json()
    assert definition["name"] == "get_order"
    assert definition["description"] == "Get."
    assert list(definition["input_schema"]["properties"]) == ["number", "note"]
    assert definition["input_schema"]["required"] == ["number"]
    assert project.findings(NOT_READ) == []


def test_an_unread_part_of_a_schema_costs_only_itself(project):
    schema = SCHEMA.replace('"On the receipt."', "describe()")
    project.write("tools.py", f"A = {{'name': 'get_order', 'description': 'Get.', 'input_schema': {schema}}}")
    assert project.names() == ["get_order"]
    assert project.findings(NOT_READ) == [("unresolved", "get_order")]
    assert export(project).status == 2


def test_a_described_tool_whose_function_is_not_known(project):
    project.write("tools.py", "from langchain_core.tools import Tool\nA = Tool('get_order', Api().run, 'Get.')")
    assert project.findings(NOT_READ) == [("unresolved", "get_order")]


def test_bases_and_constants_are_followed_through_the_project(project):
    project.write(
        "base.py",
        f"from langchain_core.tools import BaseTool\n{MODEL}\nNAME = 'get_order'\nclass Base(BaseTool):\n"
        "    args_schema: type = Query\n    def _run(self, **given): ...",
    )
    project.write("tools.py", "import base\nclass Orders(base.Base):\n    name = base.NAME\n    description = 'Get.'")
    (definition,) = export(project).json()
    assert definition["name"] == "get_order"
    assert list(definition["input_schema"]["properties"]) == ["number", "note"]


@pytest.mark.parametrize(
    "source",
    [
        SERVER + TWO + "for name, each in {'get_a': get_a, 'get_b': get_b}.items():\n    mcp.tool(name=name)(each)",
        SERVER + TWO + "def tools():\n    return [get_a, get_b]\nfor each in tools():\n    mcp.add_tool(each)",
        SERVER + "def action(name):\n    def decorate(function):\n        return mcp.tool(name=name)(function)\n"
        "    return decorate\n@action('get_a')\ndef a(n: int): ...\ndef b(n: int): ...\naction('get_b')(b)",
        TWO + "from google.adk.tools import FunctionTool\nA = [FunctionTool(each) for each in (get_a, get_b)]",
        TWO + "from autogen_agentchat.agents import AssistantAgent\nAssistantAgent('a', tools=[get_a] + [get_b])",
    ],
    ids=["dict", "factory", "project decorator", "comprehension", "sum"],
)
def test_loops_factories_and_the_projects_decorators(project, source):
    project.write("tools.py", source)
    assert [definition["name"] for definition in export(project).json()] == ["get_a", "get_b"]


@pytest.mark.parametrize(
    "source",
    [
        SERVER + "if os.environ.get('A'):\n    @mcp.tool\n    def get_order(number: int): ...",
        SERVER + function() + "def setup(is_on):\n    if not is_on:\n        return\n    mcp.add_tool(get_order)",
        SERVER + function() + "def add(server):\n    server.tool(get_order)\nif os.environ.get('A'):\n    add(mcp)",
        "from agno.tools import Toolkit\nclass Shop(Toolkit):\n    def __init__(self, is_on):\n        tools = []\n"
        "        if is_on:\n            tools.append(self.get_order)\n        super().__init__(tools=tools)\n"
        + method(),
    ],
    ids=["if", "guard", "caller", "toolkit"],
)
def test_a_conditional_tool_is_listed_and_checked_but_not_exported_from_source(project, source):
    project.write("tools.py", source)
    assert project.names() == ["get_order"]
    assert project.findings("--select=missing-use-for,unresolved,unread-tool") == [("missing-use-for", "get_order")]
    assert export(project).status == 2


def test_a_function_that_is_rebound_to_a_partial(project):
    rebinding = "from functools import partial\nget_order = partial(get_order, 'prod')\nmcp.tool(get_order)"
    project.write("tools.py", SERVER + function(first="stage: str, ") + rebinding)
    assert list(export(project).json()[0]["input_schema"]["properties"]) == ["number", "note"]


def test_a_computed_name_is_not_judged(project):
    project.write("tools.py", SERVER + "@mcp.tool(name=os.environ['A'])\ndef run(number: int): ...")
    assert project.findings("--select=unresolved,vague-name") == [("unresolved", "run")]


@pytest.mark.parametrize("mode", [[], ["--import"]])
def test_a_decorator_without_wraps(project, mode):
    project.write(
        "tools.py",
        "from mcp.server.mcpserver import MCPServer\nserver = MCPServer('shop')\n"
        "def timed(function):\n    def inner(*args, **kwargs): ...\n    return inner\n"
        "@server.tool()\n@timed\ndef get_a(n: int): ...\n@timed\n@server.tool()\ndef get_b(n: int): ...",
    )
    assert project.findings(NOT_READ, *mode) == [("unresolved", "get_a")]
    assert "note: Put @functools.wraps(function) on the decorator's" in project.run("check", NOT_READ, *mode).out


@pytest.mark.parametrize("mode", ["--import", "--no-import"])
def test_an_override_inherits_its_docstring(project, mode):
    override = "class Shop(Base):\n    @tool\n    def get_order(self, number: int, note: str = ''): ..."
    project.write("tools.py", f"from schemagen import tool\nclass Base:\n{method()}{override}")
    assert export(project, mode).json()[0]["description"] == "Fetch one order."


@pytest.mark.parametrize(
    "source",
    [
        "from elsewhere import tool\n@tool\n" + function(),
        "from elsewhere import Agent\n" + function() + "Agent(model='m', tools=[get_order])",
        "from elsewhere import BaseTool\nclass Orders(BaseTool):\n" + method(name="_run"),
        "from mcp.types import Tool\ndef convert(each):\n    return Tool(name=each.name, inputSchema=each.schema)",
        "from agno.tools import Toolkit\nclass Shop(Toolkit):\n    def __init__(self, name):\n"
        "        super().__init__(tools=[getattr(self, name)])",
    ],
    ids=["decorator", "list", "class", "computed", "toolkit"],
)
def test_what_looks_like_a_tool_and_cannot_be_read(project, source):
    project.write("tools.py", source)
    assert project.findings(NOT_READ) == [("unread-tool", "")]


def test_code_that_only_uses_the_word(project):
    project.write("tools.py", SERVER + "@mcp.tool\n" + function())
    project.write(
        "shed.py",
        """
        class Tool: ...
        class Hammer(Tool):
            name = "hammer"
            description = "Drives nails."
            def run(self): ...
        def saw(plank): "Cut."
        shed = Shed(tools=[Hammer(), saw])
        shed.add_tool(Hammer())
        choice = {"type": "function", "function": {"name": "get_order"}}
        job = {"name": "build", "description": "Build.", "parameters": {"fast": True}}
        def convert(tool):
            return {"name": tool.name, "description": tool.text, "input_schema": tool.schema}
        @server.call_tool()
        def call(name): "Run a tool."
        """,
    )
    assert project.names() == ["get_order"]
    assert project.findings(NOT_READ) == []


FORGOTTEN = """
import enum
from schemagen import Injected, Toolset, tool
from schemagen.adapters.fastmcp import adapt
from fastmcp import FastMCP
class Speed(enum.Enum):
    FAST = "fast"
    "By air."
{}
@tool(name="get_order", read_only=True)
def fetch(user: Injected[str], speed: Speed):
    '''Fetch one order.

    Args:
        speed: How it travels.

    Use for:
        - Questions about an order.
    '''
{}
"""
NOT_SENT = "--select=injected-exposed,options-not-sent,guidance-not-sent,duplicate-name,unresolved,unread-tool"


def test_what_a_framework_does_not_send(project):
    project.write("tools.py", FORGOTTEN.format("mcp = FastMCP('shop')\n@mcp.tool", ""))
    assert {rule for rule, _ in project.findings(NOT_SENT)} == {
        "injected-exposed",
        "options-not-sent",
        "guidance-not-sent",
    }


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "mcp = FastMCP('shop', tools=adapt([fetch]))"),
        ("", "tools = Toolset([fetch])\nmcp = FastMCP('shop', tools=[*adapt(tools)])"),
        ("import tools", "mcp = FastMCP('shop', tools=adapt(Toolset.collect(tools)))"),
        ("mcp = FastMCP('shop')", "for each in adapt(Toolset([fetch])):\n    mcp.add_tool(each)"),
        ("mcp = FastMCP('shop')\n@mcp.tool", "for each in adapt([fetch]):\n    mcp.add_tool(each)"),
    ],
)
def test_adapted_tools_are_on_their_server_and_lose_nothing(project, before, after):
    project.write("tools.py", FORGOTTEN.format(before, after))
    assert project.names("--set=mcp") == ["get_order"]
    assert project.findings(NOT_SENT) == []


def test_a_keyword_that_a_constructor_gives_a_default(project):
    source = """
    from langchain_core.tools import BaseTool
    from pydantic import BaseModel, Field
    class Query(BaseModel):
        text: str = Field(description="What to look for.")
    class Search(BaseTool):
        name: str = "search"
        description: str = "Search."
        def __init__(self, **kwargs):
            kwargs.setdefault("args_schema", Query)
            super().__init__(**kwargs)
        def _run(self, text: str): ...
    """
    project.write("tools.py", source)
    assert project.names() == ["search"]
    assert project.findings("--select=missing-param-description") == []


@pytest.mark.parametrize(
    "member",
    [
        "description: str = Field('Search the manual.')",
        "description: str = Field(default='Search the manual.')",
        "description: str = Field(default_factory=lambda: 'Search the manual.')",
        "@property\n    def description(self):\n        return 'Search the manual.'",
        "def __init__(self, description='Search the manual.', **others):\n"
        "        super().__init__(description=description, **others)",
    ],
)
def test_the_ways_in_which_a_class_gives_its_description(project, member):
    opening = "from langchain_core.tools import BaseTool\nfrom pydantic import Field\nclass Search(BaseTool):\n"
    project.write("tools.py", f"{opening}    name: str = 'search'\n    {member}\n    def _run(self): ...\n")
    (exported,) = project.run("export", "--no-import", "--require=none", "--provider=anthropic").json()
    assert (exported["name"], exported["description"]) == ("search", "Search the manual.")


@pytest.mark.parametrize(
    "registering",
    [
        "tools = [fetch]\ntools += [cancel]\nfor each in tools:\n    mcp.add_tool(each)",
        "tools = [fetch]\ntools.extend([cancel])\nfor each in tools:\n    mcp.add_tool(each)",
        "for each in [one for one in (fetch, cancel)]:\n    mcp.add_tool(each)",
        "import typing\nfor each in typing.cast(list, [fetch, cancel]):\n    mcp.add_tool(each)",
        "def register(server: 'FastMCP'):\n    server.add_tool(fetch)\n    server.add_tool(cancel)",
        "def register(server: FastMCP | None):\n    server.add_tool(fetch)\n    server.add_tool(cancel)",
    ],
)
def test_the_ways_in_which_functions_reach_a_server(project, registering):
    body = "():\n    '''Do it.\n\n    Warning:\n        It cannot be undone.\n    '''\n"  # FastMCP drops the warning.
    opening = f"from fastmcp import FastMCP\nmcp = FastMCP('shop')\ndef fetch{body}def cancel{body}"
    project.write("tools.py", opening + registering)
    assert project.findings(NOT_SENT) == [("guidance-not-sent", "fetch"), ("guidance-not-sent", "cancel")]
