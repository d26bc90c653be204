"""Adjust pydantic's schema for a tool's arguments, so that it converts all that the JSON Schema allows, and safely."""

import enum
import re
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

from pydantic import EncodedBytes, EncodedStr
from pydantic_core import PydanticCustomError, PydanticKnownError, SchemaValidator, core_schema, to_json

from schemagen.annotations.values import FIELD_HOLDERS, alias_keys, fields_of
from schemagen.json_schema.patterns import matches
from schemagen.json_schema.walk import without

Node = dict[str, Any]

_CHILD_LISTS = ("choices", "steps", "fields", "definitions")
_COLLECTIONS = frozenset(
    {"list", "tuple", "set", "frozenset", "dict", "deque", "ordered-dict", "counter", "frozendict"}
)
RAW_VALIDATORS = frozenset({"function-before", "function-wrap", "function-plain"})
"""The nodes whose function reads a value before pydantic has checked it."""
_BASE64 = {"base64": r"[A-Za-z0-9+/\s]*+[=\s]*", "base64url": r"[A-Za-z0-9+/_\s-]*+[=\s]*"}
_INLINE_FLAGS = {re.ASCII: "a", re.IGNORECASE: "i", re.MULTILINE: "m", re.DOTALL: "s", re.VERBOSE: "x"}


class Adjuster:
    """Makes the adjusted copy of a core schema, and notes what it meets.

    Attributes:
        node_types: The type of every node.
        may_have_other_keys: Whether a class is open, or a user's code sees an object before its fields are read.
        has_limited_patterns: Whether a pattern was taken away from Python's `re`.
    """

    def __init__(self) -> None:
        self.node_types: set[str] = set()
        self.may_have_other_keys = False
        self._patterns_with_flags: dict[str, str] = {}
        self.has_limited_patterns = False
        self._enum_names: set[str] = set()

    def adjust(self, original: Mapping[str, Any], config: Mapping[str, Any]) -> Node:
        node = dict(original)
        config = node.get("config") or config
        self._enum_names.update(shared["ref"] for shared in node.get("definitions", ()) if is_closed_enum(shared))
        children = [key for key in original if key.endswith("schema") or key in _CHILD_LISTS]
        node |= {key: self._adjust_within(original[key], config) for key in children}
        self.node_types.add(node["type"])
        is_open = "allow" in (node.get("extra_behavior"), config.get("extra_fields_behavior"))
        self.may_have_other_keys |= bool(is_open or node.get("custom_init") or node["type"] in RAW_VALIDATORS)
        match node["type"]:
            case "str" if "pattern" in node:
                return self._with_limited_pattern(node, config)
            case "function-after":
                _require_base64_where_decoded(node)
            case "float":
                node["allow_inf_nan"] = False
            case "literal":
                return _with_json_literals(node)
            case "union" if node.get("mode") == "left_to_right":
                node["choices"] = list(map(_without_reading_text, node["choices"]))
            case "union":
                node["choices"] = self._in_order_of_preference(node["choices"])
            case "tagged-union":
                node["choices"] |= {_json_value(tag): choice for tag, choice in node["choices"].items()}
            case "model" | "dataclass":
                return _with_adjusted_class(node)
            case kind if kind in FIELD_HOLDERS:
                _read_by_name_where_exported(node)
            case kind if kind in _COLLECTIONS:
                _adjust_collection(node)
        return node

    def _adjust_within(self, value: Any, config: Mapping[str, Any]) -> Any:
        if isinstance(value, list | tuple):
            return type(value)(self._adjust_within(item, config) for item in value)
        if not isinstance(value, dict):
            return value
        if isinstance(value.get("type"), str):
            return self.adjust(value, config)
        return {key: self._adjust_within(member, config) for key, member in value.items()}

    def with_pattern_flags(self, exported: Node) -> Node:
        """A node of the JSON Schema, with the flags inline that its pattern was compiled with."""
        pattern = self._patterns_with_flags.get(exported.get("pattern", ""))
        return exported | {"pattern": pattern} if pattern else exported

    def _in_order_of_preference(self, choices: list[Any]) -> list[Any]:
        """Reorder a union. To pydantic "on" fits `bool` as well as an enum, and `bytes` as well as `str`."""
        nodes = [choice for choice in choices if isinstance(choice, dict)]
        enums = [node for node in nodes if is_closed_enum(node) or node.get("schema_ref") in self._enum_names]
        takes_text = any(node["type"] == "str" for node in nodes)
        binary = [node for node in nodes if node["type"] == "bytes" and takes_text]
        return sorted(choices, key=lambda choice: (choice not in enums, choice in binary))

    def _with_limited_pattern(self, node: Node, config: Mapping[str, Any]) -> Node:
        """Take a pattern away from Python's `re`, which cannot be stopped. pydantic's own engine takes linear time."""
        pattern = node["pattern"]
        if isinstance(pattern, str) and node.get("regex_engine", config.get("regex_engine")) != "python-re":
            return node
        self.has_limited_patterns = True
        compiled = re.compile(node.pop("pattern"))
        text = compiled.pattern
        if flags := "".join(letter for flag, letter in _INLINE_FLAGS.items() if compiled.flags & flag):
            text = f"(?{flags}){text}"
            self._patterns_with_flags[compiled.pattern] = text

        def require_match(value: Any) -> Any:
            if isinstance(value, str) and not matches(text, value):
                raise PydanticKnownError("string_pattern_mismatch", {"pattern": compiled.pattern})
            return value

        return _preceded_by(require_match, node)


def is_closed_enum(node: Mapping[str, Any]) -> bool:
    """Whether a node is an enum that takes only the values which it lists."""
    if node["type"] != "enum" or node.get("missing") is not None:
        return False
    bases = type(node["members"][0]).__mro__
    return not any("_missing_" in vars(base) for base in bases if base.__module__ != "enum")


def _preceded_by(function: Callable[[Any], Any], node: Node) -> Node:
    name = node.pop("ref", None)
    return dict(core_schema.no_info_before_validator_function(function, node, ref=name))


def _json_value(value: Any) -> Any:
    return value.value if isinstance(value, enum.Enum) else value


def _with_json_literals(node: Node) -> Node:
    """Let `Literal[Colour.RED]` take "red", and keep `Literal[1]` from taking true."""
    expected = node["expected"]
    if all(type(value) is str for value in expected):
        return node

    def find_literal(value: Any) -> Any:
        for literal in expected:
            plain = _json_value(literal)
            if (plain == value and isinstance(plain, bool) == isinstance(value, bool)) or literal is value:
                return literal
        if isinstance(value, int):
            raise PydanticKnownError("literal_error", {"expected": " or ".join(map(repr, expected))})
        return value

    return _preceded_by(find_literal, node)


def _require_base64_where_decoded(node: Node) -> None:
    """Refuse what pydantic's Base64 types would pass over in silence, such as "????" or a `data:` prefix."""
    decode = node["function"]["function"]
    owner = getattr(decode, "__self__", None)
    if not isinstance(owner, EncodedBytes | EncodedStr) or owner.encoder.get_json_format() not in _BASE64:
        return
    pattern = _BASE64[owner.encoder.get_json_format()]

    def decode_all(value: str | bytes, info: Any) -> Any:
        if not re.fullmatch(pattern, value if isinstance(value, str) else value.decode("latin-1"), re.ASCII):
            raise PydanticCustomError("base64_decode", "expected Base64, with no other characters")
        return decode(value, info)

    node["function"] = {**node["function"], "function": decode_all}


def _without_reading_text(choice: Any) -> Any:
    """Keep a number or boolean branch of a union from taking the "5" that is meant for a later one."""

    def refuse_text(value: Any) -> Any:
        if isinstance(value, str):
            raise ValueError("text is not of this type")
        return value

    if not isinstance(choice, dict) or choice["type"] not in ("int", "float", "bool"):
        return choice
    return _preceded_by(refuse_text, choice)


def _adjust_collection(node: Node) -> None:
    # Each error holds a copy of its whole path, so a list of bad items under a long key would take gigabytes.
    node["fail_fast"] = True
    keys = node.get("keys_schema", {})
    listed = keys.get("members") or keys.get("schema", {}).get("expected")
    if listed and keys["type"] in ("enum", "function-before"):
        # JSON writes every key as text.
        by_text = {to_json(choice).decode(): choice for choice in listed if not isinstance(_json_value(choice), str)}
        node["keys_schema"] = _preceded_by(lambda key: by_text.get(key, key), keys)


def _read_by_name_where_exported(node: Node) -> None:
    """Accept the name of a field whose only aliases are paths into nested data, since it is exported under that."""
    for name, field in fields_of(node).items():
        alias = field.get("validation_alias")
        if alias and not alias_keys(alias):
            paths = alias if isinstance(alias[0], list) else [alias]
            field["validation_alias"] = [[name], *paths]


def _with_adjusted_class(node: Node) -> Node:
    """Have our copy of a class's schema convert its fields."""
    cls = node["cls"]
    if not getattr(cls, "model_config", {}).get("table"):
        return node | {"cls": _maker_of(cls, has_own_init=node.get("custom_init", False))}

    def make_row(converted: Any) -> Any:
        """The `__init__` of a SQLModel table converts nothing, and is what makes the row known to SQLAlchemy."""
        row = cls(**vars(converted))
        object.__setattr__(row, "__pydantic_fields_set__", converted.__pydantic_fields_set__)
        return row

    fields = without(node, "ref", "post_init") | {"cls": _TableFields, "custom_init": False}
    return dict(core_schema.no_info_after_validator_function(make_row, fields, ref=node.get("ref")))


class _TableFields:
    """Holds the fields of a SQLModel table once they are converted."""

    __slots__ = ("__dict__", "__pydantic_extra__", "__pydantic_fields_set__", "__pydantic_private__")


def _maker_of(cls: Any, *, has_own_init: bool) -> type:
    """A class that makes instances of another. Given that other, pydantic would use its validator and not our copy."""

    class MakerType(type):
        def __instancecheck__(self, instance: object) -> bool:
            return isinstance(instance, cls)

    def make(_maker: type, /, **fields: Any) -> object:
        if not has_own_init:
            return cls.__new__(cls)
        if (validator := _validator_with_limited_patterns(cls)) is None:
            return cls(**fields)
        instance = cls.__new__(cls)
        vars(instance)["__pydantic_validator__"] = validator  # `BaseModel.__init__` uses it, and replaces `vars`.
        instance.__init__(**fields)
        return instance

    return MakerType(cls.__name__, (), {"__new__": make})


@cache
def _validator_with_limited_patterns(cls: Any) -> SchemaValidator | None:
    """What a class's own `__init__` must validate with, if its usual validator could match a pattern for ever."""
    adjuster = Adjuster()
    adjusted = adjuster.adjust(cls.__pydantic_core_schema__, {})
    return SchemaValidator(adjusted) if adjuster.has_limited_patterns else None
