"""One tool in a provider's dialect."""

from collections.abc import Iterator, Sequence
from typing import Any

from schemagen._util.limits import MAX_SCHEMA_NODES
from schemagen._util.text import merge_texts, to_json
from schemagen.docstrings.examples import comments_in
from schemagen.json_schema import walk
from schemagen.json_schema.canonical import in_order, lift_description
from schemagen.json_schema.references import inline, inlined_size
from schemagen.model import EXAMPLES, Example, Passage, Schema, ToolSpec
from schemagen.model.description import says_something
from schemagen.providers._base import Provider, get_provider
from schemagen.providers.dialects.codec import Codec
from schemagen.providers.dialects.dialect import Dialect, LimitViolation, Rendered
from schemagen.providers.dialects.rewrites import closed_objects, conditions_in_words

RESULT_NOTE = 'The result is a JSON object. Check "ok" first: if it is false, read "hint" and follow it.'


def argument_codec(spec: ToolSpec, provider: str | Provider) -> Codec:
    """What carries a tool's arguments between their plain form and the one that this provider's model sends."""
    provider = get_provider(provider)
    if spec.origin.provider == provider.name and spec.origin.written_definition is not None:
        return Codec(spec.input_schema, ())
    return _codec(spec, spec.input_schema, provider.for_tool(spec).dialect)


def _codec(spec: ToolSpec, schema: Schema, dialect: Dialect) -> Codec:
    if not dialect.reencodings:
        return Codec(schema, ())
    schema = conditions_in_words(schema)
    if not spec.origin.is_python:  # People seldom close an object by hand, and do not mean a map by that.
        schema = walk.transform(schema, closed_objects)
    return Codec(schema, dialect.reencodings)


def render_plain(spec: ToolSpec) -> Rendered:
    """A tool's description and schema, with no provider's rewrites."""
    return render_tool(spec, get_provider("mcp"), examples=True, result_note=False)


def render_tool(spec: ToolSpec, provider: Provider, *, examples: bool, result_note: bool) -> Rendered:
    """A tool in a provider's dialect, sharing nothing with the spec."""
    dialect = provider.dialect
    shown = list(spec.examples()) if examples else []
    schema = _with_object_examples(spec.input_schema, shown if dialect.has_schema_examples else ())
    codec = _codec(spec, schema, dialect)
    schema = codec.schema
    violations = list(reference_violations(spec, schema, dialect))
    if "$defs" in schema and not violations and not dialect.has_references:
        schema = inline(schema, keep=walk.recursive_definitions(schema["$defs"]))
    schema = _rewritten(schema, dialect)

    encoded = [codec.encode(example.arguments) for example in shown]
    for arguments in encoded if codec.changes_arguments else ():
        from schemagen.json_schema.validation import misfits

        if faults := misfits(arguments, codec.schema):
            problem = f"an example does not fit once re-encoded: {faults[0]}"
            violations.append(LimitViolation(spec, problem=problem, hint="Simplify the example."))
    has_field = provider.envelope.has_example_field
    texts = [_passage_text(each, spec.name, codec, examples=examples, has_field=has_field) for each in spec.description]
    description = "\n\n".join(filter(None, [*texts, RESULT_NOTE] if result_note else texts))
    if "description" in schema and not dialect.has_root_description:
        description = merge_texts([description, schema["description"]])
        schema = walk.without(schema, "description")
    return Rendered(spec, description, walk.copy_data(schema), walk.copy_data(encoded), violations, provider.is_strict)


def _rewritten(schema: Schema, dialect: Dialect) -> Schema:
    def rewrite_node(node: Schema) -> Schema:
        keywords_before = list(node)
        if "anyOf" in node:
            lift_description(node, node["anyOf"])
        for rewrite in dialect.node_rewrites:
            node = rewrite(node)
        return in_order(node) if dialect.reencodings or list(node) != keywords_before else node

    if dialect.node_rewrites:
        schema = walk.transform(schema, rewrite_node)
    for rewrite in dialect.root_rewrites:
        schema = rewrite(schema.copy())
    return schema


def reference_violations(spec: ToolSpec, schema: Schema, dialect: Dialect) -> Iterator[LimitViolation]:
    """The parameters that a dialect without recursion, or without references, cannot express."""
    if "$defs" not in schema or (dialect.has_recursion and dialect.has_references):
        return
    definitions = walk.definitions_of(schema)
    recursive = walk.recursive_definitions(definitions)
    rest = walk.without(schema, "properties", "$defs")  # It is no parameter, but is written out too.
    for key, node in [*schema["properties"].items(), ("", rest)]:
        cycles = [name for name in map(walk.reference, walk.reachable(node, definitions)) if name in recursive]
        if cycles and node is not rest and not dialect.has_recursion:
            hint = "Give the type a fixed depth, use a flat list with ids, or choose a provider that has $ref."
            yield LimitViolation(spec, key=key, problem=f"its type {cycles[0]} is recursive", hint=hint)
        elif not dialect.has_references and inlined_size(node, definitions, keep=set(cycles)) > MAX_SCHEMA_NODES:
            problem = f"its type has more than {MAX_SCHEMA_NODES:,} parts once $ref is written out"
            hint = "Use a smaller type, or choose a provider that has $ref."
            yield LimitViolation(spec, key=key, problem=problem, hint=hint)


def _with_object_examples(schema: Schema, examples: Sequence[Example]) -> Schema:
    """Repeat each example of an object beside its parameter's schema, where a model looks for its shape."""
    properties = dict(schema["properties"])
    for example in examples:
        for key, value in example.arguments.items():
            if key not in properties or not _holds_object(value):
                continue
            known = properties[key].get("examples", [])
            if value not in known:
                properties[key] = in_order(properties[key] | {"examples": [*known, value]})
    return schema | {"properties": properties}


def _holds_object(value: Any) -> bool:
    return any(map(_holds_object, value)) if isinstance(value, list) else isinstance(value, dict)


def _passage_text(passage: Passage, name: str, codec: Codec, *, examples: bool, has_field: bool) -> str:
    """Where the provider has a field for examples, those that only give arguments are left for it."""
    if passage.role == EXAMPLES and not examples:
        return ""
    kept = []
    for part in passage.parts:
        if isinstance(part, str):
            kept.append(part)
        elif examples and not (has_field and part.has_only_arguments):
            kept.append(part.before + _call_text(part, name, codec) + part.after)
    body = "".join(kept)
    has_lost_examples = passage.role == EXAMPLES and len(kept) < len(passage.parts)
    return "" if has_lost_examples and not says_something(body) else (passage.heading + body).rstrip()


def _call_text(example: Example, name: str, codec: Codec) -> str:
    """The author's words, unless they would show the model something that it cannot send."""
    encoded = codec.encode(example.arguments)
    if example.is_verbatim and encoded == example.arguments:
        return example.call
    return "  ".join([f"{name}({to_json(encoded)})", *comments_in(example.call)])
