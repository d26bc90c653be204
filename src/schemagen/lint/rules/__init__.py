"""The rules, in a file for each family."""

from collections.abc import Iterable, Mapping
from functools import cache
from importlib import import_module

from schemagen.lint.rule import Rule

# Errors have files of their own, so that building a Toolset need not load the warnings and their word lists.
_ERROR_FAMILIES = ("completeness", "correctness")
_WARNING_FAMILIES = "contradictions references delivery likeness wording parameters behaviour size unread".split()


@cache
def all_rules() -> Mapping[str, Rule]:
    """Every rule by its name, in the order of the manual."""
    return {**error_rules(), **_rules_in(_WARNING_FAMILIES)}


@cache
def error_rules() -> Mapping[str, Rule]:
    """The rules whose findings keep a set from being defined."""
    return _rules_in(_ERROR_FAMILIES)


def _rules_in(families: Iterable[str]) -> dict[str, Rule]:
    modules = [import_module(f"{__name__}.{family}") for family in families]
    return {member.name: member for module in modules for member in vars(module).values() if isinstance(member, Rule)}
