"""`--server`: the tools that a running MCP server lists."""

import contextlib
import fcntl
import json
import queue
import shlex
import signal
import socket
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import quote

import pytest
from support import fake_server

NAMES = ["get_order", "get_bill", "get_parcel"]
LABEL = f"{Path(sys.executable).name} fake_server.py"


def server(behaviour):
    return "--server=" + shlex.join([sys.executable, fake_server.__file__, behaviour])


def wait_until(condition):
    deadline = time.monotonic() + 20
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.01)
    return condition()


def all_have_ended():
    def is_unlocked():
        with Path("running").open() as file, contextlib.suppress(BlockingIOError):
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return True

    return wait_until(is_unlocked)


@pytest.mark.parametrize("behaviour", ["pages", "stateless", "empty-cursor", "empty-cursor-at-the-end"])
def test_every_page_is_read(project, behaviour):
    assert project.names(server(behaviour)) == NAMES


def test_the_commands_take_a_server(project):
    checked = project.run("check", server("pages"), "--select=missing-summary")
    assert checked == (0, "Success: no issues found in the server's 3 tools\n", "")
    assert (
        project.run("show", "get_bill", server("pages"), "--output-format=json").json()[0]["definition"]
        == (fake_server.TOOLS[1])
    )
    exported = project.run("export", server("pages"), "--provider=anthropic", "--require=none").json()
    assert [tool["name"] for tool in exported] == NAMES


def test_a_server_without_tools_is_not_counted_as_a_file(project):
    project.write("tools.json", "[]")
    problem = "no tool was found in 1 source file and the server"
    message = f"schemagen: error: {problem}. Give a list of tool definitions, or an object with `tools`.\n"
    assert project.run("check", "tools.json", server("no-tools")) == (2, "", message)


def test_a_server_that_is_run_from_a_python_file_is_not_taken_for_source(project):
    outcome = project.run("check", server("pages"), "--select=missing-annotation,missing-use-for")
    note = "note: these rules need Python source, and were left out for tools given as JSON: missing-annotation.\n"
    assert outcome.err == note
    assert outcome.out.splitlines()[-2:] == [
        f'{LABEL}:1:1: error: "get_parcel" does not say when to use it  [missing-use-for]',
        "Found 3 errors in 1 file (checked the server's 3 tools)",
    ]


def test_a_baseline_holds_a_servers_findings(project):
    assert project.run("check", server("pages")).status == 1
    project.run("check", server("pages"), "--write-baseline")
    written = project.read("schemagen-baseline.json")
    project.write("tools.json", json.dumps(fake_server.TOOLS))
    project.run("check", "tools.json", "--write-baseline")
    assert project.run("check", server("pages")).status == 0
    assert LABEL in written


@pytest.mark.parametrize(
    ("behaviour", "lines"),
    [
        ("refuses", ["answered initialize with error -32601: Not here"]),
        ("no-tools", ["lists no tools. Check --server, and the server's settings."]),
        ("no-list", ['answered tools/list without a list under "tools".']),
        ("breaks", ["answered tools/list with error -32603: No database"]),
        ("stateless-breaks", ["answered tools/list with error -32603: No database"]),
        ("loops", ["gave the same nextCursor twice, so its list of tools would never end."]),
        (
            "fails",
            [
                "exited with status 1 before it listed its tools. "
                "Check that the command starts an MCP server on stdio.",
                "the server logged: KEY is not set",
            ],
        ),
        (
            "prints",
            [
                "sent something that is not an MCP message: Listening...",
                "A server may send only JSON-RPC. On stdio, its logs and banners belong on standard error.",
            ],
        ),
    ],
)
def test_a_bad_server(project, behaviour, lines):
    message = f'the server "{LABEL}" ' + "\nschemagen: error: ".join(lines)
    assert project.run("check", server(behaviour)) == (2, "", f"schemagen: error: {message}\n")


@pytest.mark.parametrize("behaviour", ["endless", "endless-log"])
def test_an_endless_line_is_stopped_at_the_limit(project, behaviour):
    outcome = project.run("check", server(behaviour))
    assert outcome.status == 2
    assert outcome.err.count(f'"{LABEL}" sent more than the limit of 50,000,000 bytes.') == 1


def test_a_faulty_entry_costs_no_other_tool(project):
    found = project.run("check", server("faulty"), "--select=invalid-schema", "--output-format=json").json()
    assert sorted(item["message"] for item in found) == [
        '"5" has an invalid schema: a tool has no "name"',
        '"entry_4" has an invalid schema: it has no "inputSchema"',
        '"null_enum" has an invalid schema: at properties.a.enum, "enum" must be a list, not null',
        '"only_a_name" has an invalid schema: it has no "inputSchema"',
    ]
    assert project.names(server("faulty"))[-3:] == NAMES
    exported = project.run("export", server("faulty"), "--provider=mcp", "--require=none")
    assert (exported.status, exported.out) == (1, "")


def test_the_extra_is_named_when_it_is_missing(project, monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp", None)
    outcome = project.run("list", server("pages"))
    assert outcome.status == 2
    assert '"schemagen-tools[mcp]"' in outcome.err


def test_a_missing_program_is_named_without_its_options(project):
    outcome = project.run("check", "--server=./no-such-program --key hunter2")
    assert outcome.err.startswith('schemagen: error: the server "no-such-program" could not be started: No such file')
    assert "hunter2" not in outcome.err


def test_no_process_is_left_after_a_listing(project):
    assert project.names(server("has-children")) == NAMES
    assert all_have_ended()


def test_a_server_that_hangs_is_ended(project):
    outcome = project.run("check", server("hangs"), "--server-timeout=1")
    assert outcome.status == 2
    assert "did not list its tools within 1 second." in outcome.err
    assert all_have_ended()


def test_sigterm_ends_the_server_too(project):
    with subprocess.Popen([sys.executable, "-B", "-m", "schemagen", "check", server("hangs")]) as command:
        assert wait_until(Path("running").exists)
        command.terminate()
    assert command.returncode == -signal.SIGTERM
    assert all_have_ended()


class Handler(BaseHTTPRequestHandler):
    """Serves JSON at /json, events at /events and the older transport at /sse, and notes each request's key."""

    def do_GET(self):
        self.server.keys.append(self.headers["X-Key"])
        if self.path == "/sse-away":
            return self.reply(302, Location=self.server.elsewhere)
        if self.path != "/sse":
            return self.reply(405)
        self.server.events = events = queue.Queue()
        self.reply(200, "event: endpoint\ndata: /messages\n\n", **{"Content-Type": "text/event-stream"})
        with contextlib.suppress(queue.Empty, OSError):
            while True:
                self.wfile.write(f"event: message\ndata: {events.get(timeout=10)}\n\n".encode())

    def do_POST(self):
        self.server.keys.append(self.headers["X-Key"])
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        fixed = {
            "/moved": (307, "", {"Location": "/json"}),
            "/found": (302, "", {"Location": "/json"}),
            "/away": (307, "", {"Location": self.server.elsewhere}),
            "/page": (200, "<html>", {"Content-Type": "text/html"}),
            "/private": (401, "", {}),
            "/echo": (500, f"{'.' * 270} bad key {self.headers['X-Key']}", {}),
            "/escaped": (500, quote(self.headers["X-Key"]).replace("2", r"\u0032"), {}),
            "/cut": (500, f"bad key {self.headers['X-Key'][:-1]}...", {}),
            "/sse": (405, "", {}),
            "/sse-away": (405, "", {}),
        }
        if self.path == "/endless":
            self.reply(200, "", **{"Content-Type": "application/json"})
            with contextlib.suppress(OSError):
                while True:
                    self.wfile.write(b" " * 1_000_000)
            return None
        if self.path in fixed:
            status, body, headers = fixed[self.path]
            return self.reply(status, body, **headers)
        if "id" not in request:
            return self.reply(202)
        behaviour = self.path[1:] if self.path.startswith(("/stateless", "/large")) else "pages"
        answer = fake_server.answer(request, behaviour)
        body = json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer})
        if self.path == "/messages":
            self.server.events.put(body)
            return self.reply(202)
        if behaviour.startswith("stateless"):
            is_whole = "result" in answer and self.headers["Mcp-Method"] == request["method"]
            return self.reply(200 if is_whole else 400, body, **{"Content-Type": "application/json"})
        agreed = (self.headers["Mcp-Session-Id"], self.headers["MCP-Protocol-Version"])
        if request["method"] != "initialize" and agreed != ("7", "2024-11-05"):
            return self.reply(400)
        if self.path == "/json":
            return self.reply(200, body, **{"Content-Type": "application/json", "Mcp-Session-Id": "7"})
        events = f": hello\r\n\r\nid: 1\r\ndata:\r\n\r\nevent: message\r\ndata: {body}\r\n\r\n"
        return self.reply(200, events, **{"Content-Type": "text/event-stream", "Mcp-Session-Id": "7"})

    def reply(self, status, body="", **headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *arguments):
        pass


@contextlib.contextmanager
def listening(elsewhere=None):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as listener:
        listener.keys, listener.elsewhere = [], elsewhere
        listener.url = f"http://127.0.0.1:{listener.server_port}"
        threading.Thread(target=listener.serve_forever, args=[0.01], daemon=True).start()
        yield listener
        listener.shutdown()


@pytest.fixture
def other_site():
    with listening() as listener:
        yield listener


@pytest.fixture
def site(other_site):
    with listening(elsewhere=f"{other_site.url}/json") as listener:
        yield listener


KEY = "--header=X-Key: Bearer hunter2"


@pytest.mark.parametrize("path", ["/json", "/events", "/moved", "/found", "/sse", "/stateless", "/large"])
def test_http(project, site, path):
    assert project.names(f"--server={site.url}{path}", KEY) == NAMES
    assert set(site.keys) == {"Bearer hunter2"}


@pytest.mark.parametrize(
    ("path", "problem"),
    [
        ("/page", "answered with text/html, not with an MCP message. "),
        ("/private", "answered with HTTP status 401. "),
        ("/endless", "sent more than the limit of 50,000,000 bytes."),
        ("/echo", "answered with HTTP status 500. "),
        ("/escaped", "answered with HTTP status 500. "),
        ("/cut", "answered with HTTP status 500. "),
        ("/stateless-breaks", "answered tools/list with error -32603: No database"),
        ("/away", "redirects to http://127.0.0.1:"),
        ("/sse-away", "redirects to http://127.0.0.1:"),
    ],
)
def test_a_url_that_gives_no_tools(project, site, other_site, path, problem):
    outcome = project.run("list", f"--server={site.url}{path}", KEY)
    assert outcome.status == 2
    assert outcome.err.startswith(f'schemagen: error: the server "{site.url}" {problem}')
    assert "hunt" not in outcome.err
    assert other_site.keys == []


@pytest.mark.parametrize("command", ["check", "list", "show", "export", "eval"])
@pytest.mark.parametrize(
    ("flags", "problem"),
    [
        (["--header=hunter2"], '--header takes "Name: value"'),
        (["--header=X-Key: hunter2\nHost: b"], '--header takes "Name: value"'),
        (["--header", "Authorization:", "hunter2"], '--header takes "Name: value"'),
        ([KEY], "--header needs --server with a URL"),
        ([KEY, "--server=program"], "--header needs --server with a URL"),
        (["--server=program 'hunter2"], "--server takes a URL"),
        (["--server=127.0.0.1:1/hunter2"], "--server takes a URL"),
        (["--server=http://me:hunter2@127.0.0.1"], "--server takes no user name"),
    ],
)
def test_bad_flags_are_refused_and_not_repeated(project, command, flags, problem):
    needed = {"show": ["get_order"], "export": ["--provider=mcp"], "eval": ["--provider=openai", "--model=m"]}
    outcome = project.run(command, *flags, *needed.get(command, ()))
    assert outcome.status == 2
    assert outcome.err.startswith(f"schemagen: error: {problem}")
    assert "hunter2" not in outcome.err


def test_a_port_that_refuses_or_never_answers(project):
    with contextlib.closing(socket.socket()) as silent:
        silent.bind(("127.0.0.1", 0))
        arguments = ("list", f"--server=http://127.0.0.1:{silent.getsockname()[1]}/mcp")
        assert "could not be reached" in project.run(*arguments).err
        silent.listen()
        assert "did not list its tools within 0.5 seconds" in project.run(*arguments, "--server-timeout=0.5").err
