"""A set of tools as one provider's `tools` argument, and what that costs in tokens."""

import json
import math
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from schemagen._util.extras import require_extra
from schemagen._util.text import CJK, did_you_mean
from schemagen.json_schema.walk import JsonPath, copy_data, nodes_with_paths, property_at
from schemagen.model import DefinitionError, ToolProblem, ToolSpec
from schemagen.providers._base import Definition, Provider, get_provider, provider_names
from schemagen.providers._parsing import WrittenTool
from schemagen.providers._render import reference_violations, render_tool
from schemagen.providers.dialects.dialect import Dialect, LimitViolation, Refusal, Rendered

Tokenizer = Callable[[str], int]
_BYTES_A_TOKEN = 4


class RenderedSet(NamedTuple):
    """A provider's `tools` argument, and the limits that make it unfit to send."""

    definitions: list[Any]
    violations: list[LimitViolation]


def checked_definitions(
    specs: Sequence[ToolSpec],
    provider: str | Provider,
    *,
    examples: bool = True,
    result_note: bool = False,
    defer: Collection[str] = (),
) -> list[Any]:
    """A provider's `tools` argument, in which the tools named in `defer` are loaded on demand.

    Raises:
        DefinitionError: The tools pass the provider's limits.
        KeyError: A name in `defer` is no tool's.
    """
    provider = get_provider(provider)
    deferred, names = frozenset(defer), {spec.name for spec in specs}
    if unknown := sorted(map(str, deferred - names)):
        raise KeyError(f'there is no tool "{unknown[0]}" to defer.{did_you_mean(unknown[0], names)}')
    definitions, violations = render(specs, provider, examples=examples, result_note=result_note)
    if deferred:
        violations += _defer(deferred, specs, definitions, provider)
    if violations:
        raise DefinitionError(_problem(each, provider).finding("provider-limit", "error") for each in violations)
    return definitions


def limit_problems(specs: Sequence[ToolSpec], provider: str | Provider) -> list[ToolProblem]:
    """Every way in which these tools pass a provider's limits."""
    provider = get_provider(provider)
    violations = render(specs, provider).violations
    return [_problem(violation, provider) for violation in violations if not violation.spec.origin.schema_faults]


def _problem(violation: LimitViolation, provider: Provider) -> ToolProblem:
    names = {parameter.key: parameter.name for parameter in violation.spec.parameters}
    where = f' at its parameter "{violation.key}"' if violation.key else ""
    return ToolProblem(
        violation.spec,
        message=f"cannot be sent to {provider.name}{where}: {violation.problem}",
        hint=violation.hint,
        parameter=names.get(violation.key),
        subject=f"{provider.name} {violation.key}",
    )


def render(
    specs: Sequence[ToolSpec], provider: str | Provider, *, examples: bool = True, result_note: bool = False
) -> RenderedSet:
    """Define every tool, sharing nothing with the specs, and hold the set to the provider's limits."""
    provider = get_provider(provider)
    defined = [_define(spec, provider, examples=examples, result_note=result_note) for spec in specs]
    tools = [tool for tool, _ in defined]
    violations = [violation for tool in tools for violation in tool.violations]
    for limit in provider.envelope.limits:
        violations += limit(tools)
    for own in filter(None, [provider, provider.plain_twin]):  # A strict set may have plain tools too.
        for limit in own.dialect.limits:
            violations += limit([tool for tool in tools if tool.is_strict == own.is_strict])
    return RenderedSet(provider.envelope.gather([definition for _, definition in defined]), violations)


def _define(spec: ToolSpec, provider: Provider, *, examples: bool, result_note: bool) -> tuple[Rendered, Definition]:
    """A tool keeps its own definition, if that was written for this provider and nothing asks for a change."""
    if spec.origin.provider == provider.name and spec.origin.written_definition and examples and not result_note:
        written = WrittenTool(provider, spec.origin.written_definition, path=())
        if written.name == spec.name:
            violations = list(_written_violations(spec, written))
            rendered = Rendered(spec, written.description, spec.input_schema, [], violations, provider.is_strict)
            return rendered, copy_data(written.definition)
    rendered = render_tool(spec, provider.for_tool(spec), examples=examples, result_note=result_note)
    definition = provider.envelope.define(rendered)
    for fault in spec.origin.schema_faults:
        rendered.violations.append(LimitViolation(spec, problem=f"its schema is invalid: {fault}", hint="Mend it."))
    rendered.violations.extend(_add_extra(definition, spec, provider) if spec.options.extra else ())
    return rendered, definition


def _defer(
    names: Collection[str], specs: Sequence[ToolSpec], definitions: list[Definition], provider: Provider
) -> Iterator[LimitViolation]:
    """Mark the definitions of these tools as loaded on demand, add the search tool, and give what is wrong."""
    deferred = {index: spec for index, spec in enumerate(specs) if spec.name in names}
    if provider.envelope.search_tool is None:
        hint = "Leave out defer=, and send only the tools that Toolset.search finds for a request."
        yield LimitViolation(deferred[min(deferred)], problem="it cannot load tools on demand", hint=hint)
        return
    for index, spec in deferred.items():
        definitions[index]["defer_loading"] = True
        for key in definitions[index].keys() & provider.envelope.undeferrable_keys:
            hint = f"Give {key} to a tool that is not deferred."
            yield LimitViolation(spec, problem=f"a deferred tool cannot have {key}", hint=hint)
    definitions.append(copy_data(provider.envelope.search_tool))


def _add_extra(definition: Definition, spec: ToolSpec, provider: Provider) -> Iterator[LimitViolation]:
    """Add the keys that `extra=` gives for a provider or its plain twin, and give what is wrong with them."""
    extra = spec.options.extra or {}
    for name in extra:
        if name != provider.name and name not in provider_names():
            hint = f"Use a provider's name as the key.{did_you_mean(str(name), provider_names())}"
            yield LimitViolation(spec, problem=f'its extra= names no provider: "{name}"', hint=hint)
    for path in _merge(definition, {**extra.get(provider.api, {}), **extra.get(provider.name, {})}):
        yield LimitViolation(spec, f'its extra= would replace "{path}"', hint="Take it out: extra= only adds keys.")


def _merge(target: Definition, added: Mapping[str, Any]) -> Iterator[str]:
    """Add keys at any depth, and give the paths of those that `target` already has with another value."""
    for key, value in added.items():
        if key not in target:
            target[key] = copy_data(value)
        elif isinstance(target[key], dict) and isinstance(value, Mapping):
            yield from (f"{key}.{path}" for path in _merge(target[key], value))
        elif target[key] != value:
            yield key


def _written_violations(spec: ToolSpec, tool: WrittenTool) -> Iterator[LimitViolation]:
    """What the provider refuses in the schema as it stands."""
    dialect = tool.provider.dialect
    if tool.provider.is_strict and not dialect.has_recursion:
        yield from reference_violations(spec, spec.input_schema, dialect)
    if tool.schema is None or tool.schema == {}:
        return
    for path, refusal in refusals_of(tool.schema, dialect):
        key = property_at(path) if path else refusal.property_name
        yield LimitViolation(spec, key=key, problem=refusal.problem, hint=refusal.hint)


def refusals_of(schema: Any, dialect: Dialect) -> Iterator[tuple[JsonPath, Refusal]]:
    """What a dialect refuses in a valid schema of any draft, each with its place."""
    for path, written in nodes_with_paths({} if schema is True else schema):
        node = {keyword: value for keyword, value in written.items() if value is not None}
        for check in dialect.node_checks if path else (*dialect.root_checks, *dialect.node_checks):
            yield from ((path, refusal) for refusal in check(node))


def estimate(text: str) -> int:
    """The usual rule of thumb: four bytes a token, and one token for a Chinese, Japanese or Korean character."""
    other_text = text if text.isascii() else re.sub(f"[{CJK}]", "", text)
    cjk_characters = len(text) - len(other_text)
    return cjk_characters + math.ceil(len(other_text.encode(errors="replace")) / _BYTES_A_TOKEN)


def tiktoken_counter(encoding: str) -> Tokenizer:
    require_extra("tiktoken")
    import tiktoken

    encoder = tiktoken.get_encoding(encoding)
    return lambda text: len(encoder.encode_ordinary(text))


def tokens_of(data: Any, tokenizer: Tokenizer = estimate) -> int:
    """The cost of JSON data, written without spaces."""
    return tokenizer(json.dumps(data, ensure_ascii=False, separators=(",", ":")))


def tool_costs(specs: Sequence[ToolSpec], provider: str | Provider, tokenizer: Tokenizer = estimate) -> list[int]:
    """Each tool's cost, also where it passes one of the provider's limits."""
    return [tokens_of(render([spec], provider).definitions, tokenizer) for spec in specs]
