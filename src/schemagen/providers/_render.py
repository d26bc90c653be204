"""Tools to one provider's definitions."""

from collections.abc import Iterator, Sequence
from typing import Any

from schemagen.docstrings.examples import comments_in
from schemagen.json_schema.canonical import in_order, lift_description
from schemagen.json_schema.references import inline, inlined_size
from schemagen.json_schema.walk import copy_data, reachable, recursive_definitions, reference, transform
from schemagen.limits import MAX_SCHEMA_NODES
from schemagen.model import EXAMPLES, DefinitionError, Example, Passage, Schema, ToolSpec
from schemagen.model.description import says_something
from schemagen.model.problems import ToolProblem
from schemagen.providers._base import LimitViolation, Provider, Rendered
from schemagen.providers._registry import get_provider
from schemagen.providers.dialects.codec import Codec
from schemagen.text import to_json

RESULT_NOTE = 'The result is a JSON object. Check "ok" first: if it is false, read "hint" and follow it.'


def checked_definitions(
    specs: Sequence[ToolSpec], provider: str, *, examples: bool = True, result_note: bool = False
) -> list[Any]:
    """A provider's `tools` argument. Raises `DefinitionError` where the tools pass its limits."""
    definitions, violations = render(specs, get_provider(provider), examples=examples, result_note=result_note)
    if violations:
        raise DefinitionError(_problem(item, provider).finding("provider-limit", "error") for item in violations)
    return definitions


def limit_problems(specs: Sequence[ToolSpec], provider: str) -> list[ToolProblem]:
    """Every way in which these tools pass a provider's limits."""
    _, violations = render(specs, get_provider(provider))
    return [_problem(violation, provider) for violation in violations]


def _problem(violation: LimitViolation, provider: str) -> ToolProblem:
    names = {parameter.key: parameter.name for parameter in violation.spec.parameters}
    where = ""
    if violation.key:
        where = f' at its parameter "{violation.key}"'
    return ToolProblem(
        violation.spec,
        message=f"cannot be sent to {provider}{where}: {violation.problem}",
        hint=violation.hint,
        parameter=names.get(violation.key),
        subject=f"{provider} {violation.key}",
    )


def render_plain(spec: ToolSpec) -> Rendered:
    """A tool's description and schema, with no provider's rewrites."""
    return _render(spec, get_provider("mcp"), examples=True, result_note=False, violations=[])


def render(
    specs: Sequence[ToolSpec], provider: Provider, *, examples: bool = True, result_note: bool = False
) -> tuple[list[Any], list[LimitViolation]]:
    """The provider's `tools` argument, sharing nothing with the specs, and the limits that make it unfit to send."""
    violations: list[LimitViolation] = []
    tools = [_render(spec, provider, examples, result_note, violations) for spec in specs]
    violations += [violation for limit in provider.limits for violation in limit(tools)]
    return provider.gather([provider.define(tool) for tool in tools]), violations


def _render(
    spec: ToolSpec, provider: Provider, examples: bool, result_note: bool, violations: list[LimitViolation]
) -> Rendered:
    shown = list(spec.examples()) if examples else []
    schema = (
        _with_object_examples(spec.input_schema, shown) if shown and provider.has_schema_examples else spec.input_schema
    )
    codec = Codec(schema, provider.reencodings)
    schema = codec.schema
    if "$defs" in schema:
        found = list(_reference_violations(spec, schema, provider))
        violations += found
        if not found and not provider.has_references:
            schema = inline(schema, keep=recursive_definitions(schema["$defs"]))
    schema = _rewritten(schema, provider)

    encoded = [codec.encode(example.arguments) for example in shown]
    if codec.changes_arguments and shown:
        from schemagen.json_schema.validation import misfits

        for fault in (fault for arguments in encoded for fault in misfits(arguments, codec.schema)[:1]):
            violations.append(
                LimitViolation(spec, "", f"an example does not fit once re-encoded: {fault}", "Simplify the example.")
            )

    passages = [_passage_text(passage, spec.name, provider, codec, examples) for passage in spec.description]
    description = "\n\n".join(filter(None, [*passages, RESULT_NOTE if result_note else ""]))
    return Rendered(spec, description, copy_data(schema), copy_data(encoded))


def _rewritten(schema: Schema, provider: Provider) -> Schema:
    def rewrite_node(node: Schema) -> Schema:
        before = list(node)
        if "anyOf" in node:
            lift_description(node, node["anyOf"])
        for rewrite in provider.node_rewrites:
            node = rewrite(node)
        return node if list(node) == before and not provider.reencodings else in_order(node)

    if provider.node_rewrites:
        schema = transform(schema, rewrite_node)
    for rewrite in provider.root_rewrites:
        schema = rewrite(schema.copy())
    return schema


def _reference_violations(spec: ToolSpec, schema: Schema, provider: Provider) -> Iterator[LimitViolation]:
    recursive = recursive_definitions(schema["$defs"])
    for key, node in schema["properties"].items():
        names = [reference(inner) for inner in reachable(node, schema["$defs"]) if reference(inner) in recursive]
        if names and not provider.has_recursion:
            hint = "Give the type a fixed depth, use a flat list with ids, or choose a provider that has $ref."
            yield LimitViolation(spec, key, f"its type {names[0]} is recursive", hint)
        elif (
            not provider.has_references
            and inlined_size(node | {"$defs": schema["$defs"]}, recursive) > MAX_SCHEMA_NODES
        ):
            problem = f"its type has more than {MAX_SCHEMA_NODES:,} parts once $ref is written out"
            yield LimitViolation(spec, key, problem, "Use a smaller type, or choose a provider that has $ref.")


def _with_object_examples(schema: Schema, examples: Sequence[Example]) -> Schema:
    properties = schema["properties"]
    for example in examples:
        for key, value in example.arguments.items():
            if holds_object(value) and value not in (known := properties[key].get("examples", [])):
                properties = properties | {key: in_order(properties[key] | {"examples": [*known, value]})}
    return schema | {"properties": properties}


def holds_object(value: Any) -> bool:
    return isinstance(value, dict) or (isinstance(value, list) and any(map(holds_object, value)))


def _passage_text(passage: Passage, name: str, provider: Provider, codec: Codec, examples: bool) -> str:
    if passage.role == EXAMPLES and not examples:
        return ""
    pieces = []
    for part in passage.parts:
        if isinstance(part, str):
            pieces.append(part)
        elif examples and not (provider.has_example_field and part.has_only_arguments):
            pieces.append(part.before + _call_text(part, name, codec) + part.after)
    body = "".join(pieces)
    if passage.role == EXAMPLES and len(pieces) < len(passage.parts) and not says_something(body):
        return ""
    return (passage.heading + body).rstrip()


def _call_text(example: Example, name: str, codec: Codec) -> str:
    """The author's words, unless they would show the model something that it cannot send."""
    encoded = codec.encode(example.arguments)
    if example.is_verbatim and encoded == example.arguments:
        return example.call
    return "  ".join([f"{name}({to_json(encoded)})", *comments_in(example.call)])
