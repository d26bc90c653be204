"""What a rule is: a generator of problems, whose docstring is its manual."""

import inspect
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from schemagen.model import Severity, ToolSpec, Unresolved
from schemagen.model.problems import Problem


@dataclass(frozen=True)
class Thresholds:
    """The limits past which some rules fire. Each is a config key."""

    max_description_length: int = 2048
    max_required: int = 4
    max_optional: int = 9
    max_tools: int = 17
    token_budget: int | None = None
    similarity: float = 0.8


@dataclass(frozen=True)
class RuleContext:
    """One set of tools, and what the rules need to know around it."""

    tools: Sequence[ToolSpec] = ()
    thresholds: Thresholds = Thresholds()
    providers: Sequence[str] = ()
    set_name: str | None = ""
    """None where the tools only share a project, and no server, `Toolset` or config says that they go together."""
    is_complete: bool = True
    """False where this set may have tools that could not be found."""
    other_tool_names: frozenset[str] = frozenset()
    """The names of the tools in the project's other sets."""
    unfollowed: Sequence[Unresolved] = ()
    """The registrations whose functions could not be found."""
    unread_tools: Sequence[Unresolved] = ()
    """What looks like a tool and could not be read."""
    idle_ignores: Sequence[Unresolved] = ()
    """The ignore comments that hid nothing, which is only known once every other rule has run."""

    def are_sent_together(self, first: ToolSpec, second: ToolSpec) -> bool:
        """Whether two tools of the set are known to reach a model side by side."""
        return self.set_name is not None or not first.origin.groups.isdisjoint(second.origin.groups)


Check = Callable[[RuleContext], Iterable[Problem]]


@dataclass(frozen=True)
class Rule:
    """A named check, and what the engine, the baseline and `--fix` must know of it."""

    name: str
    severity: Severity
    check: Check
    missing_part: str | None = None
    """The docstring part whose absence it reports. Only such errors can be ignored, baselined or fixed."""
    judges_set: bool = False
    """Whether it is about a whole set, so that its finding stands at whichever tool tips the balance."""

    @property
    def manual(self) -> str:
        return inspect.getdoc(self.check) or ""

    @property
    def summary(self) -> str:
        return " ".join(self.manual.partition("\n\n")[0].split())


def error(check: Check) -> Rule:
    """Make a rule, named after the function, that keeps a set from being defined."""
    return Rule(_name_of(check), "error", check)


def warning(check: Check) -> Rule:
    """Make a rule, named after the function, that only `check` reports."""
    return Rule(_name_of(check), "warning", check)


def set_warning(check: Check) -> Rule:
    """Make a warning about a whole set."""
    return Rule(_name_of(check), "warning", check, judges_set=True)


def missing(part: str) -> Callable[[Check], Rule]:
    """Make the error for a docstring that lacks this part."""
    return lambda check: Rule(_name_of(check), "error", check, missing_part=part)


def _name_of(check: Check) -> str:
    return check.__name__.replace("_", "-")
