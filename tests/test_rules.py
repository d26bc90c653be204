import pytest
from support import IMPORTS, REPOSITORY, code_blocks

from schemagen.lint import all_rules

SETTINGS = {
    "provider-limit": 'providers = ["anthropic-strict"]',
    "long-description": "max-description-length = 60",
    "too-many-tools": "max-tools = 2",
    "token-budget": "token-budget = 60",
}
SAMPLES = code_blocks("docs/rules.md")


def fired(project, rule, source):
    project.write("tools.py", f"{IMPORTS}from fastmcp import FastMCP\n{source}")
    project.write("pyproject.toml", f"[tool.schemagen]\n{SETTINGS.get(rule, '')}")
    return rule in dict(project.findings())


def test_the_page_is_generated_from_the_manuals(project):
    assert project.run("rule", "--output-format=markdown").out == (REPOSITORY / "docs/rules.md").read_text("utf-8")


@pytest.mark.parametrize(
    ("rule", "bad", "good"), list(zip(all_rules(), SAMPLES[::2], SAMPLES[1::2], strict=True)), ids=all_rules()
)
def test_manual_samples(project, rule, bad, good):
    assert fired(project, rule, bad)
    assert not fired(project, rule, good)


def test_the_rule_command(project):
    assert [line.split()[0] for line in project.run("rule").out.splitlines()] == list(all_rules())
    assert project.run("rule", "vague-name").out.startswith("vague-name (warning)\n\nThe name is not `verb_noun`")
    assert project.run("rule", "vage-name") == (
        2,
        "",
        'schemagen: error: there is no rule "vage-name". Did you mean "vague-name"? '
        "Run `schemagen rule` for the list.\n",
    )


def function(name, text="", parameters="", decorator="@tool"):
    return f'{decorator}\ndef {name}({parameters}):\n    """{text}"""\n'


def described(name, text):
    return function("find_rooms", parameters=f"{name}: Annotated[str, {text!r}]")


def boundary(text):
    return function("get_user", f"Get one.\n\n    Do not use:\n        - For many; {text}\n    ")


def pair(first, second):
    return function("look_up_a", first) + function("ask_for_b", second)


@pytest.mark.parametrize(
    ("rule", "source", "expected"),
    [
        *(("vague-name", function(name), True) for name in ("file", "fileOps", "handle_file", "do_something")),
        ("vague-name", function("get_userName"), True),
        *(("vague-name", function(name), False) for name in ("readFile", "jira_get_issue", "summarize_text")),
        *(("vague-name", function(name), False) for name in ("process_refund", "list_operations", "protect_document")),
        ("similar-names", function("get_user") + function("delete_user"), False),
        ("similar-names", function("get_user") + function("fetch_user_info"), True),
        ("similar-descriptions", pair("搜索知识库中的文章。", "在知识库中搜索文章。"), True),
        (
            "similar-descriptions",
            function("get_rain", "根据城市名称查询今天的天气情况")
            + function("get_jams", "根据城市名称查询今天的交通情况"),
            False,
        ),
        *(
            ("unknown-tool-reference", boundary(text), True)
            for text in ("use\n        `find_users`.", "use `search`.", "`find_users` does it.", "use `findUsers`")
        ),
        *(
            ("unknown-tool-reference", boundary(text), False)
            for text in ("use snake_case names.", "use `read_only` mode.", "use `start_date` there.")
        ),
        *(
            ("string-should-be-enum", described("state", text), True)
            for text in (
                "可选值：开启、关闭、等待",
                "Must be open or closed.",
                "One of:\n- open\n- closed",
                "One of 'a', 'b', defaults to 'a'.",
            )
        ),
        ("unstated-side-effect", function("delete_user", "Handle the payload's address."), True),
        ("unstated-side-effect", function("cancel_order", "Void an order and refund it."), False),
        ("weak-summary", function("get_user", "Fetches the user."), True),
        ("similar-descriptions", pair("查询用户的订单列表和物流状态", "获取用户的订单列表和物流状态"), True),
        ("similar-descriptions", pair("查询用户的订单列表", "发送一封电子邮件"), False),
        ("similar-descriptions", pair("Remove the first item of a list.", "Remove the last item of a list."), False),
        ("unknown-tool-reference", function("get_user", "Get one. Use `user_id` from the list."), False),
        ("unknown-tool-reference", function("get_user", 'Get one. Example: "Kim" -> fetch_user()'), True),
        ("string-should-be-enum", described("priority", "How urgent."), True),
        ("string-should-be-enum", described("unit", "Either 'c' or 'f'."), True),
        ("string-should-be-enum", described("unit", "For example 'c' or 'f'."), False),
        ("string-should-be-enum", described("unit", "Common values: 'c', 'f', 'k'."), False),
        ("secret-param", described("token", "The cursor of the next page."), False),
        ("secret-param", described("githubToken", "Yours."), True),
        ("secret-param", function("ask_model", parameters="max_tokens: int"), False),
        ("unstable-return", '@tool\ndef get_it():\n    if x:\n        return f"No {x}."\n    return []', True),
        ("unstable-return", "@tool\ndef get_it() -> dict | None: ...", False),
        ("unstated-side-effect", function("send_note", "Deliver a note to its reader."), False),
        (
            "guidance-not-sent",
            function("get_it", "Get.\n\n    Use for: things.", "", '@tool(description="Get.")'),
            True,
        ),
    ],
)
def test_boundaries(project, rule, source, expected):
    assert fired(project, rule, source) == expected
