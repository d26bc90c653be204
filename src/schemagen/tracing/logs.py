"""Go through the files and folders of logs, record by record."""

import re
from collections.abc import Sequence
from pathlib import Path

from schemagen._util.paths import shown_path
from schemagen.project.errors import UsageError
from schemagen.tracing.files import Opener, records_in
from schemagen.tracing.tally import Tally
from schemagen.tracing.transcripts import TranscriptFinder

_LOG_NAME = re.compile(r".*\.(json|jsonl|ndjson|log)(\.\d+)?(\.gz)?", re.IGNORECASE)
FORMATS = (
    "schemagen reads JSON and JSON Lines, gzipped or not, with messages of Chat Completions, Responses, Anthropic, "
    "Gemini, LangChain or pydantic-ai; Claude Code's logs; and OpenTelemetry GenAI or OpenInference spans as OTLP JSON."
)


def read_logs(logs: Sequence[Path], tally: Tally, opener: Opener) -> int:
    """Add the logs to a tally, and tell how many records were skipped. Raises `UsageError`."""
    finder = TranscriptFinder()
    counts: dict[Path, tuple[int, int]] = {}
    for log in logs:
        files = sorted(_logs_in(log)) if log.is_dir() else [log]
        for file in files:
            if file.resolve() not in counts:
                counts[file.resolve()] = _read_file(file, finder, tally, opener)
        if not any(counts[file.resolve()][0] for file in files):
            raise UsageError(f"{shown_path(log)}: no conversation was found in it. {FORMATS}")
    tally.finish()
    return sum(skipped for _, skipped in counts.values())


def _logs_in(folder: Path) -> list[Path]:
    return [path for path in folder.rglob("*") if _LOG_NAME.fullmatch(path.name) and path.is_file()]


def _read_file(path: Path, finder: TranscriptFinder, tally: Tally, opener: Opener) -> tuple[int, int]:
    """How many of a file's records were read, and how many skipped."""
    file = shown_path(path)
    read = skipped = 0
    tally.conversations.start_file()
    for line, record in records_in(path, opener):
        transcripts = finder.find(record)
        for number, transcript in enumerate(transcripts, start=1):
            tally.add(transcript, f"{file}:{line}" if len(transcripts) == 1 else f"{file}:{line}#{number}")
        read += bool(transcripts)
        skipped += not transcripts
    return read, skipped
