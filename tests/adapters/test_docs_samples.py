"""The samples of docs/frameworks.md, each with a scripted model or a real client, and its measured table."""

import asyncio
import importlib
import inspect
import json
import sys

import pytest
from fastmcp import Client
from fastmcp.server.auth.providers.jwt import StaticTokenVerifier
from fastmcp.utilities.tests import asgi_server
from support import REPOSITORY, code_blocks, lenient, load
from support.drivers import call, claude_agent_sdk, fastmcp

from schemagen import Injected

PAGE = "docs/frameworks.md"
ORDERS = load(code_blocks(PAGE)[0], imports="")
AGENT_FRAMEWORKS = ["langchain", "pydantic_ai", "openai_agents", "strands", "google_adk"]
ARGUMENTS = {"status": "open"}


@pytest.fixture(autouse=True)
def orders_module(monkeypatch):
    monkeypatch.setitem(sys.modules, "orders", ORDERS)


def sample(text):
    return load(next(block for block in code_blocks(PAGE) if text in block), imports="")


@pytest.mark.parametrize("framework", AGENT_FRAMEWORKS, indirect=True)
def test_an_agents_sample(framework, caplog):
    caplog.set_level("DEBUG", "schemagen")
    answer = sample(framework.adapt.__module__).ask(framework.scripted("find_orders", ARGUMENTS), "ada", "Go.")
    if inspect.isawaitable(answer):
        answer = asyncio.run(answer)
    assert answer == "Done."
    (record,) = [record for record in caplog.records if record.name == "schemagen"]
    assert record.getMessage().startswith("tool find_orders: ok")


def test_the_fastmcp_sample():
    server = sample("adapters.fastmcp").make_server(StaticTokenVerifier({"token": {"client_id": "ada"}}))

    async def session():
        async with asgi_server(server) as running, running.client(auth="token") as client:
            return await client.call_tool("find_orders", ARGUMENTS)

    assert asyncio.run(session()).data == ["ada's open order"]


def test_the_sample_of_a_moved_server():
    async def call_with(arguments):
        async with Client(sample("on_duplicate").mcp) as client:
            return (await client.call_tool("cancel_order", arguments, raise_on_error=False)).content[0].text

    assert asyncio.run(call_with({"number": "7"})) == "Order 7 is cancelled."
    assert asyncio.run(call_with({"numbr": 7})).startswith("INVALID_ARGUMENTS: ")


def test_the_claude_sample():
    options = sample("adapters.claude_agent_sdk").options_for("ada")
    transcript = asyncio.run(claude_agent_sdk.converse_with(options, "find_orders", ARGUMENTS))
    assert json.loads(transcript.reply.text) == ["ada's open order"]
    assert options.allowed_tools == ["mcp__shop__find_orders"]


def test_the_database_sample(project):
    def count(db: Injected[object]):
        """Count."""
        return db.execute("select 6 * 7").fetchone()[0]

    assert call(fastmcp, lenient(count), "count", {}, inject=sample("sqlite3").database).reply.text == "42"


def test_the_approval_sample():
    assert [each.requires_approval for each in sample("requires_approval").adapted] == [False]


def test_the_sample_failure():
    reply = call(fastmcp, ORDERS.tools, "find_orders", {"status": "opne"}, inject={"user": "ada"}).reply
    assert [reply.text + "\n"] == code_blocks(PAGE, "text")


def cells(framework, tools):
    definition = asyncio.run(framework.converse(tools, "find_orders", ARGUMENTS)).definitions["find_orders"]
    findings = [
        "what was ordered" in definition.description and "To cancel" in definition.description,
        "on their way" in definition.description,
        "With the carrier" in json.dumps(definition),
        "user" not in definition.schema["properties"],
    ]
    return " | ".join({True: "Yes", False: "No"}[finding] for finding in findings)


def test_the_table_of_what_reaches_the_model():
    readers = [importlib.import_module(f"support.drivers.{name}") for name in ("fastmcp", *AGENT_FRAMEWORKS)]
    rows = [f"| {each.TITLE} | {cells(each, [each.register(ORDERS.find_orders)])} |" for each in readers]
    everyone = [*readers, importlib.import_module("support.drivers.claude_agent_sdk")]
    (adapted,) = {cells(each, each.adapt(ORDERS.tools, inject={"user": "ada"})) for each in everyone}
    rows.append(f"| **Any of the seven, with `adapt`** | {adapted} |")
    assert "\n".join(rows) in (REPOSITORY / PAGE).read_text("utf-8"), "\n".join(rows)
