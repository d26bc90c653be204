"""`schemagen eval`"""

import argparse
import sys
from collections.abc import Iterable, Sequence
from concurrent.futures import Future, as_completed
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, TextIO

from schemagen._util.paths import shown_path
from schemagen._util.text import count
from schemagen.calls.threads import Outcome, ThreadPool
from schemagen.cli import FAILED, INTERRUPTED, NOT_DONE, loading
from schemagen.cli.reporting import say
from schemagen.cli.terminal import inert_line
from schemagen.evaluation.cases import Case, CaseError, cases_from_examples, cases_from_lines
from schemagen.evaluation.comparison import Comparison, Side
from schemagen.evaluation.earlier import run_on_export
from schemagen.evaluation.report import CaseResult, Report
from schemagen.evaluation.run import EvalRun, Question
from schemagen.evaluation.services import Service, ServiceError, make_client, providers_with_clients
from schemagen.project.config import Config
from schemagen.project.errors import UsageError
from schemagen.project.project import Project
from schemagen.project.storage import as_file_text, read_text
from schemagen.providers import Provider, get_provider
from schemagen.readers.declaration import Policy
from schemagen.readers.json_tools import JsonError, read_json_text
from schemagen.readers.reading import Reading


class _Runs(NamedTuple):
    """What is to be asked."""

    today: EvalRun
    earlier: EvalRun | None

    @property
    def questions(self) -> list[Question]:
        if self.earlier is None:
            return self.today.questions
        return self.today.questions + self.earlier.questions


def add_arguments(parser: argparse.ArgumentParser) -> None:
    loading.add_reading_arguments(parser, imports_by_default=True)
    loading.add_provider_argument(parser, f"one of {', '.join(providers_with_clients())}")
    parser.add_argument("--model", help="the model to ask")
    parser.add_argument("--base-url", metavar="URL", help="a compatible server, such as Ollama, vLLM or llama.cpp")
    parser.add_argument("--reasoning-effort", metavar="LEVEL", help="how hard the model thinks, such as none or low")
    parser.add_argument("--cases", metavar="FILE", help="more cases, as JSON Lines")
    parser.add_argument("--against", type=Path, metavar="OLD.json", help="compare with an earlier export")
    parser.add_argument("--jobs", type=int, metavar="N", help="requests at a time (default: 4)")
    parser.add_argument("--repeat", type=int, metavar="N", help="ask each case this often (default: 1)")
    parser.add_argument("--min-accuracy", type=float, metavar="X", help="exit 1 below this share, from 0 to 1")
    parser.add_argument("--dry-run", action="store_true", help="show the requests and their cost, and send nothing")
    parser.add_argument("--output-format", dest="eval_format", choices=("text", "json"), default="text")
    loading.add_baseline_argument(parser)


def run(options: argparse.Namespace, out: TextIO) -> int:
    project = loading.open_project(options, importing=True, needs_types=True, cache=False)
    config = project.config
    provider = _chosen_provider(config)
    if config.model is None and not options.dry_run:
        raise UsageError("name the model to ask with --model.")
    tools = _load_tools(project, provider, set_name=options.set)
    try:
        runs = _plan(tools, provider, config, against=options.against)
        if options.dry_run:
            _write_dry_run(runs, options.eval_format, out)
            return 0
        client = make_client(provider, config.base_url)
    except (CaseError, ServiceError) as error:
        raise UsageError(*error.args) from None
    except JsonError as error:
        raise UsageError(str(error)) from None

    service = Service(client, provider=provider, model=config.model or "", reasoning_effort=config.reasoning_effort)
    results = _ask(runs.questions, service, jobs=config.jobs)
    report = runs.today.report(results, service)
    shown: Report | Comparison = report
    if runs.earlier is not None:
        earlier = Side(runs.earlier.report(results, service), runs.earlier.definition_tokens)
        today = Side(report, runs.today.definition_tokens)
        shown = Comparison(shown_path(options.against), earlier=earlier, today=today)
    if options.eval_format == "json":
        out.write(as_file_text(shown.to_dict()))
    else:
        out.writelines(f"{inert_line(line)}\n" for line in str(shown).split("\n"))
    if len(results) < len(runs.questions):
        return INTERRUPTED
    return _exit_status(report, Report(provider.name, service.model, list(results.values())), config)


def _chosen_provider(config: Config) -> Provider:
    choices = providers_with_clients()
    usable = [name for name in config.providers if name in choices]
    if len(usable) != 1:
        raise UsageError(f"name one provider with --provider. Choose from: {', '.join(choices)}.")
    return get_provider(usable[0])


def _load_tools(project: Project, provider: Provider, *, set_name: str | None) -> list[Reading]:
    inventory = loading.load_tools(project).narrowed(set_name=set_name)
    loading.require_one_set(inventory)
    loading.require_fit(project, inventory, [provider.name], allow_conditional=True)
    return [tool.reading or Reading.of_spec(tool.spec) for tool in inventory.tools]


def _plan(tools: Sequence[Reading], provider: Provider, config: Config, *, against: Path | None) -> _Runs:
    cases = _cases(tools, config)
    today = EvalRun(tools, provider, cases)
    if against is None:
        return _Runs(today, earlier=None)
    file = shown_path(against)
    export = read_json_text(read_text(against), file=file, policy=Policy(require=frozenset()))
    return _Runs(today, earlier=run_on_export(export, file=file, today=tools, provider=provider, cases=cases))


def _cases(tools: Sequence[Reading], config: Config) -> list[Case]:
    """The examples and the config's cases, each as often as it is to be asked."""
    cases = cases_from_examples(tools)
    if config.cases:
        cases += cases_from_lines(read_text(config.cases), shown_path(config.cases), tools)
    return [case for case in cases for _ in range(config.repeat)]


def _write_dry_run(runs: _Runs, output_format: str, out: TextIO) -> None:
    requests = len(runs.questions)
    total = sum(question.estimated_tokens() for question in runs.questions)
    questions = runs.today.questions_in_case_order
    if output_format == "json":
        rows = [question.case._asdict() | {"estimated_tokens": question.estimated_tokens()} for question in questions]
        out.write(as_file_text({"requests": requests, "estimated_tokens": total, "cases": rows}))
        return
    for question in questions:
        print(inert_line(f'"{question.case.request}" -> {question.case.tool or "(no tool)"}'), file=out)
    print(f"{count(requests, 'request')}, an estimated {total:,} input tokens. Nothing was sent.", file=out)


def _ask(questions: Sequence[Question], service: Service, *, jobs: int) -> dict[Question, CaseResult]:
    """Ask several questions at a time, and give the results. After Ctrl-C, those that had arrived."""
    pool = ThreadPool(max_threads=jobs)
    asked = {}
    try:
        for question in questions:
            asked[question] = pool.submit(question.ask, service)
        for finished in _with_progress(as_completed(asked.values()), total=len(asked)):
            finished.result().unwrap()  # A fault of ours ends the run before more requests are paid for.
    except KeyboardInterrupt:
        pass
    finally:
        for future in asked.values():
            future.cancel()

    results = {}
    for question, future in asked.items():
        if future.done() and not future.cancelled():
            result = future.result().unwrap()
            results[question] = replace(result, file=result.file and shown_path(result.file))
    if len(results) < len(questions):
        say(f"Interrupted after {len(results)} of {count(len(questions), 'request')}.")
    return results


def _with_progress(answers: Iterable[Future[Outcome]], *, total: int) -> Iterable[Future[Outcome]]:
    if not sys.stderr.isatty():
        return answers
    from rich.console import Console
    from rich.progress import track

    return track(answers, description="Asking", total=total, console=Console(file=sys.stderr), transient=True)


def _exit_status(today: Report, both_sides: Report, config: Config) -> int:
    if failures := both_sides.service_failures:
        say(f"schemagen: error: {count(len(failures), 'request')} failed: {failures[0].detail}")
        return NOT_DONE
    if today.accuracy < (config.min_accuracy or 0):
        return FAILED
    return 0
