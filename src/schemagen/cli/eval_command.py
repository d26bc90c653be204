"""`schemagen eval`"""

import argparse
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TextIO

from schemagen.cli import INTERRUPTED, loading
from schemagen.cli.reporting import say
from schemagen.evaluation.cases import CaseError, cases_from_examples, cases_from_lines
from schemagen.evaluation.report import CaseResult, Report
from schemagen.evaluation.services import PROVIDERS, ServiceError, make_client
from schemagen.evaluation.trial import EvalRun
from schemagen.paths import shown_path
from schemagen.project.config import Config
from schemagen.project.errors import UsageError
from schemagen.project.exports import as_file_text
from schemagen.project.storage import read_text
from schemagen.readers.reading import Reading
from schemagen.text import count, printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    loading.add_reading_arguments(parser, imports_by_default=True)
    loading.add_provider_argument(parser, f"one of {', '.join(PROVIDERS)}")
    parser.add_argument("--model", help="the model to ask")
    parser.add_argument("--base-url", metavar="URL", help="a compatible server, such as Ollama, vLLM or llama.cpp")
    parser.add_argument("--cases", metavar="FILE", help="more cases, as JSON Lines")
    parser.add_argument("--jobs", type=int, metavar="N", help="requests at a time (default: 4)")
    parser.add_argument("--repeat", type=int, metavar="N", help="ask each case this often (default: 1)")
    parser.add_argument("--min-accuracy", type=float, metavar="X", help="exit 1 below this share, from 0 to 1")
    parser.add_argument("--dry-run", action="store_true", help="show the requests and their cost, and send nothing")
    parser.add_argument("--output-format", dest="eval_format", choices=("text", "json"), default="text")
    loading.add_baseline_argument(parser)


def run(options: argparse.Namespace, out: TextIO) -> int:
    project = loading.open_project(options, importing=True, cache=False)
    config = project.config
    usable = [name for name in config.providers if name in PROVIDERS]
    if len(usable) != 1:
        raise UsageError(f"name one provider with --provider. Choose from: {', '.join(PROVIDERS)}.")
    if config.model is None and not options.dry_run:
        raise UsageError("name the model to ask with --model.")
    provider, model = usable[0], config.model or ""
    found = loading.load_tools(project).narrowed(set_name=options.set)
    groups = found.sets
    loading.require_one_set(found)
    loading.require_fit(project, found, usable)
    try:
        trial = _trial([tool.reading for tool in groups[0].targets if tool.reading], provider, config)
        if options.dry_run:
            return _dry_run(trial, options.eval_format, out)
        client = make_client(provider, config.base_url)
    except (CaseError, ServiceError) as error:
        raise UsageError(*error.args) from None

    results: list[CaseResult] = []
    try:
        for result in _with_progress(trial.run(client, model, jobs=config.jobs), len(trial.cases)):
            results.append(replace(result, file=result.file and shown_path(result.file)))
    except KeyboardInterrupt:
        say(f"Interrupted after {len(results)} of {count(len(trial.cases), 'request')}.")
    report = Report(provider, model, results)
    out.write(as_file_text(report.to_dict()) if options.eval_format == "json" else f"{report}\n")
    if len(results) < len(trial.cases):
        return INTERRUPTED
    if failures := report.service_failures:
        say(f"schemagen: error: {count(len(failures), 'request')} failed: {failures[0].detail}")
        return 2
    return int(report.accuracy < (config.min_accuracy or 0))


def _trial(specs: Sequence[Reading], provider: str, config: Config) -> EvalRun:
    given = cases_from_lines(read_text(config.cases), shown_path(config.cases), specs) if config.cases else []
    return EvalRun(
        specs, provider, [case for case in (*cases_from_examples(specs), *given) for _ in range(config.repeat)]
    )


def _dry_run(trial: EvalRun, output_format: str, out: TextIO) -> int:
    rows = [case._asdict() | {"estimated_tokens": trial.estimated_tokens(case)} for case in trial.cases]
    total = sum(row["estimated_tokens"] for row in rows)
    if output_format == "json":
        out.write(as_file_text({"requests": len(rows), "estimated_tokens": total, "cases": rows}))
    else:
        out.writelines(printable(f'"{row["request"]}" -> {row["tool"] or "(no tool)"}') + "\n" for row in rows)
        print(f"{count(len(rows), 'request')}, an estimated {total:,} input tokens. Nothing was sent.", file=out)
    return 0


def _with_progress(results: Iterator[CaseResult], total: int) -> Iterator[CaseResult]:
    if not sys.stderr.isatty():
        return results
    from rich.console import Console
    from rich.progress import track

    return iter(track(results, "Asking", total, console=Console(file=sys.stderr), transient=True))
