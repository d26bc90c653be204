"""Go through files and folders of logs, record by record. A file is JSON or JSON Lines, and perhaps gzipped."""

import gzip
import io
import itertools
import json
import re
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic_core import from_json

from schemagen._util.limits import MAX_RECORD_BYTES
from schemagen._util.text import shown_path
from schemagen.model import UsageError
from schemagen.project.storage import json_or_none
from schemagen.tracing.tally import Tally
from schemagen.tracing.transcripts import transcripts_in

_LOG_NAME = re.compile(r".*\.(json|jsonl|ndjson|log)(\.\d+)?(\.gz)?", re.IGNORECASE)
FORMATS = (
    "schemagen reads JSON and JSON Lines, gzipped or not, with messages of Chat Completions, Responses, Anthropic, "
    "Gemini, LangChain or pydantic-ai; Claude Code's logs; LangSmith's root and model runs; "
    "and OpenTelemetry GenAI or OpenInference spans as OTLP JSON."
)
_GZIP_MAGIC = b"\x1f\x8b"
_SPACE = re.compile(r"\s*")
_JSON_START = re.compile(r"[\s\[]*(?:{|$)")
_BUFFER_BYTES = 2**20


def read_logs(logs: Sequence[Path], tally: Tally) -> int:
    """Add the logs to a tally, and tell how many records were skipped. Raises `UsageError`."""
    has_conversation: dict[Path, bool] = {}
    skipped = 0
    for log in logs:
        inside = (path for path in log.rglob("*") if _LOG_NAME.fullmatch(path.name) and path.is_file())
        paths = {path.resolve(): path for path in (sorted(inside) if log.is_dir() else [log])}
        for real_path in [real_path for real_path in paths if real_path not in has_conversation]:
            file, has_conversation[real_path] = shown_path(paths[real_path]), False
            tally.conversations.latest = None
            for line, record in _records_in(paths[real_path], file):
                transcripts = transcripts_in(record)
                for number, transcript in enumerate(transcripts, start=1):
                    tally.add(transcript, f"{file}:{line}" if len(transcripts) == 1 else f"{file}:{line}#{number}")
                has_conversation[real_path] |= bool(transcripts)
                skipped += not transcripts
        if not any(map(has_conversation.get, paths)):
            raise UsageError(f"{shown_path(log)}: no conversation was found in it. {FORMATS}")
    tally.finish()
    return skipped


def _records_in(path: Path, file: str) -> Iterator[tuple[int, Any]]:
    """Each record with its line. One that is no JSON, or was cut off, is None."""
    try:
        with io.BufferedReader(io.FileIO(path), _BUFFER_BYTES) as stream:
            is_gzipped = stream.peek().startswith(_GZIP_MAGIC)
            yield from _records(gzip.GzipFile(fileobj=stream) if is_gzipped else stream, file)
    except EOFError:
        yield 0, None
    except (OSError, zlib.error) as error:
        raise UsageError(f"{file}: cannot read it: {getattr(error, 'strerror', None) or error}.") from None


def _records(content: io.BufferedIOBase, file: str) -> Iterator[tuple[int, Any]]:
    lines = _lines(content, file)
    opening = list(itertools.islice(lines, 3))
    if opening and b"\0" in opening[0][1][:100]:
        raise UsageError(f"{file}: it is not UTF-8 text. Save it as UTF-8.")
    parsed = [(number, _parsed(line)) for number, line in opening]
    # A value over many lines has commas between its parts. Where whole records follow, the first is only cut off.
    are_whole = [isinstance(record, dict | list) for _, record in parsed]
    if not all(are_whole[1:]) and parsed[0][1] is None and _JSON_START.match(_decoded(opening[0][1])):
        document = b"".join(line for _, line in opening)
        document += content.read(max(MAX_RECORD_BYTES - len(document), 0) + 1)
        yield from _documents(_decoded(_within_limit(document, file, opening[0][0])))
        return
    yield from parsed
    del opening, parsed
    yield from ((number, _parsed(line)) for number, line in lines)


def _lines(content: io.BufferedIOBase, file: str) -> Iterator[tuple[int, bytes]]:
    for number, line in enumerate(iter(lambda: content.readline(MAX_RECORD_BYTES + 1), b""), start=1):
        if not _within_limit(line, file, number).isspace():
            yield number, line


def _within_limit(record: bytes, file: str, line: int) -> bytes:
    if len(record) > MAX_RECORD_BYTES:
        problem = f"this record is larger than the limit of {MAX_RECORD_BYTES:,} bytes"
        raise UsageError(f"{file}:{line}: {problem}. Write the log as JSON Lines, with a conversation on each.")
    return record


def _decoded(record: bytes) -> str:
    return record.decode("utf-8-sig", errors="replace")


def _parsed(line: bytes) -> Any:
    """pydantic's parser is the quicker, but refuses half a surrogate pair, which a text cut in JavaScript ends in."""
    with suppress(ValueError):
        return from_json(line, cache_strings="keys")
    return json_or_none(_decoded(line))


def _documents(text: str) -> Iterator[tuple[int, Any]]:
    """Indented values, one after another."""
    decoder = json.JSONDecoder()
    line, start, end = 1, 0, 0
    while (gap := _SPACE.match(text, end)) and gap.end() < len(text):
        line, start = line + text.count("\n", start, gap.end()), gap.end()
        try:
            record, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError):
            record, end = None, len(text)
        yield line, record
