"""What the checker itself could not do, or was told to do for nothing."""

from collections.abc import Iterator

from schemagen.model import Gap, ToolSpec
from schemagen.rules.base import Problem, Scope, warning
from schemagen.text import count


def gaps_by_parameter(tool: ToolSpec, *, with_output: bool) -> list[tuple[str | None, Gap]]:
    loose = (*tool.gaps, *(tool.output().gaps if with_output else ()))
    return [*((None, gap) for gap in loose), *((item.name, gap) for item in tool.parameters for gap in item.gaps)]


def gap_problem(tool: ToolSpec, parameter: str | None, gap: Gap) -> Problem:
    what = f'its parameter "{parameter}"' if parameter else "its definition"
    where = "" if gap.file == tool.places().file else f" (at {gap.file}:{gap.position.line})"
    hint = "Use --import, or write it with literals, constants and the project's own types."
    hint += " If the program supplies it, write Injected[...]." * bool(parameter)
    return Problem(tool, f"could not be read whole, in {what}: {gap.reason}{where}", hint, parameter)


@warning
def unresolved(scope: Scope) -> Iterator[Problem]:
    """Something could not be read without importing.

    Only that piece is skipped, and each cause is reported once, at the first tool that it affects. `--import` reads
    it by running the module. For a type that a framework supplies, add its name to `injected-types`; for a
    decorator of your own, to `decorators`.

    Bad:
        @tool
        def get_forecast(days: int = int(os.environ["DAYS"])): ...

    Good:
        DAYS = 3

        @tool
        def get_forecast(days: int = DAYS): ...
    """
    first: dict[tuple[str, str], Problem] = {}
    affected: dict[tuple[str, str], set[int]] = {}
    for tool in scope.tools:
        for parameter, gap in gaps_by_parameter(tool, with_output="mcp" in scope.providers):
            first.setdefault((gap.reason, gap.file), gap_problem(tool, parameter, gap))
            affected.setdefault((gap.reason, gap.file), set()).add(id(tool))
    for cause, problem in first.items():
        others = len(affected[cause]) - 1
        yield problem._replace(message=problem.message + f"; so too for {count(others, 'other tool')}" * bool(others))
    yield from map(unfollowed_problem, scope.unfollowed)


def unfollowed_problem(gap: Gap) -> Problem:
    hint = "Register the function by its name, or list your own decorator under `decorators` in [tool.schemagen]."
    return Problem(None, gap.reason, hint, subject=gap.reason, place=(gap.file, gap.position))


@warning
def unused_ignore(scope: Scope) -> Iterator[Problem]:
    """An ignore comment does nothing.

    Left in place, it would hide the next real finding. A comment counts on the `def` line, a decorator's line or a
    parameter's line.

    Bad:
        @tool
        def get_order(number: int): ...  # schemagen: ignore[vague-name]

    Good:
        @tool
        def order(number: int): ...  # schemagen: ignore[vague-name]
    """
    for gap in scope.idle_ignores:
        yield Problem(None, gap.reason, "Remove it, or correct it.", subject=gap.reason, place=(gap.file, gap.position))
