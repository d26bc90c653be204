"""`schemagen show`, and `list` as Markdown."""

import json
from textwrap import dedent, indent

from markdown_it import MarkdownIt
from support import GET_ORDER

CUT = '''
from fastmcp import FastMCP
mcp = FastMCP("shop")
@mcp.tool
def get_order(number: int):
    """Fetch one order.

    Args:
        number: On the receipt.

    Returns:
        Its items.
    """
'''


def test_show(project):
    project.write("tools.py", GET_ORDER)
    (definition,) = project.run("export", "--provider=anthropic").json()
    (row,) = project.run("list", "--provider=anthropic", "--output-format=json").json()
    assert project.run("show", "get_order", "--provider=anthropic") == (
        0,
        f"get_order (tools.py:5): {row['tokens']} tokens for anthropic (estimated)\n\n"
        f"Description:\n{indent(definition['description'], '    ')}\n\n"
        f"Definition:\n{indent(json.dumps(definition, indent=2), '    ')}\n",
        "",
    )


def test_show_says_what_a_framework_drops(project):
    project.write("tools.py", CUT)
    assert project.run("show", "get_order").out.endswith(
        "\nFastMCP makes its own definition, and drops these lines:\n    Returns:\n        Its items.\n"
    )


def test_show_gives_every_providers_export(project):
    project.write("tools.py", GET_ORDER)
    project.run("export", "--provider=all", "--out=out")
    shown = project.run("show", "get_order", "--provider=all", "--output-format=json").json()
    assert {f"out/{item['provider']}.json": [item["definition"]] for item in shown} == {
        name: json.loads(content) for name, content in project.files().items() if name.startswith("out/")
    }


def test_show_gives_json_as_it_was_written(project):
    definition = {"name": "get_order", "input_schema": {"type": "object", "properties": {"any": True}}}
    project.write("tools.json", json.dumps([definition]))
    (shown,) = project.run("show", "get_order", "tools.json", "--output-format=json").json()
    assert shown["definition"] == definition


def test_show_of_an_unknown_tool(project):
    project.write("tools.py", GET_ORDER)
    message = 'schemagen: error: there is no tool "get_ordr". Did you mean "get_order"? See `schemagen list`.\n'
    assert project.run("show", "get_ordr") == (2, "", message)


def test_the_catalogue(project):
    project.write(
        "tools.py",
        '''
        from typing import Literal
        from schemagen import tool
        @tool(read_only=True)
        def find_orders(tags: list[str], sort: Literal["new", "old"] = "new"):
            """Find orders.

            Args:
                tags: Each must match.
            """
        ''',
    )
    (row,) = project.run("list", "--output-format=json").json()
    page = f"""\
        # Tools of `shop`

        1 tool: {row["tokens"]} tokens for openai (estimated).

        | Tool | Summary |
        |---|---|
        | `find_orders` | Find orders. |

        ## `find_orders`

        Marked as read-only.

        ```text
        Find orders.
        ```

        | Parameter | Type | Required | Default | Description |
        |---|---|---|---|---|
        | `tags` | `array of string` | yes |  | Each must match. |
        | `sort` | `"new" or "old"` | no | `"new"` |  |
    """
    assert project.run("list", "--output-format=markdown").out == dedent(page)


def test_users_text_stays_text_in_the_catalogue(project):
    text = "<img src=x> [a](b) ![c](d) **e** a|b \\| `f` &amp; @all https://example.com\n```\n# Title\n````"
    schema = {"type": "object", "properties": {"a|`b`": {"description": text, "default": text}}}
    project.write("tools.json", json.dumps([{"name": "<b>|`", "description": text, "inputSchema": schema}]))
    page = project.run("list", "tools.json", "--output-format=markdown").out
    blocks = MarkdownIt().enable("table").parse(page)
    spans = [span for block in blocks for span in block.children or ()]
    description_cell = [block for block in blocks if block.type == "inline"][-1]
    assert {span.type for span in spans} == {"text", "code_inline"}
    assert [block.tag for block in blocks if block.type == "heading_open"] == ["h1", "h2"]
    assert [block.content for block in blocks if block.type == "fence"] == [text + "\n"]
    assert "".join(span.content for span in description_cell.children) == text.replace("\n", " ")
    assert [span.content for span in spans if span.type == "text" and "@" in span.content] == []
