"""What the page says of the tools, and the file that it goes to."""

import json
import shlex
import shutil
import sys

import pytest
from support import GET_ORDER, REPOSITORY
from support.pages import PAGE, SHOP, report

SERVER = '''
from fastmcp import FastMCP
{name} = FastMCP()

@{name}.tool
def get_order(number: int):
    """Fetch one order.

    Args:
        number: As printed on the receipt.

    Note:
        Slow at night.
    """
'''


@pytest.fixture
def shop(project):
    project.write("tools.py", SHOP)
    return project


def figures(page):
    return page.one(".figures").texts("dd")


def test_the_overview(shop):
    page = report(shop)
    tokens = sum(tool["tokens"] for tool in shop.run("list", "--output-format=json").json())
    assert shop.run("check").out.endswith("Found 6 errors and 1 warning in 1 file (checked 1 source file)\n")
    assert figures(page) == ["3 in 1 set", f"{tokens} for openai, estimated", "7 6 errors, 1 warning"]
    assert page.one(".steps").texts("h3") == [
        "Correct the text that misleads a model",
        "Write the text that 2 tools lack",
    ]
    assert page.one(".coverage").texts("div") == [
        "Summary 3 of 3",
        "Use for 1 of 3",
        "Do not use 1 of 3",
        "Parameters 1 of 2",
        "Examples 1 of 2",
    ]


def test_what_is_accepted_or_not_required_still_counts_as_missing(shop):
    before = report(shop).one(".coverage").text
    assert report(shop, "--require=none").one(".coverage").text == before
    shop.run("check", "--write-baseline")
    page = report(shop)
    assert page.one(".coverage").text == before
    assert figures(page)[2] == "0 0 errors, 0 warnings; 7 more in the baseline"
    assert page.one(".steps").texts("h3")[0] == "Work off the baseline"


@pytest.mark.parametrize("provider", ["openai", "openai-strict", "anthropic", "gemini", "bedrock", "mcp"])
@pytest.mark.parametrize("target", ["tools.py", "tools.json"])
def test_costs_are_those_of_list_and_their_parts_add_up(shop, provider, target):
    shop.write("tools.json", shop.run("export", "--require=none", "--provider", provider).out)
    listed = shop.run("list", target, "--provider", provider, "--output-format=json").json()
    rows = report(shop, target, "--provider", provider).one("#cost").cells()[1:]
    costs = {name: list(map(int, numbers)) for name, _bar, *numbers in rows}
    listed.sort(key=lambda tool: -tool["tokens"])
    assert [(name, cost[3]) for name, cost in costs.items()] == [(tool["name"], tool["tokens"]) for tool in listed]
    assert all(description + schema + examples == total for description, schema, examples, total in costs.values())
    assert [name for name, cost in costs.items() if cost[2]] == ["get_order"]


def test_a_tools_row(shop):
    tool = report(shop).one("#tool-get_order")
    (shown,) = shop.run("show", "get_order", "--output-format=json").json()
    description, definition = (each.exact_text for each in tool.all("pre"))
    assert description == shown["definition"]["function"]["description"]
    assert json.loads(definition) == shown["definition"]
    assert tool.one(".parameters").text == (
        "number integer · required As printed on the receipt. "
        'form "short" or "long" · default "short" How much to say. Defaults to "long".'
    )
    assert tool.one(".facts").texts("dd")[::2] == ["tools.py:5", "read-only, not open-world"]
    (finding,) = shop.run("check", "--tool=get_order", "--output-format=json").json()
    assert tool.one(".findings").texts("p") == [
        f"warning {finding['message']}",
        finding["hint"],
        f"wrong-default · line {finding['line']}",
    ]


def test_look_alikes_say_which_names_the_other(shop):
    ((first, second, _score, naming),) = report(shop).one(".pairs").cells()[1:]
    assert (first, second, naming) == ("get_order", "find_orders", "Only the first names the other")
    shop.write("tools.py", SHOP.replace("newest first.", "or use get_order."))
    assert report(shop).one(".pairs").cells()[1][3] == "Each names the other"
    shop.write("tools.py", SHOP.replace("; use `find_orders`", ""))
    assert report(shop).one(".pairs").cells()[1][3] == "Neither names the other"


def test_a_frameworks_tool_has_the_text_that_the_framework_sends(project):
    project.write("server.py", SERVER.format(name="mcp"))
    sent, dropped, _definition = report(project).one("#tool-get_order").texts("pre")
    assert (sent, dropped) == ("Fetch one order.", "Note: Slow at night.")


def test_each_set_has_its_cost_and_each_tool_its_link(project):
    project.write("a.py", SERVER.format(name="shop"))
    project.write("b.py", SERVER.format(name="depot") + "\n@depot.tool\ndef ping(): ...")
    page = report(project)
    costs = page.one("#cost").one("table").cells()[1:]
    assert [row[0] for row in costs] == ["depot 2 tools", "shop 1 tool"]
    assert figures(page)[:2] == ["3 in 2 sets", f"{costs[0][-1]} in the costliest set, for openai, estimated"]
    anchors = sorted(tool.attributes["id"] for tool in page.all("tbody"))
    assert anchors == ["tool-depot/get_order", "tool-depot/ping", "tool-shop/get_order"]
    assert figures(report(project, "--set=shop"))[0] == "1 in 1 set"


def test_two_tools_of_one_name_have_a_link_each(project):
    project.write("tools.json", json.dumps([{"name": "ping", "inputSchema": {"type": "object"}}] * 2, indent=1))
    page = report(project, "tools.json")
    assert [tool.attributes["id"] for tool in page.all("tbody")] == ["tool-ping", "tool-ping:2"]


@pytest.mark.parametrize(("behaviour", "size"), [("plain", "3 in 1 set"), ("faulty", "7 in 1 set")])
def test_a_running_server(project, behaviour, size):
    command = shlex.join([sys.executable, str(REPOSITORY / "tests/support/fake_server.py"), behaviour])
    page = report(project, "--server", command)
    assert figures(page)[0] == size
    assert page.one("#tool-get_bill").one("pre").text == "Fetch one bill."
    assert "schemagen draft" not in page.one(".steps").text
    assert str(REPOSITORY) not in project.read(PAGE)


def test_what_was_not_read_is_neither_present_nor_missing(project):
    source = "from schemagen import tool\nimport acme\n@tool(description=acme.text())\ndef ship(to: acme.Place): ..."
    project.write("tools.py", source)
    project.write("broken.py", "from schemagen import tool\n@tool\ndef (")
    page = report(project, status=2)
    assert page.one("#tool-ship").cells()[0][1:6] == ["?"] * 5
    assert page.one(".coverage").texts("div")[0] == "Summary (1 not read) 0 of 0"
    assert page.one(".steps").texts("h3")[0] == "Mend 1 file that could not be read"


def test_a_page_without_tools_says_why(project):
    project.write("server.py", "from fastmcp import FastMCP\nimport acme\nmcp = FastMCP()\nmcp.add_tool(acme.make())")
    (finding,) = json.loads(project.run("check", "--output-format=json").out)
    assert report(project).one("#findings").one(".findings").texts("p")[0] == f"warning {finding['message']}"


def test_no_tool_is_no_page(project):
    project.write("tools.py", "x = 1")
    assert project.run("report") == project.run("list")
    assert list(project.files()) == ["tools.py"]


@pytest.mark.parametrize("flags", [(), ("--import",), ("tools.json",)])
def test_what_a_definition_withholds_stays_out(project, flags):
    secret = "sk-live-9f8e7d6c5b4a"
    source = f'''
    from schemagen import tool
    @tool
    def log_in(user: str, api_key: str = "{secret}", password: str = "x7-Qp2_k"):
        """Open a session.

        Examples:
            log_in("ann", "{secret}", "x7-Qp2_k")
        """
    '''
    project.write("tools.py", source)
    schema = {"type": "object", "properties": {"api_key": {"type": "string", "default": secret}}}
    project.write("tools.json", json.dumps([{"name": "log_in", "description": f"Use {secret}", "inputSchema": schema}]))
    assert "withheld-credential" in report(project, *flags, "--provider=mcp").one("#tool-log_in").text
    assert secret not in project.read(PAGE)
    assert "x7-Qp2_k" not in project.read(PAGE)


def test_the_same_project_gives_the_same_bytes_anywhere(shop, tmp_path, monkeypatch):
    shop.write("more.py", GET_ORDER)
    assert shop.spawn("report", PYTHONHASHSEED="1").status == 0
    first = shop.read(PAGE)
    report(shop)  # From the cache.
    assert shop.read(PAGE) == first
    monkeypatch.chdir(shutil.copytree(shop.root, tmp_path / "elsewhere" / "shop"))
    assert shop.spawn("report", "--no-cache", "--out", shop.root / "second.html", PYTHONHASHSEED="2").status == 0
    assert shop.read("second.html") == first


def test_a_computed_default_loses_the_projects_folder_and_prose_stays(project):
    project.write(
        "tools.py", "from schemagen import tool\n@tool\ndef save(to: str = __file__): 'Copy to /var/backups.'"
    )
    tool = report(project, "--import").one("#tool-save")
    assert tool.one("pre").text == "Copy to /var/backups."
    assert tool.one(".parameters").text == 'to string · default "…/tools.py"'
    assert str(project.root) not in project.read(PAGE)


def test_targets_outside_the_project_have_no_absolute_path(project, tmp_path):
    for name in ("a", "b"):
        project.write(f"../My Tools/{name}/tools.py", GET_ORDER)
    page = report(project, tmp_path / "My Tools")
    assert [tool.one(".facts").one(".searched").text for tool in page.all("tbody")] == ["a/tools.py:5", "b/tools.py:5"]
    assert str(tmp_path) not in project.read(PAGE)


def test_a_report_is_replaced(shop):
    assert shop.run("report") == (0, "", f"Wrote {PAGE}, with 3 tools.\n")
    first = shop.read(PAGE)
    shop.write(PAGE, first.replace("\n", "\r\n").encode("utf-8-sig"))
    report(shop)
    assert shop.read(PAGE) == first


@pytest.mark.parametrize("content", [b"", b"<!doctype html><title>schemagen report</title>", b"\xff\x00"])
def test_another_file_is_never_replaced(shop, content):
    shop.write("index.html", content)
    before = shop.files()
    error = "schemagen: error: index.html exists and is not a report, so it stays. Name another file with --out.\n"
    assert shop.run("report", "--out=index.html") == (2, "", error)
    assert shop.files() == before
