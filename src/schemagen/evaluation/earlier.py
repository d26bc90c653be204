"""Run today's cases on an earlier export."""

from collections.abc import Sequence
from typing import Any

from schemagen.evaluation.cases import Case, CaseError
from schemagen.evaluation.run import EvalRun
from schemagen.json_schema.walk import transform, without
from schemagen.model import Schema, ToolSpec
from schemagen.providers import Provider, checked_definitions, parse_definitions
from schemagen.readers.reading import Reading


def run_on_export(
    export: Sequence[ToolSpec], *, file: str, today: Sequence[Reading], provider: Provider, cases: Sequence[Case]
) -> EvalRun:
    """The run of the cases that the export could pass at all, which are those whose tool it has.

    An export has no Python types. Where a tool differs from today's only in its wording, today's types judge its
    calls, so that the same answer gets the same verdict on both sides.
    """
    earlier = {spec.name: spec for spec in export}
    if not earlier:
        raise CaseError(f"{file} holds no tool. Give --against a file that `schemagen export` wrote.")
    shared_cases = [case for case in cases if case.tool is None or case.tool in earlier]
    if not shared_cases:
        raise CaseError(f"{file} has none of the tools that the cases expect. Give --against an export of this set.")
    graders = {}
    for tool in today:
        name = tool.spec.name
        if name in earlier and _sent_shape(earlier[name], provider) == _sent_shape(tool.spec, provider):
            graders[name] = tool
    return EvalRun([Reading.of_spec(spec) for spec in export], provider, shared_cases, graders=graders)


def _sent_shape(spec: ToolSpec, provider: Provider) -> Any:
    """The schema that the model gets for a tool, without its wording."""
    (definition,) = parse_definitions(checked_definitions([spec], provider))
    return transform(definition.schema or {}, _without_wording)


def _without_wording(node: Schema) -> Schema:
    return without(node, "description", "title", "examples")
