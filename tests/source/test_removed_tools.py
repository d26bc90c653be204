"""Tools that `remove_tool` takes off their server."""

import pytest

SERVER = """
import os
from mcp.server.mcpserver import MCPServer
mcp = MCPServer("shop")
@mcp.tool()
def get_order(): ...
@mcp.tool(name="drop_orders")
def drop(): ...
"""


def export(project, mode):
    return project.run("export", mode, "--require=none", "--provider=mcp")


@pytest.mark.parametrize("mode", ["--import", "--no-import"])
@pytest.mark.parametrize(
    ("here", "elsewhere"),
    [
        ("mcp.remove_tool('drop_orders')", ""),
        ("for name in ['drop_orders']:\n    mcp.remove_tool(name=name)", ""),
        ("", "from server import mcp\nmcp.remove_tool('drop_orders')"),
        ("mcp.remove_tool('drop_orders')\nmcp.remove_tool('get_order')\n@mcp.tool()\ndef get_order(): ...", ""),
    ],
)
def test_a_removed_tool_is_not_exported(project, mode, here, elsewhere):
    project.write("server.py", SERVER + here)
    project.write("main.py", elsewhere)
    assert [tool["name"] for tool in export(project, mode).json()] == ["get_order"]


def test_fastmcps_local_provider(project):
    source = SERVER.replace("mcp.server.mcpserver import", "fastmcp import FastMCP as")
    project.write("server.py", source + "mcp.local_provider.remove_tool('drop_orders')")
    assert project.names() == ["get_order"]


@pytest.mark.parametrize("opening", ["if os.environ.get('READ_ONLY'):", "def lock():", "def lock(mcp):"])
def test_a_tool_that_may_be_removed_is_conditional(project, opening):
    project.write("server.py", f"{SERVER}{opening}\n    mcp.remove_tool('drop_orders')")
    assert project.names() == ["get_order", "drop_orders"]
    assert '"drop_orders" is registered only under a condition' in export(project, "--no-import").err
