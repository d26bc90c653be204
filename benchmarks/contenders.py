"""One measurement in a fresh process: `contenders.py JOB LIBRARY MODULE` prints seconds.

Each library is used as its documentation shows. `define` gives definitions; `caller` gives a function that takes a
call's JSON text, validates it and runs the tool.
"""

import sys
import time


def schemagen_define(functions):
    from schemagen import Toolset

    return Toolset(functions).definitions("anthropic")


def schemagen_caller(function):
    from schemagen import Toolset

    tools, name = Toolset([function]), function.__name__
    return lambda text: tools.call(name, text).data


def smolagents_define(functions):
    from smolagents import tool
    from smolagents.models import get_tool_json_schema

    return [get_tool_json_schema(tool(function)) for function in functions]


def pydantic_ai_define(functions):
    from pydantic_ai import Tool

    return [Tool(function).tool_def for function in functions]


def pydantic_ai_caller(function):
    import asyncio

    from pydantic_ai import Tool

    schema, loop = Tool(function).function_schema, asyncio.new_event_loop()
    return lambda text: loop.run_until_complete(schema.call(schema.validator.validate_json(text), None))


def anthropic_define(functions):
    from anthropic import beta_tool

    return [beta_tool(function).to_dict() for function in functions]


def anthropic_caller(function):
    import json

    from anthropic import beta_tool

    tool = beta_tool(function)
    return lambda text: tool.call(json.loads(text))


def fastmcp_define(functions):
    from fastmcp.tools import Tool

    return [Tool.from_function(function).to_mcp_tool() for function in functions]


def fastmcp_caller(function):
    import asyncio
    import json

    from fastmcp.tools import Tool

    tool, loop = Tool.from_function(function), asyncio.new_event_loop()
    return lambda text: loop.run_until_complete(tool.run(json.loads(text))).content[0].text


def langchain_define(functions):
    from langchain_core.tools import tool
    from langchain_core.utils.function_calling import convert_to_openai_tool

    return [convert_to_openai_tool(tool(function)) for function in functions]


def langchain_caller(function):
    import json

    from langchain_core.tools import tool

    wrapped = tool(function)
    return lambda text: wrapped.invoke(json.loads(text))


def shows_nested_types(define, function):
    """Whether the definition has the inner model's field and the enum's values."""
    try:
        text = str(define([function]))
    except Exception:
        return False
    return all(word in text for word in ("postcode", *(member.value for member in function.__annotations__["stage"])))


def measure(job, library, module):
    started = time.perf_counter()
    functions = [value for value in vars(__import__(module)).values() if type(value) is type(measure)]
    functions = [function for function in functions if function.__module__ == module]
    if job == "import":
        return time.perf_counter() - started
    if job == "call":
        import timeit

        call = globals()[f"{library}_caller"](functions[0])
        query = functions[0].__code__.co_varnames[0]
        text = f'{{"{query}": "Lviv", "limit": 5, "tags": ["a", "b"]}}'
        assert call(text) == "Lviv"
        timer = timeit.Timer(lambda: call(text))
        return min(timer.repeat(repeat=20, number=200)) / 200
    define = globals()[f"{library}_define"]
    if job == "nests":
        return shows_nested_types(define, functions[0])
    assert len(define(functions[:1])) == 1
    if job == "first":
        return 0  # The caller times the whole process.
    started = time.perf_counter()
    assert len(define(functions[1:])) == len(functions) - 1
    return time.perf_counter() - started


if __name__ == "__main__":
    print(measure(*sys.argv[1:]))
