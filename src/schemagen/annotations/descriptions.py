"""The descriptions that a class's schema gets from its docstrings, in place of those that pydantic gives it."""

from collections.abc import Mapping
from typing import Any

from schemagen._util.text import merge_texts, to_json
from schemagen.annotations.class_docs import read_class_docs
from schemagen.annotations.fields import deprecation_text, texts_among, texts_within
from schemagen.annotations.values import to_json_data
from schemagen.credentials.data import masked_member
from schemagen.model import Schema


def describe_class(generated: Schema, cls: type, description: str) -> None:
    """Put our description of a class in place of the title and the raw docstring that pydantic gave it."""
    if generated.get("title") == cls.__name__:
        del generated["title"]
    # Any other text there is from the class's config or root field, and stays.
    present = generated.pop("description", "")
    is_docstring = present.split() == (cls.__doc__ or "").split()
    if merged := merge_texts([None if is_docstring else present, description]):
        generated["description"] = merged


def enum_description(cls: Any) -> str:
    """An enum's docstring, and then a line for each member that has a meaning."""
    docs = read_class_docs(cls, cls.__members__)
    lines = [docs.description]
    for name, member in cls.__members__.items():
        value = to_json_data(member)
        if not isinstance(value, str):  # A number says nothing by itself, so its name is its meaning.
            lines.append(f"{to_json(value)}: {_name_and_text(name, docs.attributes)}")
        elif name in docs.attributes:
            lines.append(f"{value}: {docs.attributes[name]}")
    return "\n".join(filter(None, lines))


def _name_and_text(name: str, attributes: Mapping[str, str]) -> str:
    return f"{name}. {attributes[name]}" if name in attributes else name


def texts_of_field(cls: type, name: str) -> list[str]:
    """What a model's field says of itself in ways that pydantic leaves out of the schema."""
    info = getattr(cls, "__pydantic_fields__", {}).get(name)
    if info is None:
        return []
    return [*texts_among(info.metadata), *texts_within(info.annotation), *deprecation_text(info)]


def with_item_names(generated: Schema, cls: Any) -> Schema:
    """Describe each item of a NamedTuple's array by its field's name and text."""
    docs = read_class_docs(cls, cls._fields)
    for name, item in zip(cls._fields, generated.get("prefixItems", []), strict=False):
        item["description"] = merge_texts([_name_and_text(name, docs.attributes), item.get("description")])
        if "default" in item:
            item["default"] = masked_member(name, item["default"])
    if docs.description:
        generated["description"] = docs.description
    return generated
