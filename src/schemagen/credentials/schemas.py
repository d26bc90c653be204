"""Take the defaults and examples that hold credentials out of a schema."""

from typing import Any

from schemagen.credentials.data import Aliases, holds_credential, secrecy_of_key
from schemagen.credentials.names import Secrecy, is_secret_name, secrecy_of
from schemagen.credentials.text import may_hold_credential
from schemagen.json_schema.walk import map_children, nodes
from schemagen.model import Schema

# The keywords that hold no sample of a value. Any other may, since `json_schema_extra` can add what it likes.
_STRUCTURAL = frozenset(
    "$ref $defs type enum const format title description pattern required properties patternProperties propertyNames "
    "additionalProperties items prefixItems contains anyOf oneOf allOf not contentSchema uniqueItems multipleOf "
    "minimum maximum exclusiveMinimum exclusiveMaximum minLength maxLength minItems maxItems minProperties "
    "maxProperties".split()
)
_RARE_NESTING = frozenset("patternProperties propertyNames prefixItems contains oneOf allOf not contentSchema".split())
_COMMON = (_STRUCTURAL - _RARE_NESTING) | {"default"}
_MAY_HOLD_TEXT = (str, list, dict)
_SAMPLE_WORDS = ("default", "example", "sample", "placeholder")
# In `api_key: Key`, the field `Key.value` is the credential itself.
_CONTENT_FIELDS = ("value", "key")


def without_credentials(schema: Schema, aliases: Aliases | None = None) -> Schema:
    """A schema without any default, example or added keyword that holds a credential.

    A default goes whole, since a part of it would misstate what the function does.
    """
    if not aliases and not _is_worth_searching(schema):
        return schema
    return _Cleaner(with_password_fields(schema, aliases or {})).clean(schema, Secrecy.NONE)


def _is_worth_searching(node: Any) -> bool:
    """A quick test that spares most schemas the search, and the copy."""
    if not isinstance(node, dict):
        return False
    if not _COMMON.issuperset(node) or node.get("format") == "password":
        return True
    if isinstance(node.get("default"), _MAY_HOLD_TEXT) and may_hold_credential(repr(node["default"])):
        return True
    if "properties" in node:
        properties = node["properties"]
        if any(map(secrecy_of, properties)) or any(map(_is_worth_searching, properties.values())):
            return True
    if isinstance(node.get("$defs"), dict) and any(map(_is_worth_searching, node["$defs"].values())):
        return True
    if "anyOf" in node and any(map(_is_worth_searching, node["anyOf"])):
        return True
    if "items" in node and _is_worth_searching(node["items"]):
        return True
    return "additionalProperties" in node and _is_worth_searching(node["additionalProperties"])


def with_password_fields(schema: Schema, aliases: Aliases) -> Aliases:
    """The aliases, with "password" as one more name of each property whose type is a secret, such as `SecretStr`."""
    extended = dict(aliases)
    for node in nodes(schema):
        for key, child in node.get("properties", {}).items():
            if is_password(child):
                extended[key] = [*aliases.get(key, ()), "password"]
    return extended


def is_password(node: Any) -> bool:
    """Whether a schema is that of a secret type, or of a list or union that has one."""
    if not isinstance(node, dict):
        return False
    if "anyOf" in node:
        return any(map(is_password, node["anyOf"]))
    return node.get("format") == "password" or is_password(node.get("items"))


class _Cleaner:
    def __init__(self, aliases: Aliases) -> None:
        self._aliases = aliases

    def clean(self, node: Schema, secrecy: Secrecy) -> Schema:
        """Clean a node and all below it. `secrecy` is that of the property that it describes."""
        if "enum" in node:
            secrecy = Secrecy.NONE  # The values are listed anyway.
        cleaned = self._with_clean_children(node, secrecy)
        for keyword in node.keys() - _STRUCTURAL:
            if keyword == "examples" and isinstance(node[keyword], list):
                cleaned[keyword] = [item for item in node[keyword] if not self._reveals(keyword, item, secrecy)]
                if node[keyword] and not cleaned[keyword]:
                    del cleaned[keyword]
            elif self._reveals(keyword, node[keyword], secrecy):
                del cleaned[keyword]
        return cleaned

    def _with_clean_children(self, node: Schema, secrecy: Secrecy) -> Schema:
        if "properties" not in node:
            return map_children(node, lambda child: self.clean(child, secrecy))
        # The other children, such as `$defs`, do not describe the value that the name belongs to.
        cleaned = map_children(node | {"properties": {}}, lambda child: self.clean(child, Secrecy.NONE))
        for key, child in node["properties"].items():
            cleaned["properties"][key] = self._clean_property(key, child, secrecy)
        return cleaned

    def _clean_property(self, key: str, node: Any, outer: Secrecy) -> Any:
        if not isinstance(node, dict):
            return node
        secrecy = secrecy_of_key(key, self._aliases)
        if key in _CONTENT_FIELDS:
            secrecy = max(secrecy, outer)
        cleaned = self.clean(node, secrecy)
        if "default" in cleaned and _hides_any_default(key, cleaned):
            del cleaned["default"]
        return cleaned

    def _reveals(self, keyword: str, value: Any, secrecy: Secrecy) -> bool:
        if not any(word in keyword.lower() for word in _SAMPLE_WORDS):
            secrecy = secrecy_of(keyword)
        return holds_credential(value, secrecy, self._aliases, keeps_placeholders=keyword != "default")


def _hides_any_default(key: str, node: Schema) -> bool:
    """Whether a property is so plainly a credential that even a default that looks harmless is left out."""
    default = node["default"]
    if default is None or isinstance(default, bool) or default == "":
        return False
    if is_secret_name(key):
        return True
    if isinstance(default, int | float):
        return False
    return any(inner.get("format") == "password" for inner in nodes(node))
