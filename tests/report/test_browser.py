"""The page in a real browser."""

import json

import pytest
from support.pages import SHOP, write_runs

HOSTILE = (
    "</script></pre></title>\"'><img src=x onerror=alert(1)><script>alert(2)</script><!-- {{ 7*7 }} &amp; %s #"
    "\u202e\x00\x1b"
)
SHOWN = HOSTILE[:-3] + r"\u202e\x00\x1b"
PHONE = {"width": 360, "height": 740}


@pytest.fixture
def shop(project):
    project.write("tools.py", SHOP)
    assert project.run("report").status == 0


@pytest.fixture
def many(project):
    """Two sets, with more tools than the table shows at first."""
    for name, numbers in {"shop": range(30), "depot": range(30, 33)}.items():
        tools = [{"name": f"get_{n}", "description": "Fetch it." * n, "inputSchema": {}} for n in numbers]
        project.write(f"{name}.json", json.dumps(tools, indent=1))
    assert project.run("report", "shop.json", "depot.json").status == 0


def names(page):
    return page.locator(".row button:visible").all_inner_texts()


def opened(page):
    return page.locator("tbody:has(.details:visible) .row button").all_inner_texts()


def test_search(shop, open_page):
    page = open_page()
    page.keyboard.press("/")
    page.keyboard.type("ORDER")
    assert (names(page), page.inner_text("#matches")) == (["get_order", "find_orders"], "2 of 3")
    for words, found in {"newest customer": ["find_orders"], "warehouse": ["ping"], "form": ["get_order"]}.items():
        page.fill("#search", words)
        assert names(page) == found
    page.fill("#search", "(.*")
    assert (names(page), page.is_visible("#nothing")) == ([], True)


def test_sort_from_the_keyboard(shop, open_page):
    page = open_page()
    orders = []
    for heading in ("Tool", "Tool", "Findings", "Tokens", "Tokens"):
        page.locator("#table thead").get_by_role("button", name=heading).press("Enter")
        orders.append((page.get_attribute("[aria-sort]", "aria-sort"), *names(page)))
    assert orders == [
        ("ascending", "find_orders", "get_order", "ping"),
        ("descending", "ping", "get_order", "find_orders"),
        ("descending", "find_orders", "ping", "get_order"),
        ("descending", "get_order", "find_orders", "ping"),
        ("ascending", "ping", "find_orders", "get_order"),
    ]


def test_open_a_tool_and_follow_its_link(shop, open_page):
    page = open_page()
    assert opened(page) == []
    page.get_by_role("button", name="ping").press("Space")
    assert opened(page) == ["ping"]
    page.get_by_role("link", name="Link to this tool").click()
    assert page.url.endswith("#tool-ping")
    page.get_by_role("button", name="ping", expanded=True).click()
    assert opened(page) == []
    page.locator("#cost").get_by_role("link", name="ping").click()
    assert opened(page) == ["ping"]
    assert opened(open_page("#tool-ping")) == ["ping"]


def test_a_rules_link_shows_its_tools(shop, open_page):
    page = open_page()
    page.locator(".steps").get_by_role("link", name="missing-use-for").click()
    assert names(page) == ["find_orders", "ping"]


def test_search_sort_and_links_reach_past_the_first_rows(many, open_page):
    page = open_page()
    assert len(names(page)) == 25
    page.locator("#cost").get_by_role("link", name="depot").click()
    assert names(page) == ["get_30", "get_31", "get_32"]
    page.locator("#cost").get_by_role("link", name="get_29").click()
    page.wait_for_selector(".open")
    assert opened(page) == ["get_29"]
    assert 0 < page.locator(".open").bounding_box()["y"] < page.viewport_size["height"]
    page.get_by_role("button", name="Tokens").click()
    page.get_by_role("button", name="Show all").click()
    assert names(page) == [f"get_{number}" for number in reversed(range(33))]


def test_themes_and_print(many, open_page):
    page = open_page(color_scheme="dark")
    colours = []
    for step in (lambda: None, *[lambda: page.click("#theme")] * 2, lambda: page.emulate_media(media="print")):
        step()
        colours.append(page.evaluate("getComputedStyle(document.body).color"))
    on_dark, on_light = "rgb(231, 234, 240)", "rgb(24, 28, 36)"
    assert colours == [on_dark, on_light, on_dark, on_light]
    assert len(names(page)) == 33


def test_without_scripts_all_is_shown(many, open_page):
    assert len(opened(open_page(java_script_enabled=False))) == 33


@pytest.mark.parametrize("viewport", [PHONE, {"width": 1280, "height": 800}])
def test_hostile_text_in_every_field_stays_text(project, open_page, viewport):
    parameter = {"description": HOSTILE, "default": HOSTILE, "enum": [HOSTILE]}
    schema = {"type": "object", "properties": {HOSTILE: parameter, "b": {"type": HOSTILE}}}
    sound = schema | {"properties": {HOSTILE: parameter}}
    tools = [
        {"name": HOSTILE, "title": HOSTILE, "description": HOSTILE, "inputSchema": sound},
        {"name": "constructor" + "x" * 200, "description": HOSTILE, "inputSchema": schema},
    ]
    project.write("tools.json", json.dumps(tools, indent=1))
    project.write("\"'><img src=x>.json", json.dumps(tools, indent=1))
    assert project.run("report", "tools.json", "\"'><img src=x>.json", *write_runs(project, HOSTILE)).status == 0

    page = open_page(viewport=viewport)
    page.select_option("#set", "\"'><img src=x>")
    page.fill("#search", "alert(2)")
    page.get_by_role("button", name="Tool", exact=True).click()
    assert names(page) == [SHOWN, tools[1]["name"]]
    page.locator(".row button:visible").first.click()
    page.get_by_role("link", name="Link to this tool").click()

    page = open_page("#" + page.url.partition("#")[2], viewport=viewport)
    assert opened(page) == [SHOWN]
    for selector in (".open pre", ".open .parameters b", ".open .parameters dd", "#eval q", "#trace code"):
        assert page.locator(selector).first.text_content() == SHOWN
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 1)
    page.evaluate("for (const each of document.querySelectorAll('details')) each.open = true")
    assert page.evaluate("document.documentElement.scrollWidth") == viewport["width"]
