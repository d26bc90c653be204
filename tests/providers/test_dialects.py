"""Every type, for every provider, through checks that share no code with the rewrites."""

import json

import botocore.loaders
import botocore.model
import botocore.validate
import llguidance
import ollama
import pytest
from google.genai import interactions
from google.genai import types as genai_types
from hypothesis import given
from hypothesis import strategies as st
from mcp import types as mcp_types
from mistral_common.protocol.instruct.request import ChatCompletionRequest
from mistral_common.protocol.instruct.validator import MistralRequestValidator
from openai.types import responses
from openai.types.realtime import RealtimeFunctionTool
from pydantic import TypeAdapter
from support import PROVIDERS, lenient, schema_in
from support.bedrock import converse_input
from support.dialects import check_dialect, fits
from support.signatures import arguments_of, function_of, kinds
from support.type_cases import CASES, module_of

from schemagen import DefinitionError

WITHOUT_RECURSION = {"anthropic-strict", "gemini-openapi", "bedrock", "bedrock-strict", "ollama", "xai"}


def check_with_vendor(provider, definitions):
    if provider.startswith("gemini"):
        genai_types.Tool.model_validate(definitions[0])
    if provider.startswith("bedrock"):
        request = {"modelId": "m", "toolConfig": {"tools": definitions}}
        assert botocore.validate.ParamValidator().validate(request, converse_input()).generate_report() == ""
    if provider == "mistral":
        request = ChatCompletionRequest(messages=[{"role": "user", "content": "Hello"}], tools=definitions)
        MistralRequestValidator().validate_request(request)
    if provider == "ollama":
        assert ollama.Tool.model_validate(definitions[0]).model_dump(exclude_none=True) == definitions[0]
    if provider == "mcp":
        assert (
            mcp_types.Tool.model_validate(definitions[0]).model_dump(by_alias=True, exclude_none=True) == definitions[0]
        )
    if provider.endswith("strict"):
        grammar = llguidance.LLMatcher.grammar_from_json_schema(schema_in(definitions))
        assert llguidance.LLMatcher.validate_grammar(grammar) == ""


def encoded_for(provider, function, arguments):
    """The arguments as the provider's definition shows them in an example."""
    function.__doc__ = f'Echo.\n\nExamples:\n    "Go" -> {json.dumps(arguments)}'
    definitions = lenient(function).definitions(provider)
    text = next(value for value in strings_in(definitions) if value.startswith("Echo."))
    return json.loads(text.partition(" -> ")[2].removeprefix(f"{function.__name__}(").removesuffix(")"))


def strings_in(data):
    members = data.values() if isinstance(data, dict) else data if isinstance(data, list) else ()
    yield from [data] if isinstance(data, str) else (text for member in members for text in strings_in(member))


@pytest.mark.parametrize("provider", [*PROVIDERS, "xai", "llama-cpp"])
@pytest.mark.parametrize("name", CASES)
def test_type_cases(name, provider, monkeypatch):
    case, module = CASES[name], module_of(name)
    tools = lenient(module.take_value)
    if case.is_recursive and provider in WITHOUT_RECURSION:
        with pytest.raises(DefinitionError, match=rf'{provider} at its parameter "value": its type \w+ is recursive'):
            tools.definitions(provider)
        return
    definitions = tools.definitions(provider)
    check_dialect(provider, schema_in(definitions))
    check_with_vendor(provider, definitions)

    monkeypatch.setattr(module.take_value, "__doc__", module.take_value.__doc__)
    encoded = encoded_for(provider, module.take_value, {"value": case.argument})
    if name == "secret":
        assert encoded == {"value": "********"}
        encoded = {"value": case.argument}
    assert fits(encoded, schema_in(definitions))
    assert tools.call("take_value", json.dumps(encoded), provider=provider).to_dict() == {"ok": True, "data": None}
    assert module.seen[-1] == eval(case.received, vars(module))


@given(first=kinds, second=kinds)
def test_generated_signatures(first, second):
    tools = lenient(function_of(first, second))
    for provider in PROVIDERS:
        definitions = tools.definitions(provider)
        check_dialect(provider, schema_in(definitions))
        check_with_vendor(provider, definitions)


@given(first=kinds, second=kinds, data=st.data())
def test_encoded_arguments_fit_and_decode_to_the_same_values(first, second, data):
    function = function_of(first, second)
    tools, arguments = lenient(function), data.draw(arguments_of(first, second))
    plain = tools.call("echo_values", arguments)
    assert plain.ok, plain
    for provider in PROVIDERS:
        encoded = encoded_for(provider, function, arguments)
        assert fits(encoded, schema_in(tools.definitions(provider))), provider
        assert tools.call("echo_values", encoded, provider=provider).to_dict() == plain.to_dict(), provider


@pytest.mark.parametrize(
    ("provider", "defer", "vendor_type"),
    [
        ("openai-realtime", [], RealtimeFunctionTool),
        ("gemini-interactions", [], interactions.Function),
        ("gemini-interactions", ["take_value"], interactions.Function | interactions.ToolSearch),
        ("openai-responses", ["take_value"], responses.FunctionTool | responses.ToolSearchTool),
    ],
)
def test_flat_envelopes_pass_the_vendors_types(provider, defer, vendor_type):
    definitions = lenient(module_of("recursive dataclass").take_value).definitions(provider, defer=defer)
    parsed = TypeAdapter(list[vendor_type]).validate_python(definitions)
    assert [tool.model_dump(exclude_none=True) for tool in parsed] == definitions
    assert [tool.model_extra for tool in parsed if tool.model_extra] == []


@pytest.mark.parametrize("provider", sorted(set(PROVIDERS) - {"anthropic", "mcp", "mistral"}))
def test_the_checker_refuses_what_was_not_rewritten(provider):
    raw = {"type": "array", "uniqueItems": True, "default": [], "$ref": "#/$defs/A"}
    schema = {"type": "object", "properties": {"a": raw}, "$defs": {"A": {}}}
    with pytest.raises(AssertionError):
        check_dialect(provider, schema)
