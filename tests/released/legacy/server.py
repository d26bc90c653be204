from fastmcp import FastMCP
from plugins import load_plugin

mcp = FastMCP("shop")
mcp.add_tool(load_plugin("returns"))


@mcp.tool
def get_price(code: str):
    """Quote what a product costs today.

    Args:
        code: From the catalogue.

    Use for:
        - Questions about cost.
    """
