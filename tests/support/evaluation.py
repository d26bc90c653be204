"""A small project to evaluate, and the flags that `eval` needs for it."""

import json

PROVIDERS = ["openai", "openai-strict", "openai-responses", "openai-responses-strict", "anthropic", "anthropic-strict"]
TOOLS = '''
from schemagen import tool

@tool(require=())
def get_order(number: int, copies: int = 1):
    """Fetch one order.

    Use for:
        - A known number.

    Args:
        number: On the receipt.

    Examples:
        "Where is 1042?" -> get_order(1042, copies=1)
        get_order(7)
    """
    open("ran", "w")

@tool(require=())
def find_orders():
    """List them.

    Do not use:
        - For chat.
    """
'''
EXAMPLE_REQUEST = "Where is 1042?"


def command(server, provider="openai"):
    return ["eval", "--provider", provider, "--model=m", "--base-url", server.url]


def write_cases(project, *cases):
    project.write("cases.jsonl", "".join(f"{json.dumps(case)}\r\n\r\n" for case in cases).encode("utf-8-sig"))
    return "--cases=cases.jsonl"


def sent_tools(body):
    return json.dumps(body["tools"], ensure_ascii=False)


def export(project, provider, source):
    """Export this source to old.json, and leave the usual tools in place."""
    project.write("tools.py", source)
    project.write("old.json", project.run("export", "--provider", provider).out)
    project.write("tools.py", TOOLS)
    return "--against=old.json"
