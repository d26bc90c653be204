"""What the checker itself could not do, or was told to do for nothing."""

from collections.abc import Iterator

from schemagen.lint.rule import RuleContext, warning
from schemagen.model import ToolSpec, Unresolved
from schemagen.model.problems import FileProblem, Problem, ToolProblem
from schemagen.paths import shown_path
from schemagen.text import count


def gaps_by_parameter(tool: ToolSpec, *, with_output: bool) -> list[tuple[str | None, Unresolved]]:
    loose = (*tool.unresolved, *(tool.output.unresolved if with_output else ()))
    return [*((None, gap) for gap in loose), *((item.name, gap) for item in tool.parameters for gap in item.unresolved)]


def gap_problem(tool: ToolSpec, parameter: str | None, gap: Unresolved) -> ToolProblem:
    what = f'its parameter "{parameter}"' if parameter else "its definition"
    where = "" if gap.file == tool.places.file else f" (at {shown_path(gap.file)}:{gap.span.line})"
    hint = "Use --import, or write it with literals, constants and the project's own types."
    hint += " If the program supplies it, write Injected[...]." * bool(parameter)
    return ToolProblem(tool, f"could not be read whole, in {what}: {gap.reason}{where}", hint, parameter)


@warning
def unresolved(context: RuleContext) -> Iterator[Problem]:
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
    first: dict[tuple[str, str], ToolProblem] = {}
    affected: dict[tuple[str, str], set[ToolSpec]] = {}
    for tool in context.tools:
        for parameter, gap in gaps_by_parameter(tool, with_output="mcp" in context.providers):
            first.setdefault((gap.reason, gap.file), gap_problem(tool, parameter, gap))
            affected.setdefault((gap.reason, gap.file), set()).add(tool)
    for cause, problem in first.items():
        others = len(affected[cause]) - 1
        yield problem._replace(message=problem.message + f"; so too for {count(others, 'other tool')}" * bool(others))
    yield from map(unfollowed_problem, context.unfollowed)


def unfollowed_problem(gap: Unresolved) -> FileProblem:
    hint = "Register the function by its name, or list your own decorator under `decorators` in [tool.schemagen]."
    return FileProblem(gap.file, gap.span, gap.reason, hint)


@warning
def unused_ignore(context: RuleContext) -> Iterator[Problem]:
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
    for gap in context.idle_ignores:
        yield FileProblem(gap.file, gap.span, gap.reason, "Remove it, or correct it.")
