"""The rows for `check` and the language server, on the published packages of `corpus.txt`."""

import itertools
import json
import subprocess
import sys
import time
import zipfile
from collections import Counter
from pathlib import Path

from measuring import SCHEMAGEN, Row, environment_for, medians, run

CORPUS = Path(__file__).with_name("corpus.txt")
DOWNLOADS = Path(__file__).parent.parent / "build" / "corpus"
LEAST_LINES = 300_000
LEAST_TOOLS = 900
PARSE_ALL = "import ast, pathlib\nfor name in open('covered.txt'): ast.parse(pathlib.Path(name.strip()).read_bytes())"
FINDINGS_STATUSES = (0, 1)
MOST_MEGABYTES = 400


def unpack_corpus(folder: Path) -> None:
    """Unpack the wheels side by side, as one project. They are downloaded once, and nothing in them is run."""
    download = ["download", "--quiet", "--no-deps", "--only-binary=:all:", "--ignore-requires-python"]
    subprocess.run([sys.executable, "-m", "pip", *download, "--dest", DOWNLOADS, "-r", CORPUS], check=True)
    for wheel in sorted(DOWNLOADS.glob("*.whl")):
        with zipfile.ZipFile(wheel) as archive:
            archive.extractall(folder, [name for name in archive.namelist() if name.endswith(".py")])
    (folder / "pyproject.toml").write_text("[tool.schemagen]\n")


def covered_files(folder: Path) -> list[Path]:
    from schemagen.project.files import Patterns, files_of

    return files_of(folder, Patterns(folder, []))


def typical_tool_file(folder: Path, tools: list[dict]) -> Path:
    """The file of the median tool, when tools are sorted by how many share their file."""
    counts = Counter(tool["file"] for tool in tools)
    files = sorted((tool["file"] for tool in tools), key=lambda file: (counts[file], file))
    return folder / files[len(files) // 2]


class Editor:
    """Just enough of a client to time the language server from an edit to its diagnostics."""

    def __init__(self, folder: Path, file: Path) -> None:
        command = [sys.executable, *SCHEMAGEN, "lsp"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.process = subprocess.Popen(command, cwd=folder, env=environment_for(folder), **pipes)
        self.uri, self.text, self.version = file.as_uri(), file.read_text("utf-8"), 1
        self.send("initialize", {"processId": None, "rootUri": folder.as_uri(), "capabilities": {}}, id=1)
        self.receive()
        self.send("initialized", {})
        document = {"uri": self.uri, "languageId": "python", "version": 1, "text": self.text}
        self.send("textDocument/didOpen", {"textDocument": document})
        self.first_line = self.first_diagnostic_line()

    def seconds_for_an_edit(self) -> float:
        """Put one more line at the top, and wait until the diagnostics have moved with it."""
        self.version += 1
        self.text = "# An edit.\n" + self.text
        started = time.perf_counter()
        document = {"uri": self.uri, "version": self.version}
        self.send("textDocument/didChange", {"textDocument": document, "contentChanges": [{"text": self.text}]})
        while self.first_diagnostic_line() != self.first_line + self.version - 1:
            pass
        return time.perf_counter() - started

    def first_diagnostic_line(self) -> int:
        while True:
            message = self.receive()
            if message.get("method") == "textDocument/publishDiagnostics" and message["params"]["uri"] == self.uri:
                return min(item["range"]["start"]["line"] for item in message["params"]["diagnostics"])

    def send(self, method: str, params: dict, **more: int) -> None:
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def receive(self) -> dict:
        headers = dict(line.decode().lower().split(":", 1) for line in iter(self.process.stdout.readline, b"\r\n"))
        return json.loads(self.process.stdout.read(int(headers["content-length"])))

    def close(self) -> None:
        self.process.terminate()
        self.process.wait()


def real_code(folder: Path, rounds: int) -> list[Row]:
    unpack_corpus(folder)
    files = covered_files(folder)
    (folder / "covered.txt").write_text("".join(f"{file}\n" for file in files))
    lines = sum(file.read_bytes().count(b"\n") for file in files)
    tools = json.loads(run(folder, *SCHEMAGEN, "list", "--no-cache", "--output-format=json").out)
    if lines < LEAST_LINES or len(tools) < LEAST_TOOLS:
        sys.exit(f"The corpus is too small: {lines:,} lines and {len(tools):,} tools.")
    edited = typical_tool_file(folder, tools)
    edits = itertools.count()

    def check(*flags: str):
        return run(folder, *SCHEMAGEN, "check", *flags, statuses=FINDINGS_STATUSES)

    def check_after_an_edit() -> float:
        edited.write_bytes(b"# Edit %d.\n" % next(edits) + edited.read_bytes())
        return check().seconds

    editor = Editor(folder, edited)
    measures = {
        "parse": lambda: run(folder, "-c", PARSE_ALL).seconds,
        "no cache": lambda: check("--no-cache").seconds,
        "one changed": check_after_an_edit,
        "none changed": lambda: check().seconds,
        "editor": editor.seconds_for_an_edit,
    }
    try:
        times = medians(measures, rounds)
    finally:
        editor.close()
    uncached = check("--no-cache")
    if check().out != uncached.out:
        sys.exit("The cached findings differ from those without the cache.")

    def row(job: str, name: str, target: float) -> Row:
        ratio = times[name] / times["parse"]
        beside = f"`ast.parse` {times['parse']:.2f} s"
        return Row(job, f"{times[name]:.2f} s", beside, f"{ratio:.2f}× the time", f"{target}×", ratio <= target)

    cold = row(f"`check` on {lines:,} lines with {len(tools):,} tools, no cache", "no cache", 1.5)
    cold = cold._replace(
        result=f"{cold.result}, {uncached.megabytes:.0f} MB",
        target=f"{cold.target}, {MOST_MEGABYTES} MB",
        is_met=cold.is_met and uncached.megabytes < MOST_MEGABYTES,
    )
    return [
        cold,
        row("`check`, nothing changed", "none changed", 0.15),
        row("`check`, one file with tools changed", "one changed", 0.35),
        row("An edit to its diagnostics, in the language server", "editor", 0.05),
    ]
