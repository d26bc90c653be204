"""A small tool in each style. The ordinary suite reads these from source, and tests/frameworks runs them.

Each defines `get_order`, with a required `number` and, unless it says otherwise, an optional `note`.
"""

from typing import NamedTuple

DOC = '''"""Fetch one order.

    Args:
        number: On the receipt.
        note: For the packer.
    """'''
METHOD_DOC = DOC.replace("\n    ", "\n        ")
SIGNATURE = 'number: int, note: str = "none"'
MODEL = """
from pydantic import BaseModel, Field
class Query(BaseModel):
    number: int = Field(description="On the receipt.")
    note: str = Field("none", description="For the packer.")
"""
SCHEMA = """{
    "type": "object",
    "properties": {"number": {"type": "integer", "description": "On the receipt."}, "note": {"type": "string"}},
    "required": ["number"],
}"""
ATTRIBUTES = 'name: str = "get_order"\n    description: str = "Fetch one order."'


class Style(NamedTuple):
    package: str
    source: str
    sent: str
    """An expression for the name and the schema that the framework sends."""
    live: str | None = "[get_order]"
    """An expression for what a `Toolset` is given, where there is a function to run."""
    optional: tuple[str, ...] = ("note",)


def function(extra="", *, name="get_order", first="", prefix="def"):
    return f"{prefix} {name}({first}{SIGNATURE}{extra}) -> str:\n    {DOC}\n    return str(number)\n"


def method(extra="", *, name="get_order", first="", prefix="def"):
    return (
        f"    {prefix} {name}(self, {first}{SIGNATURE}{extra}) -> str:\n        {METHOD_DOC}\n"
        "        return str(number)\n"
    )


def from_keywords(name="get_order"):
    return f'def {name}(**given) -> str:\n    """Fetch one order."""\n    return str(given["number"])\n'


_FASTMCP = (
    "from fastmcp import FastMCP, Context\nfrom fastmcp.dependencies import Depends, Shared\n"
    "mcp = FastMCP('shop')\ndef connect(): ...\n"
)
_LANGCHAIN_SENT = (
    "openai(__import__('langchain_core.utils.function_calling', fromlist=['_']).convert_to_openai_tool({}))"
)
_LANGCHAIN_CLASS = "from langchain_core.tools import BaseTool\n{}\nclass Orders(BaseTool):\n    " + ATTRIBUTES + "\n"
_CREWAI_CLASS = _LANGCHAIN_CLASS.replace("langchain_core", "crewai")
_PYDANTIC_AI_SENT = "({0}.tool_def.name, {0}.tool_def.parameters_json_schema)"
_STRANDS_SENT = "(get_order.tool_name, get_order.tool_spec['inputSchema']['json'])"
_SMOLAGENTS_SENT = "openai(__import__('smolagents').models.get_tool_json_schema({}))"
_CLAUDE = "from claude_agent_sdk import tool, create_sdk_mcp_server\n"
_CLAUDE_BODY = (
    "async def fetch(args):\n    return str(args['number'])\nserver = create_sdk_mcp_server('s', tools=[fetch])"
)

STYLES = {
    "fastmcp decorator": Style(
        "fastmcp",
        _FASTMCP
        + "@mcp.tool(name='get_order', annotations={'readOnlyHint': True})\n"
        + function(", db: str = Depends(connect), pool: str = Shared(connect), ctx: Context = None", name="fetch"),
        "listed(mcp)",
        "[fetch]",
    ),
    "mcp decorator": Style(
        "mcp",
        "from typing import Annotated\nfrom mcp.server.mcpserver import MCPServer, Context, Resolve\n"
        "def find_user() -> str: ...\nserver = MCPServer('shop')\n@server.tool()\n"
        + function(first="ctx: Context, user: Annotated[str, Resolve(find_user)], "),
        "listed(server)",
    ),
    "mcp by hand": Style(
        "mcp",
        f"from mcp.types import Tool\nTOOLS = [Tool(name='get_order', description='Fetch one.', inputSchema={SCHEMA})]",
        "(TOOLS[0].name, TOOLS[0].input_schema)",
        live=None,
    ),
    "mcp from a model": Style(
        "mcp",
        f"import enum\nfrom mcp import types\n{MODEL}\nclass Names(str, enum.Enum):\n    GET = 'get_order'\n"
        "def list_tools():\n"
        "    return [types.Tool(name=Names.GET, description='Fetch one.', inputSchema=Query.model_json_schema())]",
        "(list_tools()[0].name, list_tools()[0].input_schema)",
        live=None,
    ),
    "langchain decorator": Style(
        "langchain_core",
        "from langchain_core.tools import tool\nfrom langchain_core.runnables import RunnableConfig\n@tool\n"
        + function(", callbacks=None", first="config: RunnableConfig, "),
        _LANGCHAIN_SENT.format("get_order"),
    ),
    "langchain model": Style(
        "langchain_core",
        f"from langchain_core.tools import tool\n{MODEL}\n@tool(args_schema=Query)\n{from_keywords()}",
        _LANGCHAIN_SENT.format("get_order"),
    ),
    "langchain json": Style(
        "langchain_core",
        f"from langchain_core.tools import tool\n@tool(args_schema={SCHEMA})\n{from_keywords()}",
        _LANGCHAIN_SENT.format("get_order"),
    ),
    "langchain class": Style(
        "langchain_core",
        _LANGCHAIN_CLASS.format("") + method(", run_manager=None", name="_run"),
        _LANGCHAIN_SENT.format("Orders()"),
        "[Orders()]",
    ),
    "langchain class with a model": Style(
        "langchain_core",
        _LANGCHAIN_CLASS.format(MODEL)
        + "    args_schema: type[BaseModel] = Query\n    def _run(self, **given):\n        return str(given['number'])",
        _LANGCHAIN_SENT.format("Orders()"),
        "[Orders()]",
    ),
    "langchain bind_tools": Style(
        "langchain_core",
        function() + "def make(model):\n    return model.bind_tools([get_order])",
        _LANGCHAIN_SENT.format("get_order"),
    ),
    "pydantic-ai tool object": Style(
        "pydantic_ai",
        "from pydantic_ai import Tool\n" + function(first="anything, ") + "made = Tool(get_order, takes_ctx=True)",
        _PYDANTIC_AI_SENT.format("made"),
        "[made]",
    ),
    "pydantic-ai decorator": Style(
        "pydantic_ai",
        "from pydantic_ai import FunctionToolset\nkit = FunctionToolset()\n@kit.tool\n" + function(first="anything, "),
        _PYDANTIC_AI_SENT.format("kit.tools['get_order']"),
        "collect(kit)",
    ),
    "pydantic-ai json": Style(
        "pydantic_ai",
        f"from pydantic_ai import Tool\n{from_keywords('fetch')}"
        f"made = Tool.from_schema(fetch, 'get_order', 'Get an order.', {SCHEMA})",
        _PYDANTIC_AI_SENT.format("made"),
        "[made]",
    ),
    "openai agents": Style(
        "agents",
        "from agents import function_tool, RunContextWrapper\n@function_tool(strict_mode=False)\n"
        + function(first="ctx: RunContextWrapper, "),
        "(get_order.name, get_order.params_json_schema)",
    ),
    "strands decorator": Style(
        "strands", "from strands import tool\n@tool(context='here')\n" + function(first="here, agent, "), _STRANDS_SENT
    ),
    "strands json": Style(
        "strands",
        f"from strands import tool\n@tool(inputSchema={{'json': {SCHEMA}}})\n{from_keywords()}",
        _STRANDS_SENT,
    ),
    "strands module": Style(
        "strands",
        f"TOOL_SPEC = {{'name': 'get_order', 'description': 'Fetch one.', 'inputSchema': {{'json': {SCHEMA}}}}}\n"
        "def get_order(tool, **kwargs): ...",
        "[(tool.tool_name, tool.tool_spec['inputSchema']['json']) for tool in "
        "__import__('strands.tools.loader', fromlist=['_']).load_tools_from_module(this_module, 'get_order')][0]",
        live=None,
    ),
    "smolagents decorator": Style(
        "smolagents", "from smolagents import tool\n@tool\n" + function(), _SMOLAGENTS_SENT.format("get_order")
    ),
    "smolagents class": Style(
        "smolagents",
        f"from smolagents import Tool\nclass Orders(Tool):\n    {ATTRIBUTES}\n    output_type = 'string'\n"
        "    inputs = {'number': {'type': 'integer', 'description': 'On the receipt.'},\n"
        "        'note': {'type': 'string', 'description': 'For the packer.', 'enum': ['none'], 'nullable': True}}\n"
        + method(name="forward"),
        _SMOLAGENTS_SENT.format("Orders()"),
        "[Orders()]",
    ),
    "anthropic decorator": Style(
        "anthropic",
        "from anthropic import beta_tool\n@beta_tool\n" + function(),
        "(get_order.name, get_order.input_schema)",
    ),
    "anthropic model": Style(
        "anthropic",
        f"from anthropic import beta_tool\n{MODEL}\n@beta_tool(input_schema=Query)\n{from_keywords()}",
        "(get_order.name, get_order.input_schema)",
    ),
    "adk list": Style(
        "google.adk",
        "from google.adk.agents import Agent\nfrom google.adk.tools import FunctionTool, ToolContext\n"
        + function(first="here: ToolContext, ")
        + "def make():\n    return Agent(name='shop', tools=[get_order])",
        "declared(FunctionTool(get_order))",
    ),
    "adk tool object": Style(
        "google.adk",
        "from google.adk.tools import FunctionTool\n"
        + function(", tool_context=None")
        + "made = FunctionTool(func=get_order)",
        "declared(made)",
        "[made]",
    ),
    "claude types": Style(
        "claude_agent_sdk",
        f"{_CLAUDE}@tool('get_order', 'Fetch one order.', {{'number': int}})\n{_CLAUDE_BODY}",
        "listed(server['instance'])",
        "[fetch]",
        optional=(),
    ),
    "claude json": Style(
        "claude_agent_sdk",
        f"{_CLAUDE}@tool('get_order', 'Fetch one order.', {SCHEMA})\n{_CLAUDE_BODY}",
        "listed(server['instance'])",
        "[fetch]",
    ),
    "agno decorator": Style(
        "agno", "from agno.tools import tool\n@tool\n" + function(first="agent, run_context, "), "processed(get_order)"
    ),
    "agno toolkit": Style(
        "agno",
        "from agno.tools import Toolkit\nclass Shop(Toolkit):\n    def __init__(self):\n"
        "        super().__init__(tools=[self.get_order], async_tools=[(self.aget_order, 'get_order')])\n"
        "    def helper(self): ...\n" + method() + method(name="aget_order", prefix="async def"),
        "processed(Shop().functions['get_order'])",
        "collect(Shop())",
    ),
    "llama-index spec": Style(
        "llama_index",
        "from llama_index.core.tools.tool_spec.base import BaseToolSpec\nclass Shop(BaseToolSpec):\n"
        "    spec_functions = ['get_order']\n    def helper(self): ...\n" + method(),
        "openai(Shop().to_tool_list()[0].metadata.to_openai_tool())",
        "collect(Shop())",
    ),
    "llama-index function": Style(
        "llama_index",
        "from llama_index.core.tools import FunctionTool\nfrom llama_index.core.workflow import Context\n"
        + function(name="fetch", first="ctx: Context, ")
        + "made = FunctionTool.from_defaults(fetch, name='get_order')",
        "openai(made.metadata.to_openai_tool())",
        "[made]",
    ),
    "autogen function": Style(
        "autogen_core",
        "from autogen_core import CancellationToken\nfrom autogen_core.tools import FunctionTool\n"
        + function(first="cancellation_token: CancellationToken, ")
        + "made = FunctionTool(get_order, 'Get an order.')",
        "(made.name, made.schema['parameters'])",
        "[made]",
    ),
    "autogen class": Style(
        "autogen_core",
        f"from autogen_core.tools import BaseTool\n{MODEL}\nclass Orders(BaseTool[Query, Query]):\n"
        "    def __init__(self, name='get_order'):\n        super().__init__(Query, Query, name, 'Fetch one order.')\n"
        "    async def run(self, args, cancellation_token):\n        return str(args.number)",
        "(Orders().name, Orders().schema['parameters'])",
        "[Orders()]",
    ),
    "livekit function": Style(
        "livekit",
        "from livekit.agents import RunContext, function_tool\n@function_tool\n"
        + function(first="ctx: RunContext, ", prefix="async def"),
        "openai(__import__('livekit.agents.llm.utils', fromlist=['_']).build_legacy_openai_schema(get_order))",
    ),
    "livekit method": Style(
        "livekit",
        "from livekit.agents import function_tool\nclass Shop:\n    @function_tool()\n" + method(prefix="async def"),
        "openai(__import__('livekit.agents.llm.utils', fromlist=['_']).build_legacy_openai_schema(Shop().get_order))",
        "collect(Shop())",
    ),
    "crewai decorator": Style(
        "crewai",
        "from crewai.tools import tool\n@tool('Get Order')\n" + function(name="fetch"),
        "crew(fetch)",
        "[fetch]",
    ),
    "crewai class": Style(
        "crewai",
        _CREWAI_CLASS.format(MODEL) + "    args_schema: type[BaseModel] = Query\n" + method(name="_run"),
        "crew(Orders())",
        "[Orders()]",
    ),
    "semantic kernel": Style(
        "semantic_kernel",
        "from typing import Annotated\nfrom semantic_kernel.functions import kernel_function\nclass Shop:\n"
        "    @kernel_function(name='get_order', description='Get an order.')\n"
        + method(", user: Annotated[str, {'include_in_function_choices': False}] = ''", name="fetch"),
        "plugin(Shop())",
        "collect(Shop())",
    ),
}
