"""Run files for `report`, and a small reader of the page that it writes."""

import json
from html.parser import HTMLParser

PAGE = "schemagen-report.html"
SHOP = '''
from typing import Literal
from schemagen import tool

@tool(read_only=True, open_world=False)
def get_order(number: int, form: Literal["short", "long"] = "short"):
    """Fetch one order.

    Use for:
        - Questions about an order whose number is known.

    Do not use:
        - To search by customer; use `find_orders`.

    Args:
        number: As printed on the receipt.
        form: How much to say. Defaults to "long".

    Examples:
        "Where is order 1042?" -> get_order(1042)
    """

@tool
def find_orders(customer: str):
    """List the orders of a customer, newest first."""

@tool
def ping():
    """Tell whether the warehouse answers."""
'''


def eval_run(text, tool="get_order"):
    """A run with `--against`, which has this text in every field that takes any."""
    case = {"id": text, "request": text, "tool": [tool, text, None], "outcome": "wrong-tool", "detail": text}
    whole = case | {"arguments": {text: text}, "called": text, "called_arguments": text, "file": text, "line": 3}
    against = {"file": text, "won": [case], "lost": [case], "unchanged": 0, "not_compared": 0}
    return {
        "provider": text,
        "model": text,
        "cases": [whole],
        "against": against | {"p_value": 1, "significant": False},
    }


def trace_run(text):
    row = {"name": text, "file": text, "line": 1, "errors": 1, "invalid": 0, "result_tokens": 8, "definition_tokens": 9}
    finding = dict.fromkeys(("kind", "tool", "parameter", "file", "message"), text)
    finding |= {"line": 1, "count": 1, "conversations": 1, "where": [text]}
    return {"conversations": 1, "calls": 2, "tools": [row | {"calls": 2}, row | {"calls": 0}], "findings": [finding]}


def write_runs(project, text):
    project.write("run.json", json.dumps(eval_run(text)))
    project.write("trace.json", json.dumps(trace_run(text)))
    return "--eval=run.json", "--trace=trace.json"


class Element:
    def __init__(self, tag, attributes):
        self.tag, self.attributes, self.children = tag, dict(attributes), []

    def all(self, selector):
        """The elements within it that have this tag, `#id` or `.class`."""
        found = []
        for child in (child for child in self.children if isinstance(child, Element)):
            classes = (f".{name}" for name in child.attributes.get("class", "").split())
            if selector in (child.tag, f"#{child.attributes.get('id')}", *classes):
                found.append(child)
            found += child.all(selector)
        return found

    def one(self, selector):
        return self.all(selector)[0]

    def texts(self, selector):
        return [each.text for each in self.all(selector)]

    def cells(self):
        return [[cell.text for cell in row.children if isinstance(cell, Element)] for row in self.all("tr")]

    @property
    def exact_text(self):
        return "".join(child if isinstance(child, str) else child.exact_text for child in self.children)

    @property
    def text(self):
        return " ".join(self.exact_text.split())


class _Reader(HTMLParser):
    def __init__(self):
        super().__init__()
        self.open = [Element("", ())]

    def handle_starttag(self, tag, attributes):
        element = Element(tag, attributes)
        self.open[-1].children.append(element)
        if tag not in ("meta", "link", "input", "wbr"):
            self.open.append(element)

    def handle_endtag(self, tag):
        assert self.open.pop().tag == tag

    def handle_data(self, data):
        self.open[-1].children.append(data)


def report(project, *arguments, status=0):
    outcome = project.run("report", *arguments)
    assert (outcome.status, outcome.out) == (status, ""), outcome.err
    reader = _Reader()
    reader.feed(project.read(PAGE))
    (document,) = reader.open
    return document
