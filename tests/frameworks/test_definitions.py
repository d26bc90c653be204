"""A small tool in each style, against what the real framework makes of it."""

import asyncio

import pytest
from support import import_path
from support.styles import STYLES

from schemagen import Toolset


def listed(server):
    from mcp import Client

    async def ask():
        if type(server).__name__ == "FastMCP":
            return [tool.to_mcp_tool() for tool in await server.list_tools()]
        async with Client(server) as client:
            return (await client.list_tools()).tools

    (tool,) = asyncio.run(ask())
    return tool.name, tool.input_schema


def openai(definition):
    return definition["function"]["name"], definition["function"]["parameters"]


def declared(tool):
    declaration = tool._get_declaration()
    return declaration.name, declaration.parameters_json_schema or declaration.parameters.model_dump()


def processed(function):
    function.process_entrypoint()
    return function.name, function.parameters


def plugin(instance):
    from semantic_kernel.connectors.ai.function_calling_utils import kernel_function_metadata_to_function_call_format
    from semantic_kernel.functions import KernelPlugin

    (function,) = KernelPlugin.from_object("shop", instance).functions.values()
    return function.name, openai(kernel_function_metadata_to_function_call_format(function.metadata))[1]


def crew(tool):
    from crewai.utilities.string_utils import sanitize_tool_name

    return sanitize_tool_name(tool.name), tool.args_schema.model_json_schema()


def collect(holder):
    return Toolset.collect(holder, require=())


def evaluate(expression, path):
    module = import_path(path)
    return eval(expression, globals() | vars(module) | {"this_module": module})


def outline(name, schema):
    return {"name": name, "parameters": sorted(schema["properties"]), "required": sorted(schema.get("required", []))}


def exported(project, mode):
    return project.run("export", "--provider=anthropic", "--require=none", mode).json()


def cases(styles):
    return pytest.mark.parametrize("name", styles, ids=lambda name: f"{STYLES[name].package}-{name}")


@cases(STYLES)
def test_names_parameters_and_required_lists_are_the_frameworks(project, name):
    path = project.write("tools.py", STYLES[name].source)
    (ours,) = exported(project, "--no-import")
    assert outline(ours["name"], ours["input_schema"]) == outline(*evaluate(STYLES[name].sent, path))
    assert exported(project, "--import") == [ours]


@cases([name for name, style in STYLES.items() if style.live])
def test_a_toolset_agrees_with_source_and_runs_the_tool(project, name):
    path = project.write("tools.py", STYLES[name].source)
    tools = Toolset(evaluate(STYLES[name].live, path), require=())
    assert tools.definitions("anthropic") == exported(project, "--no-import")
    injected = dict.fromkeys(
        "ctx db pool user config anything here agent run_context cancellation_token tool_context".split()
    )
    assert asyncio.run(tools.acall("get_order", {"number": 7}, inject=injected)).data == "7"


def test_fastmcp_marker_default_is_a_required_injected_value(project):
    tools = Toolset(evaluate("[fetch]", project.write("tools.py", STYLES["fastmcp decorator"].source)), require=())
    with pytest.raises(TypeError, match="needs the injected db, pool"):
        tools.call("get_order", {"number": 7})


@pytest.mark.parametrize("name", ["Brave Local POIs", "HTTPGetTool", "What's é 2Day?", "3__a--b__", "Long name " * 9])
def test_crewai_names_are_rewritten_as_it_does(project, name):
    path = project.write("tools.py", STYLES["crewai decorator"].source.replace("'Get Order'", repr(name)))
    assert project.names() == [evaluate("crew(fetch)", path)[0]]


def test_langchain_class_that_is_no_tool_is_refused():
    from langchain_core.runnables import RunnableLambda

    with pytest.raises(TypeError, match="a RunnableLambda object comes from LangChain"):
        Toolset([RunnableLambda(str)], require=())


def test_smolagents_class_in_a_toolset_is_one_tool_with_all_its_inputs(project):
    project.write(
        "tools.py", STYLES["smolagents class"].source + "import schemagen\nkit = schemagen.Toolset([Orders()])"
    )
    (definition,) = exported(project, "--import")
    note = definition["input_schema"]["properties"]["note"]
    assert note["description"] == "For the packer."
    assert "none" in str(note)
    assert exported(project, "--no-import") == [definition]
