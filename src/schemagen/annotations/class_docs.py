"""What a class's docstrings say of it and of its attributes or members."""

import ast
import enum
import sys
from collections.abc import Collection
from typing import NamedTuple

from schemagen.docstrings import parse_docstring, remaining_text
from schemagen.docstrings.vocabulary import ATTRIBUTES, is_placeholder
from schemagen.limits import MAX_DOCSTRING_CHARACTERS
from schemagen.model import ARGS
from schemagen.syntax import attribute_docstrings, dotted_name, first_line, parsed_file
from schemagen.text import merge_texts

SOURCE_ATTRIBUTE = "__schemagen_source__"
"""On a class that was made anew from source: its `ast.ClassDef`, or None if it has none."""
ORIGIN_ATTRIBUTE = "__schemagen_origin__"
"""On a stand-in for a class: the class that the author wrote."""

_FRAMEWORK_PACKAGES = sys.stdlib_module_names | {"pydantic", "typing_extensions"}


class ClassDocs(NamedTuple):
    description: str
    attributes: dict[str, str]


def read_class_docs(cls: type, names: Collection[str]) -> ClassDocs:
    """`names` are the class's fields or members. Those that it inherits are described by its bases."""
    cls = vars(cls).get(ORIGIN_ATTRIBUTE, cls)
    description = ""
    attributes: dict[str, str] = {}
    for owner in reversed(_authored_bases(cls)):
        node = _node_of(owner)
        text = (ast.get_docstring(node, clean=False) if node else _runtime_docstring(owner)) or ""
        if len(text) > MAX_DOCSTRING_CHARACTERS:
            raise ValueError(f"the docstring of {owner.__name__} passes {MAX_DOCSTRING_CHARACTERS:,} characters")
        docstring = parse_docstring(
            text, dict.fromkeys(names) | _written_types(node if text else None, names), entry_roles=(ARGS, ATTRIBUTES)
        )
        entries = [entry for entry in docstring.entries if entry.name in names]
        own = attribute_docstrings(node) if node else {}
        for entry in entries:
            own[entry.name] = merge_texts([own.get(entry.name), entry.text])
        attributes |= {name: said for name, said in own.items() if not is_placeholder(said)}
        pieces = [piece.strip("\n") for _, piece in remaining_text(docstring, entries) if not is_placeholder(piece)]
        # A base's description is inherited only by a generic model given its arguments, which has none of its own.
        description = "\n\n".join(pieces) or (description if "[" in owner.__name__ else "")
    return ClassDocs(description, attributes)


def _written_types(node: ast.ClassDef | None, names: Collection[str]) -> dict[str, str]:
    fields = (item for item in getattr(node, "body", ()) if isinstance(item, ast.AnnAssign))
    return {name: ast.unparse(item.annotation) for item in fields if (name := dotted_name(item.target)) in names}


def _authored_bases(cls: type) -> list[type]:
    # A TypedDict's bases are not in its method resolution order.
    declared = [
        base for base in vars(cls).get("__orig_bases__", ()) if issubclass(cls, dict) and isinstance(base, type)
    ]
    bases = [*cls.__mro__, *(inherited for base in declared for inherited in _authored_bases(base))]
    return [base for base in bases if SOURCE_ATTRIBUTE in vars(base) or base is cls or not _is_framework_class(base)]


def _is_framework_class(cls: type) -> bool:
    return cls.__module__.partition(".")[0] in _FRAMEWORK_PACKAGES


def _runtime_docstring(cls: type) -> str | None:
    text = vars(cls).get("__doc__")
    generated = isinstance(text, str) and (text.startswith(f"{cls.__name__}(") or text == "An enumeration.")
    return None if generated or (issubclass(cls, enum.Enum) and _is_framework_class(cls)) else text


def _node_of(cls: type) -> ast.ClassDef | None:
    if SOURCE_ATTRIBUTE in vars(cls):
        node: ast.ClassDef | None = vars(cls)[SOURCE_ATTRIBUTE]
        return node
    module = sys.modules.get(cls.__module__)
    filename = getattr(module, "__file__", None)
    if module is None or filename is None or _is_framework_class(cls):
        return None
    candidates = parsed_file(filename, vars(module)).classes.get(cls.__qualname__, [])
    line = vars(cls).get("__firstlineno__")
    return next((node for node in candidates if first_line(node) == line), candidates[-1] if candidates else None)
