"""`schemagen eval`"""

import argparse
import sys
from collections.abc import Sequence
from concurrent.futures import as_completed
from pathlib import Path
from typing import Any, TextIO

from rich.console import Console
from rich.progress import track

from schemagen._util.text import count, inert_line
from schemagen.calls.threads import ThreadPool
from schemagen.cli import FAILED, INTERRUPTED, NOT_DONE, loading
from schemagen.cli.reporting import say
from schemagen.evaluation.cases import describe_tools
from schemagen.evaluation.grading import Outcome
from schemagen.evaluation.plan import Plan, Question, plan_for_project
from schemagen.evaluation.replies import Replies
from schemagen.evaluation.report import CaseResult
from schemagen.evaluation.services import Service, make_client, providers_with_clients
from schemagen.model import UsageError
from schemagen.project.storage import as_file_text
from schemagen.providers import get_provider


def add_arguments(parser: argparse.ArgumentParser) -> None:
    loading.add_reading_arguments(parser, imports_by_default=True)
    loading.add_provider_argument(parser, f"one of {', '.join(providers_with_clients())}")
    parser.add_argument("--model", help="the model to ask")
    parser.add_argument("--base-url", metavar="URL", help="a compatible server, such as Ollama, vLLM or llama.cpp")
    parser.add_argument("--reasoning-effort", metavar="LEVEL", help="how hard the model thinks, such as none or low")
    parser.add_argument("--cases", metavar="FILE", help="more cases, as JSON Lines or one JSON array")
    parser.add_argument("--system", metavar="FILE", help="the system prompt of every case that has none")
    parser.add_argument("--replies", metavar="FILE", help="keep the replies here, and ask only for new ones")
    parser.add_argument("--offline", action="store_true", help="ask nothing, and use only the kept replies")
    parser.add_argument("--against", type=Path, metavar="OLD.json", help="compare with an earlier export")
    parser.add_argument("--jobs", type=int, metavar="N", help="requests at a time (default: 4)")
    parser.add_argument("--repeat", type=int, metavar="N", help="ask each case this often (default: 1)")
    parser.add_argument("--min-accuracy", type=float, metavar="X", help="exit 1 below this share, from 0 to 1")
    parser.add_argument("--dry-run", action="store_true", help="show the requests and their cost, and send nothing")
    parser.add_argument("--output-format", dest="eval_format", choices=("text", "json"), default="text")
    loading.add_baseline_argument(parser)


def run(options: argparse.Namespace, out: TextIO) -> int:
    project = loading.open_project(options, importing=True)
    config = project.config
    choices = providers_with_clients()
    usable = [get_provider(name) for name in config.providers if name in choices]
    if len(usable) != 1:
        raise UsageError(f"name one provider with --provider. Choose from: {', '.join(choices)}.")
    (provider,) = usable
    if config.model is None and not options.dry_run:
        raise UsageError("name the model to ask with --model.")
    if options.offline and config.replies is None:
        raise UsageError("--offline needs the replies of an earlier run. Name their file with --replies.")
    inventory = loading.load_tools(project).narrowed(set_name=options.set)
    loading.require_one_set(inventory)
    loading.require_fit(project, inventory, [provider.name], allow_conditional=True)
    plan = plan_for_project(inventory, config, provider)
    if options.against:
        plan.compare_with(options.against)
    replies = Replies(config.replies) if config.replies else None
    client = None if options.dry_run or options.offline else make_client(provider, config.base_url)
    service = Service(client, provider, config.model or "", config.reasoning_effort, replies)
    if options.dry_run:
        _write_dry_run(plan, service, options.eval_format, out)
        return 0

    with service.recording():
        results = _ask(plan.questions, service, jobs=config.jobs)
    report = plan.report(results, service.model)
    if options.eval_format == "json":
        out.write(as_file_text(report.to_dict()))
    else:
        out.writelines(f"{inert_line(line)}\n" for line in str(report).split("\n"))
    if len(results) < len(plan.questions):
        return INTERRUPTED
    if failures := [result for result in results.values() if result.outcome == Outcome.SERVICE_FAILURE]:
        say(f"schemagen: error: {count(len(failures), 'request')} failed: {failures[0].detail}")
        return NOT_DONE
    return FAILED if report.accuracy < (config.min_accuracy or 0) else 0


def _write_dry_run(plan: Plan, service: Service, output_format: str, out: TextIO) -> None:
    new = [question for question in plan.questions if service.kept_reply(question.request) is None]
    total = sum(question.estimated_tokens() for question in new)
    rows: list[dict[str, Any]] = [
        {key: getattr(question.case, key) for key in ("id", "request", "tool", "arguments")}
        | {"estimated_tokens": question.estimated_tokens()}
        for repeats in plan.by_case
        for question in repeats
    ]
    if output_format == "json":
        out.write(as_file_text({"requests": len(new), "estimated_tokens": total, "cases": rows}))
        return
    for row in rows:
        print(inert_line(f'"{row["request"]}" -> {describe_tools(row["tool"], no_call="(no tool)")}'), file=out)
    print(f"{count(len(new), 'request')}, an estimated {total:,} input tokens. Nothing was sent.", file=out)


def _ask(questions: Sequence[Question], service: Service, *, jobs: int) -> dict[Question, CaseResult]:
    """Ask several questions at a time, and give the results. After Ctrl-C, those that had arrived."""
    pool = ThreadPool(max_threads=jobs)
    console = Console(file=sys.stderr, quiet=not sys.stderr.isatty())
    asked = {}
    try:
        for question in questions:
            asked[question] = pool.submit(question.ask, service)
        for finished in track(as_completed(asked.values()), "Asking", len(asked), console=console, transient=True):
            finished.result().unwrap()  # A fault of ours ends the run before more requests are paid for.
    except KeyboardInterrupt:
        pass
    finally:
        for future in asked.values():
            future.cancel()

    arrived = {question: future for question, future in asked.items() if future.done() and not future.cancelled()}
    results = {question: future.result().unwrap() for question, future in arrived.items()}
    if len(results) < len(questions):
        say(f"Interrupted after {len(results)} of {count(len(questions), 'request')}.")
    return results
