"""The SDK's agent loop is a program that needs Anthropic's service, so a script plays that program to its client."""

import asyncio
import json

from claude_agent_sdk import ClaudeAgentOptions, ClaudeSDKClient, Transport, create_sdk_mcp_server
from mcp import types

from schemagen.adapters.claude_agent_sdk import adapt as adapt
from support.drivers import USER
from support.drivers.fastmcp import transcript_of

TITLE = "Claude Agent SDK"
HANDSHAKE = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "script", "version": "1"}}


def user_of(context):
    assert context is None
    return USER


class ScriptedProgram(Transport):
    """Grants whatever the client requests, and sends it MCP messages for the server "shop"."""

    def __init__(self):
        self.to_client = asyncio.Queue()
        self.answers = asyncio.Queue()

    async def ask(self, **message):
        request = {"subtype": "mcp_message", "server_name": "shop", "message": {"jsonrpc": "2.0", **message}}
        await self.to_client.put({"type": "control_request", "request_id": message["method"], "request": request})
        answer = await asyncio.wait_for(self.answers.get(), timeout=60)
        return answer["response"]["mcp_response"]["result"]

    async def write(self, data):
        message = json.loads(data)
        if message["type"] == "control_response":
            await self.answers.put(message["response"])
            return
        granted = {"subtype": "success", "request_id": message["request_id"], "response": {}}
        await self.to_client.put({"type": "control_response", "response": granted})

    async def read_messages(self):
        while True:
            yield await self.to_client.get()

    def is_ready(self):
        return True

    async def connect(self): ...

    async def close(self): ...

    async def end_input(self): ...


async def converse(tools, name, arguments):
    options = ClaudeAgentOptions(mcp_servers={"shop": create_sdk_mcp_server("shop", tools=tools)})
    return await converse_with(options, name, arguments)


async def converse_with(options, name, arguments):
    program = ScriptedProgram()
    async with ClaudeSDKClient(options, transport=program):
        await program.ask(id=1, method="initialize", params=HANDSHAKE)
        await program.ask(method="notifications/initialized")
        listed = await program.ask(id=2, method="tools/list")
        result = await program.ask(id=3, method="tools/call", params={"name": name, "arguments": arguments})
    return transcript_of(
        types.ListToolsResult.model_validate(listed).tools, types.CallToolResult.model_validate(result)
    )
