"""The SDK's agent loop is a program that needs Anthropic's service, so an MCP client talks to its server here."""

from claude_agent_sdk import create_sdk_mcp_server
from mcp import Client

from drivers import USER
from drivers.fastmcp import transcript_of
from schemagen.adapters.claude_agent_sdk import adapt as adapt

TITLE = "Claude Agent SDK"
CONTEXT = None


def user_of(context):
    assert context is None
    return USER


async def converse(tools, name, arguments):
    server = create_sdk_mcp_server("shop", tools=tools)
    async with Client(server["instance"]) as client:
        listed = await client.list_tools()
        return transcript_of(listed.tools, await client.call_tool(name, arguments))
