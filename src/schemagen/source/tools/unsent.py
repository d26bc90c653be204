"""The text in a tool's types that we put into its schema, and that its framework does not."""

from collections.abc import Iterator, Mapping
from dataclasses import is_dataclass
from itertools import islice
from typing import Any

from schemagen._util.text import to_json
from schemagen.annotations.class_docs import READS_DOCSTRINGS, documented_attributes
from schemagen.annotations.fields import texts_within
from schemagen.annotations.forms import is_typed_dict
from schemagen.annotations.members import members_of
from schemagen.annotations.names import Unknown
from schemagen.frameworks import Framework
from schemagen.model import Origin, ToolSpec

MAX_TYPE_PARTS = 500


def with_unsent_texts(origin: Origin, annotations: Mapping[str, Any], spec: ToolSpec, framework: Framework) -> Origin:
    """The origin, with what the framework misses of the annotation of each parameter."""
    documented, by_name = [], {}
    entries = {entry.text for entry in spec.docstring.entries}
    for name, annotation in annotations.items():
        texts = dict(_unsent(annotation, framework))
        if any(texts.values()):
            documented.append(name)
        schema = to_json(spec.input_schema) if texts else ""  # A text that it lacks was masked, and must not be stored.
        if shown := frozenset(text for text in texts.keys() - entries if to_json(text)[1:-1] in schema):
            by_name[name] = shown
    return origin._replace(unsent_class_docs=tuple(documented), unsent_texts=by_name)


def _unsent(annotation: Any, framework: Framework) -> Iterator[tuple[str, bool]]:
    """Each text, and whether it is the docstring of a member or a field that has no other."""
    read = () if framework.drops_annotated_text else getattr(annotation, "__metadata__", ())
    for value, field, _, is_metadata in islice(members_of(annotation), MAX_TYPE_PARTS):
        if is_metadata and (field or not (isinstance(value, str) and value in read)):
            yield from ((text, False) for text in texts_within(None, [value]))
        elif isinstance(value, type) and not isinstance(value, Unknown):
            yield from _unsent_docstrings(value, framework)


def _unsent_docstrings(cls: type, framework: Framework) -> Iterator[tuple[str, bool]]:
    if framework.reads_field_docstrings and (is_dataclass(cls) or is_typed_dict(cls)):
        return
    config, fields = getattr(cls, "model_config", {}), getattr(cls, "model_fields", {})
    is_read = config.get("use_attribute_docstrings") or config.get(READS_DOCSTRINGS)
    for name, text in documented_attributes(cls):
        sent = getattr(fields.get(name), "description", None) or (text if is_read else None)
        if text != sent:
            yield text, sent is None
