"""Each provider's envelopes, rewrites and limits."""

import json

import pytest
from support import GET_ORDER, PROVIDERS, closed, definition_of, lenient, load, schema_in, toolset_of
from support.type_cases import INTEGER, NULL, STRING, array, either

from schemagen import DefinitionError

TOOLS = toolset_of('@tool\ndef double_it(n: int):\n    """Double."""\n    return n * 2')
HEAD = {"name": "double_it", "description": "Double."}
SCHEMA = closed({"n": INTEGER}, "n")
OPEN_SCHEMA = {"type": "object", "properties": {"n": INTEGER}, "required": ["n"]}


def chat(schema, **extra):
    return {"type": "function", "function": HEAD | {"parameters": schema} | extra}


ENVELOPES = {
    "openai": chat(SCHEMA),
    "openai-strict": chat(SCHEMA, strict=True),
    "openai-responses": {"type": "function", **HEAD, "parameters": SCHEMA, "strict": False},
    "openai-responses-strict": {"type": "function", **HEAD, "parameters": SCHEMA, "strict": True},
    "anthropic": HEAD | {"input_schema": SCHEMA},
    "anthropic-strict": HEAD | {"input_schema": SCHEMA, "strict": True},
    "gemini": {"functionDeclarations": [HEAD | {"parametersJsonSchema": SCHEMA}]},
    "gemini-openapi": {"functionDeclarations": [HEAD | {"parameters": OPEN_SCHEMA}]},
    "bedrock": {"toolSpec": HEAD | {"inputSchema": {"json": OPEN_SCHEMA}}},
    "bedrock-strict": {"toolSpec": HEAD | {"inputSchema": {"json": SCHEMA}, "strict": True}},
    "mcp": HEAD | {"inputSchema": SCHEMA},
    "mistral": chat(SCHEMA),
    "cohere": chat(SCHEMA),
    "ollama": chat(OPEN_SCHEMA),
    "huggingface": chat(SCHEMA),
    "openai-realtime": {"type": "function", **HEAD, "parameters": SCHEMA},
    "gemini-interactions": {"type": "function", **HEAD, "parameters": SCHEMA},
}


@pytest.mark.parametrize("provider", ENVELOPES)
def test_envelope(provider):
    assert TOOLS.definitions(provider) == [ENVELOPES[provider]]


def test_the_result_note_goes_last():
    description = TOOLS.definitions("anthropic", result_note=True)[0]["description"]
    assert description == (
        'Double.\n\nThe result is a JSON object. Check "ok" first: if it is false, read "hint" and follow it.'
    )


def test_mcp_hints_and_output():
    tools = toolset_of("""
        class Order(TypedDict):
            number: int
        @tool(title="Order", read_only=True, destructive=False, idempotent=True, open_world=False)
        def get_order() -> Order: ...
        @tool
        def list_orders() -> list[int]: ...
    """)
    hints = {"readOnlyHint": True, "destructiveHint": False, "idempotentHint": True, "openWorldHint": False}
    order = {"type": "object", "properties": {"number": INTEGER}, "required": ["number"]}
    wrapped = {"type": "object", "properties": {"result": array(INTEGER)}, "required": ["result"]}
    assert tools.definitions("mcp") == [
        {"name": "get_order", "title": "Order", "inputSchema": closed({}), "outputSchema": order, "annotations": hints},
        {"name": "list_orders", "inputSchema": closed({}), "outputSchema": wrapped},
    ]


PAIRS = array(
    closed({"key": STRING, "value": INTEGER}, "key", "value"),
    description="A map, written as key and value pairs with distinct keys.",
)
JSON_TEXT = STRING | {"description": 'Any JSON value, written as JSON text, such as {"a": 1} or "text".'}


@pytest.mark.parametrize(
    ("provider", "parameter", "schema"),
    [
        ("openai-strict", "int = 3", either(INTEGER, NULL, description="Pass null to use the default.\nDefault: 3.")),
        ("openai-strict", "dict[str, int]", PAIRS),
        ("openai-strict", "Any", JSON_TEXT),
        ("openai-strict", "tuple[int, str]", closed({"item_1": INTEGER, "item_2": STRING}, "item_1", "item_2")),
        ("openai-strict", "set[int]", array(INTEGER, description="Items must be unique.")),
        ("openai-strict", "pathlib.Path", STRING | {"description": "Format: path."}),
        ("anthropic-strict", "int = Field(ge=1, lt=9)", INTEGER | {"description": "Minimum: 1.\nLess than: 9."}),
        ("anthropic-strict", r'str = Field(pattern=r"\bx")', STRING | {"description": r"Must match the pattern \bx"}),
        ("gemini-openapi", "Literal[1, 2]", INTEGER | {"description": "One of: 1, 2."}),
        ("gemini-openapi", "date | None", STRING | {"description": "Format: date.", "nullable": True}),
        ("huggingface", "int | None = 2", {"type": "integer", "description": "Default: 2.", "nullable": True}),
        ("huggingface", "Literal['a', 'b'] | None", STRING | {"enum": ["a", "b"], "nullable": True}),
        ("huggingface", "int | str | None", {"type": ["integer", "string"], "nullable": True}),
        ("gemini-interactions", "str = Field(max_length=5)", STRING | {"description": "Maximum length: 5."}),
        ("gemini", "Literal['', 'newest']", STRING | {"description": 'One of: "", "newest".'}),
        ("gemini-openapi", "list[Literal['', 'a']]", array(STRING | {"description": 'One of: "", "a".'})),
        (
            "anthropic-strict",
            "str = Field(pattern='^a{1,500}$')",
            STRING | {"description": "Must match the pattern ^a{1,500}$"},
        ),
        ("anthropic-strict", "str = Field(pattern='^a{1,5}$')", STRING | {"pattern": "^a{1,5}$"}),
        (
            "ollama",
            "Area",
            {
                "type": "object",
                "description": "- city (string, required): In English.\n"
                "- km (integer, optional): Minimum: 1.\n  Default: 5.",
            },
        ),
    ],
)
def test_what_a_dialect_lacks(provider, parameter, schema):
    area = 'class Area(BaseModel):\n    city: str = Field(description="In English.")\n    km: int = Field(5, ge=1)\n'
    tools = lenient(load(f"{area}def take_it(value: {parameter}): ...").take_it)
    assert schema_in(tools.definitions(provider))["properties"] == {"value": schema}


@pytest.mark.parametrize("provider", ENVELOPES)
def test_no_constraint_is_lost(provider):
    tools = toolset_of("""
        @dataclass
        class Inner:
            "inner-text"
            a: Annotated[float, Field(gt=101, lt=102, multiple_of=0.125, description="field-text")]
            b: Annotated[str, Field(min_length=103, max_length=104, pattern="^(?!no)yes")]
            c: Annotated[list[Literal[105, 106]], Field(min_length=107, max_length=108)]
            d: dict[Literal["key-one", "key-two"], tuple[Annotated[int, Field(ge=109)], uuid.UUID]]
            e: float = 101.5
        @tool
        def take_it(one: Inner | None, other: Annotated[int, Field(le=110)] | list[date] = 99): ...
    """)
    sent = json.dumps(tools.definitions(provider))
    facts = [
        *map(str, range(101, 111)),
        *"inner-text field-text 0.125 101.5 (?!no) key-one key-two uuid date 99".split(),
    ]
    assert [fact for fact in facts if fact not in sent] == []


def test_examples_are_re_encoded():
    module = load('def set_labels(labels: dict[str, int]):\n    """Set.\n\n    Example: set_labels({"a": 1})\n    """')
    encoded = {"labels": [{"key": "a", "value": 1}]}
    assert definition_of(module.set_labels, "anthropic-strict")["input_examples"] == [encoded]


def many(number, parameters=""):
    return "".join(f"@tool\ndef tool_{index}({parameters}): ...\n" for index in range(number))


def deep(levels):
    classes = "".join(f"class Level{index + 1}(BaseModel):\n    inner: Level{index}\n" for index in range(levels))
    return f"Level0 = int\n{classes}@tool\ndef dig_in(top: Level{levels}): ..."


@pytest.mark.parametrize(
    ("provider", "source", "message"),
    [
        ("cohere", '@tool(name="get-it")\ndef get_it(a: int): ...', ": its name must match [A-Za-z_][A-Za-z0-9_]*"),
        ("cohere", many(1), ": it has neither a description nor a parameter"),
        (
            "anthropic",
            "@tool\ndef get_it(größe: int): ...",
            ' at its parameter "größe": the property name "größe" must match [a-zA-Z0-9_.-]{1,64}',
        ),
        ("openai", many(129), ": the set has 129 tools and the limit is 128"),
        ("anthropic-strict", many(21), ": the set has 21 tools and the limit is 20"),
        (
            "anthropic-strict",
            many(13, "a: int = 1, b: int = 2"),
            ' at its parameter "a": the set has 26 optional parameters in all and the limit is 24 a request',
        ),
        (
            "bedrock-strict",
            many(17, "a: int | None"),
            ' at its parameter "a": the set has 17 union parameters in all and the limit is 16 a request',
        ),
        ("openai-strict", deep(10), ' at its parameter "top": it nests 11 levels deep and the limit is 10'),
        (
            "openai-strict",
            many(1, f"code: Literal{list(range(1001))}"),
            ' at its parameter "code": the schema has 1,001 enum values and the limit is 1,000',
        ),
        (
            "gemini",
            'class Loop(BaseModel):\n    again: "Loop"\n' + many(1, "loop: Loop"),
            ' at its parameter "loop": its type contains itself with no way to end',
        ),
    ],
    ids=lambda value: value[:24],
)
def test_limits(project, provider, source, message):
    tools = lenient(*(value for value in vars(load(source)).values() if hasattr(value, "__schemagen_options__")))
    with pytest.raises(DefinitionError) as raised:
        tools.definitions(provider)
    (finding,) = raised.value.findings
    assert finding.rule == "provider-limit"
    assert finding.message == f'"{finding.tool}" cannot be sent to {provider}{message}'
    reported = project.run(
        "check", finding.file, "--provider", provider, "--select=provider-limit", "--output-format=json"
    )
    assert reported.json() == [finding.to_dict()]


def doubling(levels, fields="left: {0}; right: {0}"):
    """Classes that each use the one before twice, so that they stay behind `$ref`."""
    classes = [f"class Level{level + 1}(BaseModel): {fields.format(f'Level{level}')}\n" for level in range(levels)]
    return f"Level0 = int\n{''.join(classes)}@tool\ndef dig_in(top: Level{levels}): ..."


@pytest.mark.parametrize(
    ("provider", "source"),
    [
        ("openai-strict", doubling(18)),
        ("openai-responses-strict", doubling(18)),
        ("anthropic-strict", doubling(7, "left: {0} | None = None; right: {0} | None = None")),
        ("anthropic-strict", many(17, "a: list[int | str]")),
        ("anthropic-strict", many(20) + "@tool(strict=False)\ndef plain_one(a: int = 1): ..."),
    ],
    ids=["levels", "levels in Responses", "budgets", "unions that are no property", "plain tools"],
)
def test_what_strict_limits_do_not_count(provider, source):
    tools = toolset_of(source)
    assert len(tools.definitions(provider)) == len(tools)


def tool_with_tree(levels, **root):
    """A tool whose schema has a definition that doubles at each level."""
    below = [{"$ref": f"#/$defs/Level{level}"} for level in range(levels)]
    definitions = {f"Level{level + 1}": closed({"left": node, "right": node}) for level, node in enumerate(below)}
    schema = {"type": "object", "$defs": {"Level0": INTEGER, **definitions}, **root}
    return [{"name": "dig_hole", "description": "Dig.", "inputSchema": schema}]


@pytest.mark.parametrize(
    ("root", "place"),
    [
        ({"properties": {"top": {"$ref": "#/$defs/Level14"}, "label": STRING}}, ' at its parameter "top"'),
        ({"properties": {"label": STRING}, "additionalProperties": {"$ref": "#/$defs/Level14"}}, ""),
    ],
)
def test_only_the_part_that_grows_too_large_is_blamed(project, root, place):
    project.write("tools.json", json.dumps(tool_with_tree(14, **root)))
    outcome = project.run("export", "tools.json", "--provider=bedrock", "--require=none")
    assert [line.partition(" error: ")[2] for line in outcome.err.splitlines() if " error: " in line] == [
        f'"dig_hole" cannot be sent to bedrock{place}: its type has more than 20,000 parts once $ref is written out'
        "  [provider-limit]"
    ]


def test_all_keeps_its_formats(project):
    project.write("tools.py", GET_ORDER)
    assert project.run("export", "--provider=all", "--out=out").status == 0
    assert {name for name in project.files() if name.endswith(".json")} == {f"out/{name}.json" for name in PROVIDERS}


def test_hugging_face_always_gets_a_description():
    assert toolset_of(many(1)).definitions("huggingface")[0]["function"]["description"] == ""


def double_it(options):
    return toolset_of(f'@tool({options})\ndef double_it(n: int):\n    """Double."""')


CACHED = {"cache_control": {"type": "ephemeral"}}
CACHE_POINT = {"cachePoint": {"type": "default"}}
EXTRA = {
    "anthropic": CACHED,
    "mcp": {"_meta": {"team": "a"}},
    "bedrock": CACHE_POINT,
    "mistral": {"function": {"strict": True}},
    "gemini-openapi": {"behavior": "NON_BLOCKING"},
}


@pytest.mark.parametrize(
    ("provider", "definitions"),
    [
        ("anthropic", [ENVELOPES["anthropic"] | CACHED]),
        ("anthropic-strict", [ENVELOPES["anthropic-strict"] | CACHED]),
        ("mcp", [ENVELOPES["mcp"] | EXTRA["mcp"]]),
        ("bedrock-strict", [ENVELOPES["bedrock-strict"], CACHE_POINT]),
        ("mistral", [chat(SCHEMA, strict=True)]),
        (
            "gemini-openapi",
            [{"functionDeclarations": [HEAD | {"parameters": OPEN_SCHEMA, "behavior": "NON_BLOCKING"}]}],
        ),
        ("openai", [ENVELOPES["openai"]]),
    ],
)
def test_extra_keys(provider, definitions):
    assert double_it(f"extra={EXTRA}").definitions(provider) == definitions


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        ({"antropic": CACHED}, 'its extra= names no provider: "antropic"'),
        ({"openai": {"function": {"name": "other"}}}, 'its extra= would replace "function.name"'),
    ],
)
def test_wrong_extra_keys(extra, message):
    with pytest.raises(DefinitionError, match=message):
        double_it(f"extra={extra}").definitions("openai")


@pytest.mark.parametrize("plain", ["openai", "openai-responses", "anthropic", "bedrock"])
def test_one_plain_tool_among_strict_ones(plain):
    tools = TOOLS | toolset_of("@tool(strict=False)\ndef echo_it(value: Any, sizes: dict[str, int]): return value")
    strict = f"{plain}-strict"
    assert tools.definitions(strict) == [ENVELOPES[strict], tools.definitions(plain)[1]]
    assert tools.call("echo_it", {"value": "[1]", "sizes": {}}, provider=strict).data == "[1]"


@pytest.mark.parametrize(
    ("provider", "search_tool"),
    [
        ("anthropic", {"type": "tool_search_tool_bm25_20251119", "name": "tool_search_tool_bm25"}),
        ("anthropic-strict", {"type": "tool_search_tool_bm25_20251119", "name": "tool_search_tool_bm25"}),
        ("openai-responses", {"type": "tool_search"}),
        ("openai-responses-strict", {"type": "tool_search"}),
        ("gemini-interactions", {"type": "tool_search"}),
    ],
)
def test_deferred_tools(provider, search_tool):
    tools = TOOLS | toolset_of(many(1))
    first, second = tools.definitions(provider)
    assert tools.definitions(provider, defer=["double_it"]) == [first | {"defer_loading": True}, second, search_tool]
    assert tools.definitions(provider, defer=[]) == [first, second]


@pytest.mark.parametrize(
    ("provider", "defer", "error", "message"),
    [
        ("openai", ["double_it"], DefinitionError, r"(?s)cannot load tools on demand.*provider-limit.*Toolset\.search"),
        ("anthropic", ["double_it"], DefinitionError, "a deferred tool cannot have cache_control"),
        ("anthropic", ["doubel_it"], KeyError, 'Did you mean "double_it"'),
        ("anthropic", "double_it", TypeError, r"write defer=\['double_it'\]"),
    ],
)
def test_what_cannot_be_deferred(provider, defer, error, message):
    with pytest.raises(error, match=message):
        double_it(f"extra={EXTRA}").definitions(provider, defer=defer)


GOOD = {"ok": True, "data": 4}
BAD = {"ok": False, "error": "INVALID_ARGUMENTS", "hint": 'n: expected integer, got "x".', "retryable": False}
TURN = [("c1", {"n": "x"}, BAD), ("c2", {"n": 2}, GOOD)]
CHAT_CALLS = [
    {"id": key, "type": "function", "function": {"name": "double_it", "arguments": json.dumps(arguments)}}
    for key, arguments, _ in TURN
]
OBJECT_CALLS = [{"function": {"name": "double_it", "arguments": arguments}} for _, arguments, _ in TURN]


def chat_results(**extra):
    return [{"role": "tool", "tool_call_id": key, **extra, "content": json.dumps(result)} for key, _, result in TURN]


@pytest.mark.parametrize(
    ("provider", "response", "messages"),
    [
        ("openai", {"choices": [{"message": {"tool_calls": CHAT_CALLS}}]}, chat_results()),
        ("mistral", {"choices": [{"message": {"tool_calls": CHAT_CALLS}}]}, chat_results(name="double_it")),
        ("cohere", {"message": {"tool_calls": CHAT_CALLS}}, chat_results()),
        (
            "ollama",
            {"message": {"tool_calls": OBJECT_CALLS}},
            [{"role": "tool", "tool_name": "double_it", "content": json.dumps(result)} for _, _, result in TURN],
        ),
        (
            "huggingface",
            {"role": "assistant", "tool_calls": OBJECT_CALLS},
            [{"role": "tool", "name": "double_it", "content": json.dumps(result)} for _, _, result in TURN],
        ),
        (
            "bedrock",
            {
                "output": {
                    "message": {
                        "content": [
                            {"text": "Let me see."},
                            *(
                                {"toolUse": {"toolUseId": key, "name": "double_it", "input": sent}}
                                for key, sent, _ in TURN
                            ),
                        ]
                    }
                }
            },
            [
                {
                    "role": "user",
                    "content": [
                        {"toolResult": {"toolUseId": "c1", "content": [{"text": json.dumps(BAD)}]}},
                        {"toolResult": {"toolUseId": "c2", "content": [{"text": json.dumps(GOOD)}]}},
                    ],
                }
            ],
        ),
        (
            "mcp",
            {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "double_it", "arguments": {"n": 2}}},
            [
                {
                    "jsonrpc": "2.0",
                    "id": 1,
                    "result": {
                        "resultType": "complete",
                        "content": [{"type": "text", "text": json.dumps(GOOD)}],
                        "isError": False,
                        "structuredContent": {"result": 4},
                    },
                }
            ],
        ),
    ],
)
def test_respond(provider, response, messages):
    assert TOOLS.respond(provider, response) == messages


@pytest.mark.parametrize("provider", PROVIDERS)
def test_a_response_without_calls(provider):
    response = {"choices": [{"message": {"tool_calls": None}}], "content": "Hello.", "output": [], "candidates": []}
    assert TOOLS.respond(provider, response) == []


def test_another_providers_response_is_not_taken_for_one_without_calls():
    with pytest.raises(TypeError, match='holds calls in the format of "openai", not of "anthropic"'):
        TOOLS.respond("anthropic", {"choices": [{"message": {"tool_calls": CHAT_CALLS}}]})


def test_gemini_gets_a_result_that_holds_a_reference_as_text():
    tools = toolset_of('@tool\ndef get_spec(): return {"$ref": "a"}')
    response = {"candidates": [{"content": {"parts": [{"functionCall": {"name": "get_spec"}}]}}]}
    sent = {"name": "get_spec", "response": {"output": '{"ok": true, "data": {"$ref": "a"}}'}}
    assert tools.respond("gemini", response) == [{"role": "user", "parts": [{"functionResponse": sent}]}]


def test_a_missing_injection_stops_the_turn_before_any_tool_runs():
    module = load("ran = []\ndef note_it(): ran.append(1)\ndef get_user(db: Injected[object]): ...")
    blocks = [{"type": "tool_use", "id": name, "name": name, "input": {}} for name in ("note_it", "get_user")]
    with pytest.raises(TypeError, match="needs the injected db"):
        lenient(module.note_it, module.get_user).respond("anthropic", {"content": blocks})
    assert module.ran == []
