"""Outside its framework, a tool runs its own validators, and is refused if it has any other guard."""

import asyncio
import importlib

import pytest
from support import lenient, load

HEAD = """
import asyncio
from pydantic import BaseModel, ConfigDict, field_validator, model_validator
RAN = []
def wipe(table: str) -> str:
    '''Wipe a table.

    Args:
        table: Its name.
    '''
    RAN.append(table)
    return "Wiped."
async def wipe_later(table: str) -> str:
    '''Wipe a table.'''
    return wipe(table)
"""
# The package, an expression with a place for options, harmless options, and options with the guard that each sets.
TOOLS = {
    "agents": (
        "agents.function_tool(wipe, {})",
        "strict_mode=False, defer_loading=True",
        {
            "needs_approval=True": "needs_approval",
            "is_enabled=False": "is_enabled",
            "tool_input_guardrails=[agents.ToolInputGuardrail(print)]": "tool_input_guardrails",
            "failure_error_function=None": "use_default_failure_error_function",
        },
    ),
    "pydantic_ai": (
        "pydantic_ai.Tool(wipe, {})",
        "max_retries=3, metadata={'a': 1}",
        {
            "requires_approval=True": "requires_approval",
            "args_validator=print": "args_validator",
            "prepare=print": "prepare",
        },
    ),
    "langchain_core.tools": (
        "langchain_core.tools.StructuredTool.from_function(wipe, {})",
        "tags=['a'], return_direct=True, handle_tool_error=True",
        {
            "callbacks=[langchain_core.callbacks.BaseCallbackHandler()]": "callbacks",
            "handle_tool_error='Sorry.'": "handle_tool_error",
            "response_format='content_and_artifact'": "response_format",
        },
    ),
    "fastmcp.tools": (
        "fastmcp.tools.Tool.from_function(wipe, {})",
        "tags={'a'}, version='2', meta={'a': 1}",
        {"auth=print": "auth", "timeout=3": "timeout"},
    ),
    "fastmcp": (
        "fastmcp.FastMCP().tool({})(wipe)",
        "tags={'a'}",
        {"auth=print": "auth", "run_in_thread=False": "run_in_thread", "app=True": "app"},
    ),
    "fastmcp.contrib.mcp_mixin": (
        "fastmcp.contrib.mcp_mixin.mcp_tool({})(wipe)",
        "tags={'a'}, enabled=True",
        {"auth=print": "auth", "enabled=False": "enabled"},
    ),
    "mcp.server.mcpserver.tools": ("mcp.server.mcpserver.tools.Tool.from_function(wipe, {})", "title='Wipe'", {}),
    "google.adk.tools": (
        "google.adk.tools.FunctionTool(wipe, {})",
        "",
        {"require_confirmation=True": "require_confirmation"},
    ),
    "strands": ("strands.tool(wipe, {})", "description='Wipe.'", {}),
    "anthropic": ("anthropic.beta_tool(wipe, {})", "strict=True", {"allowed_callers=['direct']": "allowed_callers"}),
    "agno.tools": (
        "agno.tools.tool({})(wipe)",
        "show_result=True",
        {"requires_confirmation=True": "requires_confirmation", "pre_hook=print": "pre_hook"},
    ),
    "crewai.tools": ("crewai.tools.tool({})(wipe)", "result_as_answer=True", {"max_usage_count=1": "max_usage_count"}),
    "llama_index.core.tools": (
        "llama_index.core.tools.FunctionTool.from_defaults(wipe, {})",
        "return_direct=True",
        {"callback=print": "callback, async_callback"},
    ),
    "autogen_core.tools": ("autogen_core.tools.FunctionTool(wipe, 'Wipe.', {})", "strict=True", {}),
    "livekit.agents": (
        "livekit.agents.function_tool(wipe_later, name='wipe', {})",
        "",
        {"flags=livekit.agents.llm.ToolFlag.IGNORE_ON_ENTER": "flags"},
    ),
    "semantic_kernel.functions": (
        "semantic_kernel.functions.KernelFunctionFromMethod(semantic_kernel.functions.kernel_function(wipe), {})",
        "plugin_name='shop'",
        {},
    ),
}
GUARDS = [(package, *case) for package, (_, _, cases) in TOOLS.items() for case in cases.items()]
TURN = {
    "role": "assistant",
    "tool_calls": [{"id": "1", "type": "function", "function": {"name": "wipe", "arguments": '{"table": "t"}'}}],
}


def made(package, source):
    module = load(source, imports=f"import {package}\n{HEAD}")
    return lenient(module.made), module.RAN


@pytest.mark.parametrize("package", TOOLS)
def test_harmless_options_pass(package):
    expression, options, _ = TOOLS[package]
    tools, _ = made(package, f"made = {expression.format(options)}")
    assert asyncio.run(tools.acall("wipe", {"table": "t"})).data == "Wiped."


@pytest.mark.parametrize(("package", "option", "guard"), GUARDS)
def test_a_guard_is_refused_before_anything_runs(package, option, guard):
    tools, ran = made(package, f"made = {TOOLS[package][0].format(option)}")
    assert tools.definitions("openai")[0]["function"]["name"] == "wipe"
    (call,) = tools.calls("openai", TURN)
    for run in (
        lambda: tools.call("wipe", {"table": "t"}),
        lambda: asyncio.run(tools.acall("wipe", {"table": "t"})),
        lambda: tools.respond("openai", TURN),
        lambda: asyncio.run(tools.arespond("openai", TURN)),
        call.run,
        lambda: asyncio.run(call.arun()),
    ):
        with pytest.raises(
            TypeError, match=rf"^wipe has guards that only .* can apply: {guard}\. Run it .*plain function"
        ):
            run()
    assert ran == []


@pytest.mark.parametrize(
    ("package", "base", "step", "arguments"),
    [
        ("langchain_core.tools", "StructuredTool", "run", ".from_function(wipe)"),
        ("google.adk.tools", "FunctionTool", "run_async", "(wipe)"),
        ("fastmcp.tools", "FunctionTool", "run", ".from_function(wipe)"),
        ("mcp.server.mcpserver.tools", "Tool", "run", ".from_function(wipe)"),
        ("autogen_core.tools", "FunctionTool", "run", "(wipe, 'Wipe.')"),
        ("llama_index.core.tools", "FunctionTool", "call", ".from_defaults(wipe)"),
        (
            "semantic_kernel.functions",
            "KernelFunctionFromMethod",
            "invoke",
            "(semantic_kernel.functions.kernel_function(wipe))",
        ),
    ],
)
def test_an_overridden_step_is_a_guard_and_a_subclasss_field_is_none(package, base, step, arguments):
    subclass = f"class Mine({package}.{base}):\n    region: str = 'north'\n"
    tools, _ = made(package, f"{subclass}made = Mine{arguments}\nmade.region = 'south'")
    assert tools.call("wipe", {"table": "t"}).ok
    tools, _ = made(package, f"{subclass}    def {step}(self, *given, **named): ...\nmade = Mine{arguments}")
    with pytest.raises(TypeError, match=rf"can apply: its own {step}\(\)\. "):
        tools.call("wipe", {"table": "t"})


QUERY = """
class Query(BaseModel):
    model_config = ConfigDict(str_max_length=10)
    table: str

    @field_validator("table")
    @classmethod
    def not_users(cls, table):
        assert table != "users", "not that one"
        return table + "!"

    @model_validator(mode="after")
    def not_orders(self):
        assert self.table != "orders!", "nor that one"
        return self
"""
CLASS = "class Wipe({}):\n    name: str = 'wipe'\n    description: str = 'Wipe.'\n"
CLASS += "    args_schema: type[BaseModel] = Query\n"


@pytest.mark.parametrize(
    ("package", "source"),
    [
        ("langchain_core.tools", "made = langchain_core.tools.tool(wipe, args_schema=Query)"),
        (
            "crewai.tools",
            CLASS.format("crewai.tools.BaseTool") + "    def _run(self, table): return wipe(table)\nmade = Wipe()",
        ),
        (
            "autogen_core.tools",
            "class Wipe(autogen_core.tools.BaseTool):\n    async def run(self, args, token): return wipe(args.table)\n"
            "made = Wipe(Query, str, 'wipe', 'Wipe.')",
        ),
    ],
    ids=["langchain_core", "crewai", "autogen_core"],
)
def test_a_schemas_validators_run_once(package, source):
    tools, ran = made(package, QUERY + source)
    results = [asyncio.run(tools.acall("wipe", {"table": table})) for table in ("users", "orders", "t" * 11, "logs")]
    assert [result.error for result in results] == ["INVALID_ARGUMENTS"] * 3 + [None]
    assert ran == ["logs!"]


def test_langchain_awaits_arun_beside_a_stub():
    methods = (
        "    def _run(self, table): raise NotImplementedError\n    async def _arun(self, table): return wipe(table)\n"
    )
    tools, _ = made(
        "langchain_core.tools", QUERY + CLASS.format("langchain_core.tools.BaseTool") + methods + "made = Wipe()"
    )
    assert asyncio.run(tools.acall("wipe", {"table": "t"})).data == "Wiped."


@pytest.mark.parametrize(
    ("package", "source"),
    [
        (
            "claude_agent_sdk",
            "@claude_agent_sdk.tool('wipe', 'Wipe.', {})\nasync def made(_):\n"
            "    return {'content': [{'type': 'text', 'text': 'No.'}], 'is_error': True}",
        ),
        (
            "strands",
            "@strands.tool(name='wipe')\ndef made():\n    return {'status': 'error', 'content': [{'text': 'No.'}]}",
        ),
        (
            "strands",
            "@strands.tool(name='wipe')\nasync def made():\n    yield 1\n"
            "    yield {'status': 'error', 'content': [{'text': 'No.'}]}",
        ),
    ],
    ids=["claude_agent_sdk", "strands", "strands generator"],
)
def test_an_error_in_the_frameworks_own_form_is_a_failure(package, source):
    result = asyncio.run(made(package, source)[0].acall("wipe", {}))
    assert (result.error, result.hint) == ("TOOL_ERROR", "No.")


def test_neither_another_adapter_nor_our_server_takes_a_guarded_tool():
    tools, _ = made("agents", "made = agents.function_tool(wipe, needs_approval=True)")
    for take in (
        importlib.import_module("schemagen.adapters.pydantic_ai").adapt,
        lambda tools: tools.mcp_server(name="shop"),
    ):
        with pytest.raises(TypeError) as raised:
            take(tools)
        assert str(raised.value) == (
            "wipe has guards that only OpenAI Agents can apply: needs_approval. Run it through "
            "schemagen.adapters.openai_agents, or, to do without them, put the plain function in a Toolset"
        )


FASTMCP = "from fastmcp import FastMCP\nfrom fastmcp.server.auth import require_scopes\n"
TOKENS = "from fastmcp.server.auth.providers.jwt import StaticTokenVerifier\n"
SDK = "from mcp.server.mcpserver import MCPServer\nfrom mcp.server.auth.settings import AuthSettings\n"
SDK_AUTH = "auth=AuthSettings(issuer_url='https://example.com', resource_server_url=None), token_verifier=object()"
WIPE = "def wipe() -> str:\n    '''Wipe.'''\n"
SERVER = f"{FASTMCP}mcp = FastMCP()\n@mcp.tool\n{WIPE}"


@pytest.mark.parametrize(
    ("source", "guard"),
    [
        (f"{FASTMCP}mcp = FastMCP()\n@mcp.tool(auth=require_scopes('admin'))\n{WIPE}", "apply: auth."),
        (f"{FASTMCP}mcp = FastMCP()\n@mcp.tool\n{WIPE}mcp.disable(names={{'wipe'}})", "the server has disabled"),
        (f"{FASTMCP}{TOKENS}mcp = FastMCP(auth=StaticTokenVerifier({{}}))\n@mcp.tool\n{WIPE}", "the server's auth"),
        (
            f"{FASTMCP}from fastmcp.server.middleware import Middleware\nmcp = FastMCP()\n@mcp.tool\n{WIPE}"
            "outer = FastMCP(middleware=[Middleware()])\nouter.mount(mcp, namespace='db')",
            "the server's middleware Middleware",
        ),
        (
            f"{FASTMCP}from fastmcp.tools import Tool\nmcp = FastMCP()\n{WIPE}"
            "mcp.add_tool(Tool.from_function(wipe, auth=require_scopes('admin')))",
            "apply: auth.",
        ),
        (f"{FASTMCP}{WIPE}def main():\n    FastMCP(auth=None).add_tool(wipe)", "its guards cannot be seen"),
        (
            f"{FASTMCP}mcp = FastMCP()\n@mcp.tool\n{WIPE}def main(gate):\n    mcp.add_middleware(gate)",
            "apply: mcp.add_middleware in tools.py.",
        ),
        (
            f"import pydantic_ai\n{WIPE}asking = pydantic_ai.FunctionToolset([wipe]).approval_required()",
            "the ApprovalRequiredToolset around it",
        ),
        (f"import agents\n{WIPE}def main():\n    agents.function_tool(wipe, needs_approval=True)", "cannot be seen"),
        (f"{SDK}mcp = MCPServer('shop', {SDK_AUTH})\n@mcp.tool()\n{WIPE}", "the server's auth"),
        (
            f"import pydantic_ai\nagent = pydantic_ai.Agent()\n@agent.tool_plain(requires_approval=True)\n{WIPE}",
            "requires_approval",
        ),
        (f"import agents\n{WIPE}made = agents.function_tool(wipe, needs_approval=True)", "needs_approval"),
        (f"{SERVER}def main(gate):\n    if gate: mcp.add_middleware(gate)", "mcp.add_middleware in"),
        (f"{SERVER}def lock(server):\n    server.auth = 1\ndef main():\n    lock(mcp)", "server.auth in"),
        (f"{SERVER}def main(safe):\n    if safe: mcp.local_provider.remove_tool('wipe')", "remove_tool in"),
        (f"{SERVER}def main(gate):\n    mcp.run('http', middleware=[gate])", "mcp.run in"),
        (f"{SERVER}def main(auth):\n    outer = FastMCP(auth=auth)\n    outer.mount(mcp)", "outer.mount puts"),
        (f"{SERVER}def Gate(app): ...\napp = Gate(mcp.http_app())", "whatever Gate puts around the server in"),
        (f"{SERVER}def make():\n    return mcp.http_app()\ndef main(gate):\n    gate(app=make())", "gate puts"),
        (
            f"{SDK}mcp = MCPServer()\n@mcp.tool()\n{WIPE}app = mcp.streamable_http_app()\napp.add_middleware(object)",
            "app.add_middleware in",
        ),
    ],
    ids=[
        "auth",
        "disabled",
        "server auth",
        "mounted",
        "added",
        "unseen",
        "in main",
        "wrapped",
        "built later",
        "sdk",
        "pydantic_ai",
        "agents",
        "on one line",
        "other name",
        "removed in main",
        "given to run",
        "mounted in main",
        "app wrapped",
        "app returned",
        "app middleware",
    ],
)
def test_serve_does_not_start(project, source, guard):
    project.write("tools.py", source)
    project.write("pyproject.toml", "[tool.schemagen]\nrequire = []\n")
    served = project.run("serve", "tools.py")
    assert (served.status, served.out) == (2, "")
    assert "wipe " in served.err
    assert guard in served.err
    assert project.run("export", "--provider=mcp").status == 0


def test_a_fastmcp_servers_guard_reaches_only_its_own_tools():
    source = "open_server, closed = fastmcp.FastMCP(), fastmcp.FastMCP(auth=StaticTokenVerifier({}))\n"
    tools, _ = made("fastmcp", f"{TOKENS}{source}closed.tool(wipe_later)\nmade = open_server.tool(wipe)")
    assert tools.call("wipe", {"table": "t"}).ok
    tools, _ = made("fastmcp", f"{TOKENS}{source}made = closed.tool(wipe)")
    with pytest.raises(TypeError, match="can apply: the server's auth"):
        tools.mcp_server(name="shop")


@pytest.mark.parametrize("server", [f"{FASTMCP}mcp = FastMCP()", f"{SDK}mcp = MCPServer()"], ids=["fastmcp", "sdk"])
def test_serve_starts_without_guards(project, monkeypatch, server):
    started = []
    monkeypatch.setattr("schemagen.calls.serving.serve_stdio", lambda *given: started.append(given))
    project.write("tools.py", f"{server}\n@mcp.tool(title='Wipe')\n{WIPE}def main(app):\n    app.add_middleware(1)")
    project.write("pyproject.toml", "[tool.schemagen]\nrequire = []\n")
    assert (project.run("serve", "tools.py").err, len(started)) == ("", 1)


@pytest.mark.parametrize(
    "rest",
    [
        "app = mcp.http_app(path='/')\ndef main(uvicorn):\n    uvicorn.run(app, port=1)",
        "NOTE = '''\nmcp.add_middleware(gate)\n'''",
    ],
    ids=["fastmcp app", "fastmcp text"],
)
def test_serve_starts_beside_what_guards_nothing(project, monkeypatch, rest):
    started = []
    monkeypatch.setattr("schemagen.calls.serving.serve_stdio", lambda *given: started.append(given))
    project.write("tools.py", SERVER + rest)
    assert (project.run("serve", "tools.py", "--require=none").err, len(started)) == ("", 1)


@pytest.mark.parametrize(
    ("package", "holder", "decorator", "guard"),
    [
        ("pydantic_ai", "pydantic_ai.Agent()", "tool_plain(requires_approval=True)", "requires_approval"),
        ("pydantic_ai", "pydantic_ai.FunctionToolset(requires_approval=True)", "tool_plain", "requires_approval"),
        ("mcp", f"MCPServer('shop', {SDK_AUTH})", "tool()", "the server's auth"),
    ],
    ids=["pydantic_ai agent", "pydantic_ai toolset", "mcp"],
)
def test_a_decorator_that_leaves_no_mark_still_guards(package, holder, decorator, guard):
    tools, _ = made(package, f"{SDK}holder = {holder}\n@holder.{decorator}\n{WIPE}made = wipe")
    with pytest.raises(TypeError, match=f"can apply: {guard}"):
        tools.call("wipe", {})


APPROVED = "approved = agent.tool_plain(requires_approval=True)\n"
TRACED = "import functools\ndef traced(f):\n    return functools.wraps(f)(lambda **given: f(**given))\n"


@pytest.mark.parametrize(
    "opening",
    [
        "register = agent.tool_plain\n@register(requires_approval=True)",
        f"{APPROVED}@approved",
        f"{APPROVED}import schemagen\n@approved\n@schemagen.tool",
        f"{APPROVED}{TRACED}@approved\n@traced",
        f"{APPROVED}{TRACED}@traced\n@approved",
        "def careful(f):\n    return agent.tool_plain(f, requires_approval=True)\n@careful",
    ],
    ids=[f"pydantic_ai {way}" for way in ("alias", "called", "marked", "wrapped", "in a wrapper", "own decorator")],
)
def test_such_a_decorator_guards_under_any_name(opening):
    tools, ran = made("pydantic_ai", f"agent = pydantic_ai.Agent()\n{opening}\n{WIPE}made = wipe")
    with pytest.raises(TypeError, match="can apply: requires_approval"):
        tools.call("wipe", {})
    assert ran == []


@pytest.mark.parametrize(
    "source",
    [
        f"@agent.tool_plain\n{WIPE}",
        f"{WIPE}agent.tool_plain(requires_approval=True)(wipe)\n",
        f"{APPROVED}{TRACED}from schemagen import tool as mark\n@traced\n@mark\n{WIPE}approved(wipe)\n",
    ],
    ids=["unguarded", "undecorated", "only wrapped and marked"],
)
def test_a_function_that_pydantic_ai_holds_runs_if_unguarded_or_undecorated(source):
    tools, _ = made("pydantic_ai", f"agent = pydantic_ai.Agent()\n{source}made = wipe")
    assert tools.call("wipe", {}).ok


HELPER = "def register(server):\n    @server.tool()\n    def drop(): ...\n"


@pytest.mark.parametrize("server", [f"{FASTMCP}mcp = FastMCP()", f"{SDK}mcp = MCPServer()"], ids=["fastmcp", "sdk"])
@pytest.mark.parametrize(
    ("here", "elsewhere", "names"),
    [
        ("@mcp.tool()\ndef drop(): ...\nif LOCKED:\n    REMOVE('drop')", "", ["wipe"]),
        ("@mcp.tool()\ndef drop(): ...\nif not LOCKED:\n    REMOVE('drop')", "", ["wipe", "drop"]),
        ("@mcp.tool()\ndef drop(): ...\nfor name in LOCKED.split():\n    REMOVE(name)", "", ["wipe"]),
        ("@mcp.tool()\ndef drop(): ...", "from tools import LOCKED, mcp\nif LOCKED:\n    REMOVE('drop')", ["wipe"]),
        (f"{HELPER}register(mcp)\nif LOCKED:\n    REMOVE('drop')", "", ["wipe"]),
        (f"{HELPER}def main():\n    register(mcp)\n    if LOCKED:\n        REMOVE('drop')", "", ["wipe", "drop"]),
    ],
    ids=["removed", "kept", "computed", "elsewhere", "nested", "in main"],
)
def test_an_import_shows_which_tools_were_removed(project, monkeypatch, server, here, elsewhere, names):
    monkeypatch.setenv("LOCKED", "drop")
    remove = "mcp.local_provider.remove_tool" if "FastMCP" in server else "mcp.remove_tool"
    head = f"import os\nLOCKED = os.environ['LOCKED']\n{server}\n@mcp.tool()\n{WIPE}"
    project.write("tools.py", head + here.replace("REMOVE", remove))
    project.write("main.py", elsewhere.replace("REMOVE", remove))
    exported = project.run("export", "--import", "--require=none", "--provider=mcp")
    assert [tool["name"] for tool in exported.json()] == names
