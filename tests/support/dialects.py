"""What each provider refuses, written from the providers' rules. It uses nothing of schemagen."""

import functools
import json
import re

from jsonschema import Draft7Validator, Draft202012Validator, validators

FORMATS = {"date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"}
COMMON = {"type", "description", "properties", "required", "items", "enum", "anyOf"}
CLOSED = COMMON | {"additionalProperties", "$ref", "$defs", "format", "pattern", "minItems"}
NUMBER_BOUNDS = {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"}
GEMINI_FIELDS = COMMON | set(
    "format title nullable minItems maxItems minProperties maxProperties minimum maximum minLength maxLength pattern "
    "example propertyOrdering default".split()
)
LOOKAROUND = re.compile(r"\(\?(=|!|<=|<!)")


def subschemas(schema):
    yield schema
    inner = [*schema.get("properties", {}).values(), *schema.get("$defs", {}).values()]
    inner += [*schema.get("anyOf", ()), *schema.get("prefixItems", ())]
    inner += [schema.get(key) for key in ("items", "additionalProperties", "propertyNames")]
    for child in inner:
        if isinstance(child, dict):
            yield from subschemas(child)


def check_plain(schema):
    assert schema["type"] == "object"
    assert not {"anyOf", "oneOf", "allOf", "enum", "not"} & schema.keys()
    for node in subschemas(schema):
        assert set(node.get("required", ())) <= node.get("properties", {}).keys()
        assert "$ref" not in node or node["$ref"].removeprefix("#/$defs/") in schema["$defs"]
        assert "$defs" not in node or node is schema


def check_openai(schema):
    for node in subschemas(schema):
        assert node.get("type") != "array" or "items" in node
        assert node.get("type") != "object" or "properties" in node
        assert not any(isinstance(value, list | dict) for value in node.get("enum", ()))
        assert r"\p{" not in node.get("pattern", "")


def check_constrained(schema):
    check_openai(schema)
    for node in subschemas(schema):
        assert {"type", "anyOf", "$ref"} & node.keys()
        assert node.get("type") != "object" or node["additionalProperties"] is False
        assert not LOOKAROUND.search(node.get("pattern", ""))


def check_openai_strict(schema):
    check_constrained(schema)
    for node in subschemas(schema):
        assert node.keys() <= CLOSED | NUMBER_BOUNDS | {"maxItems"}
        assert node.get("format", "date") in FORMATS
        assert "$ref" not in node or len(node) == 1
        assert node.get("type") != "object" or node["required"] == list(node["properties"])


def check_anthropic(schema):
    for node in subschemas(schema):
        assert all(re.fullmatch(r"[a-zA-Z0-9_.-]{1,64}", name) for name in node.get("properties", ()))


def check_anthropic_strict(schema):
    check_anthropic(schema)
    check_constrained(schema)
    for node in subschemas(schema):
        assert node.keys() <= CLOSED | {"default"}
        assert node.get("format", "uri") in FORMATS | {"uri"}
        assert node.get("minItems", 0) in (0, 1)
        assert not isinstance(node.get("type"), list)
        assert not re.search(r"\\[b1-9]", node.get("pattern", ""))
        assert "anyOf" not in node or node.keys() <= {"anyOf", "description", "default"}
        assert "$ref" not in node or node.keys() <= {"$ref", "description"}
    left = dict(schema.get("$defs", {}))
    while left:
        leaves = [name for name, body in left.items() if not any(f"#/$defs/{other}'" in str(body) for other in left)]
        assert leaves, "recursion"
        del left[leaves[0]]


def check_gemini(schema):
    assert all(len(node) == 1 for node in subschemas(schema) if "$ref" in node)


def check_gemini_openapi(schema):
    for node in subschemas(schema):
        assert node.keys() <= GEMINI_FIELDS
        assert node.keys() == {"anyOf"} or node["type"] in ("string", "integer", "number", "boolean", "array", "object")
        assert "enum" not in node or (node["type"] == "string" and all(type(value) is str for value in node["enum"]))
        assert node.get("format", "date-time") == "date-time"
        assert node.get("type") != "array" or "items" in node
        assert node.get("type") != "object" or node["properties"] or node is schema
        assert node.get("default", 0) is not None
        assert all(re.fullmatch(r"[a-zA-Z_][a-zA-Z0-9_]{0,63}", name) for name in node.get("properties", ()))


def check_bedrock(schema):
    check_anthropic(schema)
    assert schema.keys() <= {"type", "properties", "required"}


def check_cohere(schema):
    assert all(node.keys() <= CLOSED - {"minItems"} | {"uniqueItems", "const"} for node in subschemas(schema))


def check_ollama(schema):
    assert schema.keys() <= {"type", "properties", "required"}
    assert all(node.keys() <= {"type", "items", "description", "enum"} for node in schema["properties"].values())
    assert not any("$ref" in node for node in subschemas(schema))


def check_huggingface(schema):
    for node in subschemas(schema):
        assert "default" not in node
        assert {"type": "null"} not in node.get("anyOf", ())


def check_xai(schema):
    for node in subschemas(schema):
        assert not {"minContains", "maxContains", "pattern", "format", "minLength", "maxLength"} & node.keys()
        assert "/" not in json.dumps(node.get("enum"))
        assert node.get("type") != "array" or isinstance(node["items"], dict)
        assert node.get("type") != "object" or node["properties"] or "additionalProperties" in node


def check_llama_cpp(schema):
    for node in subschemas(schema):
        assert re.fullmatch(r"\^([^\\]|\\\.)*\$", node.get("pattern", "^$"))
        assert all(node.get(key, 0) < 2000 for key in ("minLength", "maxLength", "minItems", "maxItems"))
        assert not {"items", "prefixItems"} <= node.keys()


CHECKS = {
    "openai": check_openai,
    "openai-strict": check_openai_strict,
    "openai-responses": check_openai,
    "openai-responses-strict": check_openai_strict,
    "anthropic": check_anthropic,
    "anthropic-strict": check_anthropic_strict,
    "gemini": check_gemini,
    "gemini-openapi": check_gemini_openapi,
    "bedrock": check_bedrock,
    "bedrock-strict": check_anthropic_strict,
    "mcp": check_plain,
    "xai": check_xai,
    "llama-cpp": check_llama_cpp,
    "mistral": Draft7Validator.check_schema,
    "cohere": check_cohere,
    "ollama": check_ollama,
    "huggingface": check_huggingface,
}


@functools.cache
def _check_against_metaschema(text):
    """This is slow, and most providers get the same schema, so each is checked once."""
    Draft202012Validator.check_schema(json.loads(text))


def check_dialect(provider, schema):
    assert json.loads(json.dumps(schema)) == schema
    _check_against_metaschema(json.dumps(schema))
    check_plain(schema)
    CHECKS[provider](schema)


def _with_nullable(keyword):
    check = Draft202012Validator.VALIDATORS[keyword]

    def check_unless_null(validator, given, instance, node):
        if instance is None and node.get("nullable"):
            return ()
        return check(validator, given, instance, node)

    return check_unless_null


_NullableValidator = validators.extend(
    Draft202012Validator, {name: _with_nullable(name) for name in ("type", "enum", "anyOf", "$ref")}
)


def fits(value, schema):
    """By JSON Schema, with OpenAPI's `nullable`."""
    return _NullableValidator(schema).is_valid(value)
