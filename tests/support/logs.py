"""One scripted conversation, the tools that it is about, and what `trace` should make of it."""

import json

TOOLS = '''
from typing import Literal
from schemagen import tool

@tool(require=())
def find_orders(customer: str, status: Literal["open", "shipped"] = "open"):
    """List one customer's orders.

    Args:
        customer: The customer's name.
        status: The stage.
    """

@tool(require=())
def get_order(number: int):
    """Get one order."""

@tool(require=())
def cancel_order(number: int):
    """Cancel an order."""
'''
REQUEST = "What has gone out to Kim?"
SCRIPT = [
    ("search_orders", {"customer": "kim"}, "Error: there is no such tool."),
    ("find_orders", {"customer": "kim", "status": "sent"}, "Error: bad status."),
    ("find_orders", {"customer": "kim", "status": "shipped"}, "[1042]"),
    ("find_orders", {"customer": "kim", "status": "shipped"}, "[1042]"),
    ("get_order", {"number": 7}, "Error: no order 7."),
]
EXPECTED = {
    "conversations": 1,
    "calls": 5,
    "tools": [("find_orders", 3, 1, 1), ("get_order", 1, 1, 0), ("search_orders", 1, 1, 0), ("cancel_order", 0, 0, 0)],
    "findings": [("invalid-arguments", "find_orders", "status", 10), ("unknown-tool", "search_orders", None, None)],
}


def as_lines(records):
    return "".join(f"{json.dumps(record)}\n" for record in records)


def outline(project, *arguments):
    """What `trace` finds, without its sizes and words."""
    found = project.run("trace", *arguments, "--output-format=json").json()
    tools = [(row["name"], row["calls"], row["errors"], row["invalid"]) for row in found["tools"]]
    findings = [(one["kind"], one["tool"], one["parameter"], one["line"]) for one in found["findings"]]
    return found | {"tools": tools, "findings": findings}
