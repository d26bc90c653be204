"""Find the credentials in a tool's defaults and examples, and take them out of its schema."""

from collections.abc import Collection, Iterator
from itertools import pairwise
from typing import Any

from schemagen.credentials.names import Secrecy, is_credential, secrecy_of
from schemagen.credentials.text import MASK, credentials_in_text, mask_text, may_hold_credential
from schemagen.json_schema.walk import LISTED_KEYWORDS, NAMED_KEYWORDS, SINGLE_KEYWORDS, children, copy_data, nodes
from schemagen.model import Schema

# Any other keyword may hold a sample of a value, since `json_schema_extra` can add what it likes.
_WITHOUT_SAMPLES = frozenset("$ref type enum const format title description pattern required".split()).union(
    SINGLE_KEYWORDS, LISTED_KEYWORDS, NAMED_KEYWORDS
)
_SAMPLE_WORDS = ("default", "example", "sample", "placeholder")


class Credentials:
    """The credentials of one tool.

    Attributes:
        values: Those found so far. They must never be stored.
        holders: The keys of the parameters and fields from which the schema's were taken.
    """

    def __init__(self) -> None:
        self.values: set[str] = set()
        self.holders: list[str] = []
        self._secrecy: dict[str, Secrecy] = {}

    def note_aliases(self, key: str, names: Collection[str]) -> None:
        """Judge a key by all the names of the parameter or field that it stands for."""
        self._secrecy[key] = max(self._secrecy.get(key, Secrecy.NONE), *map(secrecy_of, [key, *names]))

    def result_holders(self) -> tuple[str, ...]:
        """The holders, named as parts of a result."""
        return tuple(dict.fromkeys(f"result.{key}".rstrip(".") for key in self.holders))

    def take_from(self, schema: Schema) -> Schema:
        """The schema without them. A default goes whole, since a part of it would misstate what the function does."""
        if not self.may_be_in(repr(schema).replace("\\n", " ")):
            return schema
        if not any(self._leaks(schema, "", Secrecy.NONE)):
            return schema
        cleaned: Schema = copy_data(schema)
        for node, keyword, holder, secrecy in list(self._leaks(cleaned, "", Secrecy.NONE)):
            self.holders.append(holder)
            if keyword == "examples" and isinstance(node[keyword], list):
                node[keyword] = [item for item in node[keyword] if not self.find_in(item, secrecy)]
            if keyword != "description" and not (keyword == "examples" and node[keyword]):
                del node[keyword]
        for node in nodes(cleaned):
            if isinstance(node.get("description"), str):
                node["description"] = mask_text(node["description"], self.values)
        return cleaned

    def may_be_in(self, text: str) -> bool:
        return bool(self.values) or any(self._secrecy.values()) or may_hold_credential(text)

    def find_in(self, value: Any, secrecy: Secrecy = Secrecy.NONE) -> bool:
        """Note the credentials in JSON data that goes by a name of this secrecy, and say whether it has any."""
        if isinstance(value, dict | list):
            return sum(self.find_in(member, own) for member, own in self._members(value, secrecy)) > 0
        if value is None or isinstance(value, bool):
            return False
        text = str(value)
        found = [text] if text == MASK or is_credential(text, secrecy) else list(credentials_in_text(text))
        self.values.update(found)
        return bool(found)

    def _members(self, value: dict[str, Any] | list[Any], secrecy: Secrecy) -> Iterator[tuple[Any, Secrecy]]:
        if isinstance(value, list):
            for previous, item in pairwise(["", *value]):  # As in ["--password", "..."], or a header's pair.
                label = previous if isinstance(previous, str) else ""
                most = Secrecy.ALWAYS if label.startswith("--") else Secrecy.UNLESS_WORDS
                yield item, max(secrecy, min(secrecy_of(label), most))
            return
        for key, item in value.items():
            label = str(value.get("name", "")) if key == "value" else key  # As in {"name": "API_KEY", "value": "..."}.
            yield item, max(self._secrecy.get(key) or secrecy_of(label), min(secrecy, Secrecy.IF_RANDOM))

    def _leaks(self, node: Schema, key: str, secrecy: Secrecy) -> Iterator[tuple[Schema, str, str, Secrecy]]:
        """Each keyword that has a credential, with its node and the key and secrecy of the property it belongs to."""
        properties = node.get("properties", {})
        for name, child in properties.items():
            if isinstance(child, dict):
                if _has_secret_type(child):
                    self._secrecy[name] = Secrecy.ALWAYS
                own = self._secrecy.get(name) or secrecy_of(name)
                yield from self._leaks(child, name, max(own, min(secrecy, Secrecy.IF_RANDOM)))
        for child in children(node | {"properties": {}} if properties else node):
            yield from self._leaks(child, key, secrecy)
        if self.find_in(node.get("description")):
            yield node, "description", key, Secrecy.NONE
        for keyword in sorted(node.keys() - _WITHOUT_SAMPLES):
            is_sample = "enum" not in node and any(map(keyword.lower().__contains__, _SAMPLE_WORDS))
            own = secrecy if is_sample else secrecy_of(keyword)
            if self.find_in(node[keyword], own):
                yield node, keyword, key, own


def _has_secret_type(node: Any) -> bool:
    """Whether a schema is that of a type such as `SecretStr`, or of a list or union that has one."""
    if not isinstance(node, dict):
        return False
    return node.get("format") == "password" or any(map(_has_secret_type, [*node.get("anyOf", ()), node.get("items")]))


def masked_member(name: str, value: Any) -> Any:
    """A mask if a field's value is a credential, else the value: for a field that is about to lose its name."""
    return MASK if Credentials().find_in(value, secrecy_of(name)) else value
