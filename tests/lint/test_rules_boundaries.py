"""Where each heuristic rule draws its line."""

import pytest
from support.rules import reported


def function(name, text="", parameters="", decorator="@tool"):
    return f'{decorator}\ndef {name}({parameters}):\n    """{text}"""\n'


def described(name, text, annotation="str", default=""):
    return function("find_rooms", parameters=f"{name}: Annotated[{annotation}, {text!r}]{default}")


def boundary(text):
    return function("get_user", f"Get one.\n\n    Do not use:\n        - For many; {text}\n    ")


def pair(first, second):
    return function("look_up_a", first) + function("ask_for_b", second)


def returning(annotation, *values):
    body = "".join(f"    if x:\n        return {value}\n" for value in values)
    return f"@tool\ndef get_it(){annotation}:\n{body}"


def with_entries(parameters, *names):
    entries = "".join(f"        {name}: Some text.\n" for name in names)
    return function("create_cache", f"Make one.\n\n    Parameters:\n{entries}    ", parameters)


def many(template, number):
    return function("find_rooms", parameters=", ".join(template.format(index) for index in range(number)))


REQUEST = "class Request(BaseModel):\n    name: str\n    size: int\n"
FILTERS = "class Filter(BaseModel):\n    key: str\nclass Filters(BaseModel):\n    all_of: list[Filter]\n"
LONG_ENTRY = "import {server} as sdk\napp = sdk.FastMCP()\n" + function(
    "get_it", f"Get.\n\n    Args:\n        size: {'Very ' * 20}big.\n    ", "size: int", "@app.tool()"
)
SNAKE_CASE_TOOLS = "".join(function(f"get_{noun}") for noun in ("room", "guest", "bill", "key", "floor"))

FIRES = {
    "vague-name": [
        *map(function, ("file", "fileOps", "handle_file", "do_something", "process_data", "order")),
        SNAKE_CASE_TOOLS + function("listRooms"),
    ],
    "similar-names": [function("get_user") + function("fetch_user_info")],
    "similar-descriptions": [
        pair("搜索知识库中的文章。", "在知识库中搜索文章。"),
        pair("查询用户的订单列表和物流状态", "获取用户的订单列表和物流状态"),
        pair("Fetch the orders of a customer.", "Get a customer's orders."),
        function("get_user", "Get a user.") + function("get_users", "Get a user."),
    ],
    "unknown-tool-reference": [
        *map(boundary, ("use\n        `find_users`.", "use `search`.", "`find_users` does it.", "use `findUsers`")),
        function("get_user", 'Get one. Example: "Kim" -> fetch_user()'),
        function("get_user", "Get one. Use audit_health() first."),
        function("get_user", "Get one. To change it, use get_user or update_user instead."),
        function("shop_get_user", "Get one. For many, see shop_list_users."),
        function("get_user", "Get one.\n\n    Returns:\n        A job. Use poll_job() to wait for it.\n    "),
        described("room", "An id returned by list_rooms."),
        described("room", "An id found via list_rooms."),
        function("get_user", "Get one. Call it after open_session."),
        function("acme_get", "Get one. For many, use `acme_batch_submit`.") + function("acme_tools_batch_submit"),
    ],
    "string-should-be-enum": [
        described("state", "可选值：开启、关闭、等待"),
        described("state", "Must be open or closed."),
        described("state", "One of:\n- open\n- closed"),
        described("state", "One of 'a', 'b', defaults to 'a'."),
        described("priority", "How urgent."),
        described("action", "list (default) | get | set", default=' = "list"'),
        described("frequency", "annual/quarterly"),
        described("span", "Report frequency: annual/quarterly"),
        described("member", "Who to list ('user', 'group', or None for all)", "str | None", " = None"),
        described("unit", "Either 'c' or 'f'."),
        described("direction", "Which way (up, down, left, right)"),
        described("button", "Mouse button (left/right/middle)", default=' = "left"'),
    ],
    "unstated-side-effect": [
        function("delete_user", "Handle the payload's address."),
        function("delete_user", "Get the user."),
    ],
    "weak-summary": [function("get_user", "Fetches the user."), function("shop_get_info", "Get shop details.")],
    "weak-param-description": [described("timeout", "The timeout.", "int"), described("mode", "The mode")],
    "secret-param": [
        described("api_key", "Without it, the stored key is used.", default=' = ""'),
        described("secret_key", "Falls back to AWS_SECRET_ACCESS_KEY.", default=' = ""'),
        described("githubToken", "Yours."),
        described("api_key", "As in API_KEY."),
        function("fetch_mail", parameters="password: str"),
        function("validate_jwt", parameters="api_key: str"),
    ],
    "unstable-return": [returning("", 'f"No {x}."', "[]"), returning(" -> str", '"Done."', '{"error": 1}')],
    "guidance-not-sent": [
        function("get_it", "Get.\n\n    Use for: things.", "", '@tool(description="Get.")'),
    ],
    "long-description": [LONG_ENTRY.format(server="mcp.server.fastmcp")],
    "unknown-param": [
        REQUEST + with_entries("request: Request", "name", "colour"),
        with_entries("options: dict", "options", "colour"),
    ],
    "object-without-example": [
        FILTERS + function("find_rooms", "List.\n\n    Example: find_rooms()", "filters: Filters = None")
    ],
    "too-many-required": [many("p{}: str | None", 5)],
    "undescribed-enum-value": [
        described("mode", "How to run.", "Literal[1, 2]"),
        described("connection_method", "How to connect.", "Literal['rdsapi', 'pgwire']"),
    ],
}
IS_SILENT = {
    "vague-name": [
        *map(function, ("readFile", "jira_get_issue", "summarize_text", "process_refund", "list_operations")),
        *map(function, ("protect_document", "hset", "calculator", "current_time", "manage_contacts", "get_iPhone")),
        function("order", parameters="action: str"),
    ],
    "similar-names": [
        function("judge_stake") + function("judge_stake_info"),
        function("get_user") + function("delete_user"),
    ],
    "similar-descriptions": [
        function("get_orders", "Busca informações de pedidos de compra no sistema.")
        + function("get_order_items", "Busca informações de itens de pedidos de compra no sistema."),
        function("get_rain", "根据城市名称查询今天的天气情况") + function("get_jams", "根据城市名称查询今天的交通情况"),
        pair("查询用户的订单列表", "发送一封电子邮件"),
        pair("Remove the first item of a list.", "Remove the last item of a list."),
        pair("Create an asset", "Create an asset model"),
        function("get_user", "Get a user.") + function("get_users", "Get the users."),
        function("reply_to_post", "Post a comment on one of the forum's many public and open threads.")
        + function("reply_to_comment", "Post a reply on one of the forum's many public and open comment threads."),
        function("list_plans_for_rule", "List plans for a rule.")
        + function("list_rules_for_plan", "List rules for a plan."),
    ],
    "unknown-tool-reference": [
        *map(boundary, ("use snake_case names.", "use `read_only` mode.", "use `start_date` there.")),
        function("get_user", "Get one. Use `user_id` from the list."),
        function("get_user", "Get one. For the design, see plan_006."),
        function("get_user", "Get one. Use `skipOnError` only when asked."),
        function("get_user", "Get one. Use `stop_if_empty` with care."),
        function("get_user", "Get one. Use `includeDeleted` sparingly."),
        function("get_user", "Get one. Do NOT use run_shell."),
        boundary("use `get_user` with the `draftIdentifier`."),
        function("get_user", "Get one. Renamed from fetch_user."),
        function("get_user", "Get one. See the `update_notice` field of the response."),
        function("get_user", "Get one; see load_status.\n\n    Returns:\n        The name and load_status.\n    "),
        function("get_user", "Get one. Use call_aws from the AWS server."),
        function("manage_user", "Change one. Call get_roles first.", "action: Annotated[str, 'get_roles or set_role']"),
        function("get_user", "Get one. Try again after retry_after_seconds."),
        function("get_user", "Get one. For the avatar, use read_resource."),
        function("get_file", "Get one. Query it as in SELECT * FROM read_parquet('a.parquet')."),
        function("get_file", "Get one. It can be queried using read_parquet('a.parquet') in your SQL."),
        function("run_python", "Run a program. Use load_table() to read data.", "code: str"),
    ],
    "string-should-be-enum": [
        function("find_cards", "Find.\n    Args: role: Its role. format: modern/legacy.", "role: str, format: int"),
        described("address", "The address (format: legacy, P2SH, taproot)"),
        described("unit", "For example 'c' or 'f'."),
        described("priority", "The priority's name."),
        described("unit", "Common values: 'c', 'f', 'k'."),
        described("branch", "One of 'main', 'develop', or any other name."),
        described("path", "Can be absolute or relative."),
        described("location", "Can be absolute or relative"),
        described("repository", "owner/name"),
        described("city", "A city (Hanoi, Kyiv, Lima)"),
        described("code", "The post's code. Give one of url, media_id, or code."),
        described("state", "One of open, closed. Leave it as auto to let the shop choose.", default=' = "auto"'),
        described("folder", "Optional, but quicker."),
        described("law", "O diploma, ex: 'lei_1', 'lei_2', 'lei_3'"),
        described("due", 'When (natural language: "today", "next friday", "soon")'),
        described("to_lang", "Its code (es, fr, de, ja)", default=' = "es"'),
        described("types", "JSON string with a list of types. Valid values: A, B."),
    ],
    "unstated-side-effect": [
        function("cancel_order", "Void an order and refund it."),
        function("send_note", "Deliver a note to its reader."),
        function("update_state", "Enable or disable a schedule"),
        function("create_graph", "Compile a graph from a template."),
    ],
    "weak-summary": [
        function("set_track_name", "Set the name of a track."),
        function("get_boot_time", "Get the boot time."),
        function("get_form", "Get a form.\n\n    Returns:\n        Its title and questions.\n    "),
    ],
    "weak-param-description": [
        described("query", "The text to search for"),
        described("form_id", "The ID of the form."),
        described("start_date", "The start date.", "date"),
    ],
    "secret-param": [
        *(function(name, parameters="password: str") for name in ("log_in", "login", "jenkins_connect")),
        described("token", "The cursor of the next page."),
        function("get_price", parameters="token: str = 'USDC'"),
        function("ask_model", parameters="max_tokens: int"),
        function("protect_document", parameters="password: str"),
        function("create_account", parameters="password: str"),
        function("update_meeting", parameters="passcode: str"),
        function("set_api_token", parameters="api_token: str"),
        function("auth_set", parameters="token: str"),
        function("validate_jwt", parameters="secret: str"),
        function("save_credentials", parameters="api_token: str"),
        described("password", "For an encrypted PDF."),
        function("join_network", parameters="wifi_passphrase: str"),
        function("search_papers", parameters="token: str | None = None"),
    ],
    "unstable-return": [
        "@tool\ndef get_it() -> dict | None: ...",
        returning(" -> str | list", '"None."', "[]"),
        returning(" -> list", '"None."', "[]"),
    ],
    "unknown-param": [
        REQUEST + with_entries("request: Request", "name", "size"),
        with_entries("options: dict", "name", "size"),
        function(
            "add_books",
            "Add.\n\n    Args:\n        books: Each is {'isbn': str}.\n        isbn: As printed.\n    ",
            "books: list",
        ),
        function(
            "make_clip",
            "Make one.\n\n    Args:\n        size: Pixels.\n        video: size (small|large)\n    ",
            "size: int",
        ),
    ],
    "invalid-example": [
        function("draw", 'Draw.\n\n    Example:\n        {"scenes": []}\n    ', "config: dict"),
        function("draw", 'Draw.\n\n    Example:\n        [{"name": "a", "x": 1}]\n    ', "size: int, dots: list"),
    ],
    "duplicate-name": [
        "from langchain_core.tools import tool\n"
        + "".join(f"def make_{kind}():\n    @tool\n    def get_it(): ...\n    return get_it\n" for kind in "ab")
    ],
    "object-without-example": [
        FILTERS + function("find_rooms", "List rooms, with filters = [{...}].", "filters: list[Filters]"),
        REQUEST + function("create_cache", "Make one.", "request: Request"),
        FILTERS + "    'Each must hold.'\n" + function("find_rooms", "List rooms.", "filters: Filters"),
    ],
    "guidance-not-sent": [
        function("get_it", "Get.\n\n    Example: get_it(1)", "size: int", '@tool(description="Get.")'),
        function("get_it", "Get.\n\n    Example: get_it()", "", '@tool(description="Get.")'),
        function("get_it", "Get.\n\n    Example: {{shop.it $size}}", "size: int", '@tool(description="Get.")'),
    ],
    "long-description": [LONG_ENTRY.format(server="fastmcp")],
    "too-many-tools": [
        function("get_a") + function("get_b") + "if os.environ['ALL']:\n    @tool\n    def get_c(): ..."
    ],
    "variadic-param": [
        "from langchain_core.tools import BaseTool\n"
        "class Search(BaseTool):\n    name: str = 'search'\n    description: str = 'Search.'\n"
        "    def _run(self, query: str, **kwargs): ...",
        function("get_it", "Get.", "**kwargs", "@tool(name=os.environ['NAME'])"),
        "from pydantic_ai import Agent\nagent = Agent()\n"
        + function("get_it", "Get.", "**kwargs", "@agent.tool_plain"),
    ],
    "too-many-required": [many("p{}: str", 5), many("p{}: bool", 5)],
    "too-many-optional": [many("p{}: str = ''", 10), many("p{}: bool = False", 10).replace("p0", "action: str, p0")],
    "undescribed-enum-value": [
        described("mode", "How to stress it.", "Literal['bold', 'italic']"),
        described("method", "How to send it.", "Literal['stream', 'throttled']"),
        described("method", "How to send it.", "Literal['https', 'smtp']"),
    ],
}


def cases(table):
    return [pytest.param(rule, source, id=f"{rule}-{n}") for rule in table for n, source in enumerate(table[rule])]


@pytest.mark.parametrize(("rule", "source"), cases(FIRES))
def test_it_fires(project, rule, source):
    assert len(reported(project, rule, source)) == 1


@pytest.mark.parametrize(("rule", "source"), cases(IS_SILENT))
def test_it_is_silent(project, rule, source):
    assert reported(project, rule, source) == []


@pytest.mark.parametrize(
    ("setup", "findings"),
    [
        ("from schemagen import tool", 1),
        ("from fastmcp import FastMCP\ntool = FastMCP().tool", 1),
        ("from mcp.server.fastmcp import FastMCP\ntool = FastMCP().tool()", 1),
        ("from strands import tool", 0),
    ],
)
def test_the_usual_limit_of_a_description_holds_where_a_client_may_cut_it(project, setup, findings):
    project.write("tools.py", f"{setup}\n" + function("get_it", "Get it. " * 300))
    assert len(project.findings("--select=long-description")) == findings
    project.write("pyproject.toml", "[tool.schemagen]\nmax-description-length = 2000")
    assert project.findings("--select=long-description") == [("long-description", "get_it")]


SERVER = "from fastmcp import FastMCP\ntool = FastMCP().tool\n"
LIBRARY = "from langchain_core.tools import tool\nfrom langchain.agents import create_agent\n"


@pytest.mark.parametrize(
    ("setup", "limit"),
    [("from schemagen import tool\n", 17), (SERVER, 128), (LIBRARY, 128)],
    ids=["program", "server", "library"],
)
def test_the_usual_limit_of_tools_depends_on_who_picks_them(project, setup, limit):
    project.write("tools.py", setup + "".join(function(f"get_{index}") for index in range(limit)))
    assert project.findings("--select=too-many-tools") == []
    project.write("tools.py", project.read("tools.py") + function("get_more"))
    assert project.findings("--select=too-many-tools") == [("too-many-tools", "get_more")]
    project.write("pyproject.toml", "[tool.schemagen]\nmax-tools = 17")
    assert len(project.findings("--select=too-many-tools")) == 1


def test_the_tools_that_an_agent_is_given_are_a_program_s(project):
    names = [f"get_{index}" for index in range(30)]
    agent = f"agent = create_agent('model', tools=[{', '.join(names[:18])}])"
    project.write("tools.py", LIBRARY + "".join(map(function, names)) + agent)
    assert project.findings("--select=too-many-tools") == [("too-many-tools", "get_17")]


@pytest.mark.parametrize(
    "text",
    [
        "For many at once, prefer list_users.\n\n    Use for: one user.",
        "Do not use for lists. Useful to greet a user by name.",
        "Do not use for lists. It is best used for greetings.",
        "Do not use for lists. Common use: greet a user by name.",
        "Do not use for lists.\n\n    Common Usage Scenarios:\n        - Greetings\n    ",
        "不要用于列表。在问候用户之前都应该先调用此工具。",
        "Do not use for lists. Use only on the user's word.",
        "Do not use for lists.\n\n    Sample prompts that trigger this tool:\n        - Who is Kim?\n    ",
    ],
)
def test_more_ways_to_give_guidance(project, text):
    project.write("tools.py", "from schemagen import tool\n" + function("get_user", f"Get one. {text}"))
    assert project.findings("--select=missing-use-for,missing-do-not-use") == []


@pytest.mark.parametrize("provider", ["openai", "mcp"])
@pytest.mark.parametrize(
    ("returned", "findings"),
    [("Page", 0), ("'list[Page] | None'", 0), ("Pages", 0), ("Book", 0), ("Other", 1), ("dict", 1)],
)
def test_a_field_of_a_result_is_no_tool(project, provider, returned, findings):
    models = (
        "from pydantic import BaseModel\nclass Page(BaseModel):\n    get_next_link: str\nPages = list[Page]\n"
        "class Bound(BaseModel):\n    pages: Pages\nclass Book(Bound): ...\nclass Other(BaseModel):\n    size: int\n"
    )
    project.write("models.py", models)
    tool = f'@tool\ndef get_page() -> {returned}:\n    """Get one. For more, see get_next_link."""\n'
    project.write("tools.py", f"from schemagen import tool\nfrom models import *\n{tool}")
    assert len(project.findings("--select=unknown-tool-reference", f"--provider={provider}")) == findings


@pytest.mark.parametrize("passed", ["label", "*args, **kwargs"])
def test_a_factory_of_the_server_s_decorator_adds_to_its_set(project, passed):
    factory = f"def gated({passed}):\n    if ENABLED:\n        return tool({passed})\n    return lambda it: it\n"
    tools = function("get_paper", "Get one. To add one, use add_paper. Use add_book for books.")
    project.write("tools.py", SERVER + factory + tools + function("add", decorator="@gated('add_paper')"))
    assert [row["name"] for row in project.run("list", "--output-format=json").json()] == ["get_paper", "add_paper"]
    [finding] = project.run("check", "--select=unknown-tool-reference", "--output-format=json").json()
    assert finding["message"].endswith('its set has no tool "add_book"')


@pytest.mark.parametrize(
    ("text", "findings"),
    [
        ("market: Its id.", 0),
        ("- `market`: Its id.", 0),
        ("It may take a while. market: Its id.", 0),
        ("market: TODO", 1),
        ("supermarket: Its id.", 1),
        ("Returns:\n        market: Its id.", 1),
    ],
)
def test_an_entry_needs_no_heading(project, text, findings):
    tool = function("open_trade", f"Open one.\n\n    {text}\n    ", "market: str")
    project.write("tools.py", f"from schemagen import tool\n{tool}")
    assert len(project.findings("--select=missing-param-description")) == findings


def test_a_tool_may_be_in_a_file_that_does_not_parse(project):
    project.write("tools.py", SERVER + function("get_user", "Get one. For many, use list_users."))
    assert len(project.findings("--select=unknown-tool-reference")) == 1
    project.write("more.py", "from tools import tool\n@tool\ndef list_users(:")
    outcome = project.run("check", "--select=unknown-tool-reference", "--output-format=json")
    assert outcome.json() == []
    assert outcome.status == 2


def test_the_suggested_values_keep_an_empty_default(project):
    tool = described("unit", "Either 'c' or 'f'.", default=' = ""')
    project.write("tools.py", f"from typing import Annotated\nfrom schemagen import tool\n{tool}")
    [finding] = project.run("check", "--select=string-should-be-enum", "--output-format=json").json()
    assert finding["hint"] == 'Declare it as Literal["c", "f", ""] or as an Enum.'


@pytest.mark.parametrize(("going_on", "findings"), [("Measure a post's reach.", 0), ("List an account's stories.", 1)])
def test_a_shared_notice_makes_no_likeness(project, going_on, findings):
    notice = "No login is required for this.\n\n    "
    project.write(
        "tools.py", "from schemagen import tool\n" + pair(f"{notice}List an account's stories.", notice + going_on)
    )
    assert len(project.findings("--select=similar-descriptions")) == findings


@pytest.mark.parametrize(("example", "findings"), [("name='big', size=3", 0), ("Make me a cache.", 1)])
def test_an_example_may_show_an_object_s_fields_alone(project, example, findings):
    tool = function("make_cache", f"Make one.\n\n    Examples:\n        {example}\n    ", "wanted: Request")
    project.write("tools.py", f"from pydantic import BaseModel\nfrom schemagen import tool\n{REQUEST}{tool}")
    assert len(project.findings("--select=object-without-example")) == findings


def test_a_parameter_that_only_the_prose_names(project):
    source = function("get_report", "Get one. Set raw=true for the untouched reply.", "raw: bool")
    project.write("tools.py", f"from schemagen import tool\n{source}")
    [finding] = project.run("check", "--select=missing-param-description", "--output-format=json").json()
    assert (finding["message"], finding["hint"]) == (
        '"get_report" does not describe its parameter "raw" in an entry of its own',
        'The tool\'s text names it, but its schema says nothing. Add "raw: ..." under "Args:", '
        "with its meaning and its form.",
    )


def test_the_values_of_a_list_are_quoted_whole(project):
    source = described("style", "Options:\n- 'U': seconds\n- 'Y-m-d H:i': readable\n- None: ISO", "str | None")
    [finding] = reported(project, "string-should-be-enum", source)
    assert finding.endswith("lists its values: U, Y-m-d H:i")


def test_a_decorator_that_registers_under_a_condition_adds_to_its_server(project):
    decorator = "def gated(function):\n    return tool(function) if ENABLED else function\n"
    tools = function("get_paper") + function("add_paper", "Add one. Use get_paper or get_book first.", "", "@gated")
    project.write("tools.py", SERVER + decorator + tools)
    [finding] = project.run("check", "--select=unknown-tool-reference,unresolved", "--output-format=json").json()
    assert finding["message"].endswith('its set has no tool "get_book"')


def test_a_tool_on_an_unknown_server_may_be_on_any(project):
    servers = "from fastmcp import FastMCP\nshop = FastMCP()\ndesk = FastMCP()\n"
    known = function("get_order", "Get one. Use find_orders first.", "", "@shop.tool")
    known += function("get_ticket", decorator="@desk.tool")
    stray = 'def register(mcp: FastMCP):\n    @mcp.tool\n    def find_orders():\n        "Then use get_order."\n'
    project.write("tools.py", servers + known + stray)
    assert project.findings("--select=unknown-tool-reference") == []
    project.write("tools.py", f"{servers}{known}{stray}register(desk)")
    assert len(project.findings("--select=unknown-tool-reference")) == 2


@pytest.mark.parametrize(
    ("ending", "findings"),
    [("Mind it. " * 5, 0), ("Mind it. " * 50, 1), ("\n\n    Returns:\n        " + "A field. " * 50, 0)],
    ids=["a little", "guidance", "the result"],
)
def test_a_long_description_must_lose_something_that_matters(project, ending, findings):
    project.write("tools.py", SERVER.replace("from fastmcp", "from mcp.server.fastmcp"))
    project.write("tools.py", project.read("tools.py") + function("get_it", "Get it. " * 255 + ending, "", "@tool()"))
    assert len(project.findings("--select=long-description")) == findings


@pytest.mark.parametrize("padding", range(66, 82, 3))
def test_a_quotation_cuts_no_name_in_two(project, padding):
    text = f"Optional {'x ' * (padding // 2)}merge_duplicates and some more words"
    [finding] = reported(project, "wrong-optional", described("folder", text))
    assert finding.count("merge") == finding.count("merge_duplicates")


@pytest.mark.parametrize(
    ("setup", "ending"), [("from schemagen import tool\n", ""), (SERVER, " by schemagen, but not by FastMCP")]
)
def test_a_credential_that_the_framework_still_sends(project, setup, ending):
    project.write("tools.py", setup + function("get_it", "Get it from postgres://kim:x7Kp2mQz9w@db/shop."))
    (finding,) = project.run("check", "--select=withheld-credential", "--output-format=json").json()
    said = '"get_it" has what looks like a credential in its text, which is replaced with ********'
    assert finding["message"] == said + ending
