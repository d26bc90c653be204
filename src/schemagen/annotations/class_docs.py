"""What a class's docstrings say of it and of its attributes or members, in place of what pydantic makes of them.

A class's attribute docstrings are only in its source, which is found through its module. Two kinds of class that we
make ourselves have no source there, so each carries an attribute that says where to look.
"""

import ast
import enum
import re
import sys
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from schemagen._util.limits import MAX_DOCSTRING_CHARACTERS
from schemagen._util.text import merge_texts, to_json
from schemagen.annotations.fields import deprecation_text, texts_within
from schemagen.annotations.values import to_json_data
from schemagen.credentials.data import masked_member
from schemagen.docstrings import parse_docstring, remaining_text
from schemagen.docstrings.roles import ATTRIBUTES
from schemagen.docstrings.vocabulary import is_placeholder
from schemagen.model import ARGS, Schema
from schemagen.syntax import attribute_docstrings, dotted_name, first_line, parsed_file

SOURCE_ATTRIBUTE = "__schemagen_source__"
"""The `ast.ClassDef` of a class that the source reader made anew. Look in `vars(cls)`, since a subclass has none."""
READS_DOCSTRINGS = "schemagen_reads_docstrings"
"""In the config of such a model, what the original has as `use_attribute_docstrings`."""
ORIGIN_ATTRIBUTE = "__schemagen_origin__"
"""Set by `stand_ins` on the TypedDict that stands in for a record: the class that the author wrote."""

_FRAMEWORK_PACKAGES = sys.stdlib_module_names | {"pydantic", "typing_extensions"}
_ONE_SENTENCE = re.compile(r"\w[\w ,'-]*\.")


class ClassDocs(NamedTuple):
    description: str
    attributes: dict[str, str]
    """What is said of each field or member, by its name."""


def authored_class(cls: type) -> type:
    """The class that a stand-in stands for. Any other class is returned as it is."""
    origin: type = vars(cls).get(ORIGIN_ATTRIBUTE, cls)
    return origin


def read_class_docs(cls: type, names: Collection[str]) -> ClassDocs:
    """Read what a class says of itself and of `names`, its fields or members. Its bases describe those inherited."""
    description = ""
    attributes: dict[str, str] = {}
    for owner in reversed(_authored_bases(authored_class(cls))):
        own = _read_own_docs(owner, names)
        attributes |= {name: text for name, text in own.attributes.items() if not is_placeholder(text)}
        # A base's description is inherited only by a generic model given its arguments, which has none of its own.
        if own.description or "[" not in owner.__name__:
            description = own.description
    return ClassDocs(description, attributes)


def _read_own_docs(cls: type, names: Collection[str]) -> ClassDocs:
    node = _node_of(cls)
    text = _runtime_docstring(cls) if node is None else ast.get_docstring(node, clean=False) or ""
    attributes = {} if node is None else attribute_docstrings(node)
    if len(text) > MAX_DOCSTRING_CHARACTERS:
        raise ValueError(f"the docstring of {cls.__name__} passes {MAX_DOCSTRING_CHARACTERS:,} characters")
    if is_placeholder(text):
        return ClassDocs("", attributes)
    if _ONE_SENTENCE.fullmatch(text):  # Most are, and splitting them would be much of the time spent on a class.
        return ClassDocs(text, attributes)

    fields = [each for each in (node.body if node else ()) if isinstance(each, ast.AnnAssign)]
    written_types = {dotted_name(field.target): ast.unparse(field.annotation) for field in fields}
    annotations = {name: written_types.get(name) for name in names}
    docstring = parse_docstring(text, annotations, entry_roles=(ARGS, ATTRIBUTES))
    entries = [entry for entry in docstring.entries if entry.name in names]
    for entry in entries:
        attributes[entry.name] = merge_texts([attributes.get(entry.name), entry.text])
    pieces = [piece.strip("\n") for _, piece in remaining_text(docstring, entries) if not is_placeholder(piece)]
    return ClassDocs("\n\n".join(pieces), attributes)


def _authored_bases(cls: type) -> list[type]:
    """The class, and then those of its bases that are not Python's or pydantic's."""
    bases = list(cls.__mro__)
    if issubclass(cls, dict):  # A TypedDict's bases are not in its method resolution order.
        for declared in vars(cls).get("__orig_bases__", ()):
            if isinstance(declared, type):
                bases += _authored_bases(declared)
    return [base for base in bases if base is cls or SOURCE_ATTRIBUTE in vars(base) or not _is_framework_class(base)]


def _is_framework_class(cls: type) -> bool:
    return cls.__module__.partition(".")[0] in _FRAMEWORK_PACKAGES


def _runtime_docstring(cls: type) -> str:
    """A class's `__doc__`, unless Python made it up."""
    text = vars(cls).get("__doc__")
    if not isinstance(text, str) or text.startswith(f"{cls.__name__}(") or text == "An enumeration.":
        return ""
    return "" if issubclass(cls, enum.Enum) and _is_framework_class(cls) else text


def _node_of(cls: type) -> ast.ClassDef | None:
    """The statement that defined a class, if its source is there."""
    if SOURCE_ATTRIBUTE in vars(cls):
        node: ast.ClassDef = vars(cls)[SOURCE_ATTRIBUTE]
        return node
    module = sys.modules.get(cls.__module__)
    filename = getattr(module, "__file__", None)
    if module is None or filename is None or _is_framework_class(cls):
        return None
    candidates = parsed_file(filename, vars(module)).classes.get(cls.__qualname__)
    if not candidates:
        return None
    line = vars(cls).get("__firstlineno__")
    return next((node for node in candidates if first_line(node) == line), candidates[-1])


def documented_attributes(cls: type) -> list[tuple[str, str]]:
    """The fields or members that a string follows in the source of a class or of its bases, each with that string."""
    return [pair for node in map(_node_of, _authored_bases(cls)) if node for pair in attribute_docstrings(node).items()]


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
    return [] if info is None else [*texts_within(info.annotation, info.metadata), *deprecation_text(info)]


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
