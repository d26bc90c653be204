"""A file a family of rules."""

from collections.abc import Sequence
from functools import cache
from importlib import import_module
from typing import Any

from schemagen.findings import DefinitionError, Finding
from schemagen.model import ToolSpec
from schemagen.providers import get_provider
from schemagen.providers.kit.render import render
from schemagen.rules.base import Rule, Scope
from schemagen.rules.correctness import limit_problem

_ERROR_FAMILIES = ("completeness", "correctness")
_WARNING_FAMILIES = ("delivery", "naming", "likeness", "wording", "parameters", "behaviour", "size", "reading")


@cache
def _rules_of(families: tuple[str, ...]) -> dict[str, Rule]:
    modules = (import_module(f"{__name__}.{family}") for family in families)
    return {rule.name: rule for module in modules for rule in vars(module).values() if isinstance(rule, Rule)}


def all_rules() -> dict[str, Rule]:
    return _rules_of(_ERROR_FAMILIES + _WARNING_FAMILIES)


def definition_errors(tools: Sequence[ToolSpec]) -> list[Finding]:
    """What stops a set from being defined, whatever the provider."""
    rules = _rules_of(_ERROR_FAMILIES).values()
    findings = (problem.finding(rule.name, rule.severity) for rule in rules for problem in rule.check(Scope(tools)))
    return [finding for finding in findings if finding.severity == "error"]


def checked_definitions(
    tools: Sequence[ToolSpec], provider: str, *, examples: bool = True, result_note: bool = False
) -> list[Any]:
    """A provider's `tools` argument. Raises `DefinitionError` where the tools pass its limits."""
    definitions, excesses = render(tools, get_provider(provider), examples=examples, result_note=result_note)
    if excesses:
        raise DefinitionError(limit_problem(excess, provider).finding("provider-limit", "error") for excess in excesses)
    return definitions
