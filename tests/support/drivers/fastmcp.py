from base64 import b64decode

from fastmcp import Client, FastMCP
from fastmcp.tools import Tool
from fastmcp.utilities.types import Image

from schemagen.adapters.fastmcp import adapt as adapt
from support.drivers import USER, Definition, Reply, Transcript

TITLE = "FastMCP"
CONTEXT = "from fastmcp import Context"
register = Tool.from_function


def user_of(context):
    return context.fastmcp.name


def own_image(data):
    return Image(data=data, format="png")


async def converse(tools, name, arguments):
    async with Client(FastMCP(USER, tools=tools)) as client:
        return transcript_of(await client.list_tools(), await client.call_tool_mcp(name, arguments))


def transcript_of(listed, result):
    """Read by the protocol's names, which are the same in every release of the MCP SDK."""
    sent = result.model_dump(by_alias=True)
    text = "\n".join(block["text"] for block in sent["content"] if block["type"] == "text")
    media = tuple(
        (block["mimeType"], b64decode(block["data"])) for block in sent["content"] if block["type"] == "image"
    )
    definitions = {
        tool.name: Definition(tool.description, tool.model_dump(by_alias=True)["inputSchema"]) for tool in listed
    }
    return Transcript(definitions, Reply(text, sent["isError"], media))
