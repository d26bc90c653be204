"""`--server`: the tools that a running MCP server lists."""

import contextlib
import json
import shlex
import signal
import socket
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import psutil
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


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def all_have_ended(project):
    pids = json.loads(project.read("pids.json"))
    return wait_until(lambda: all(map(is_gone, pids)))


@pytest.mark.parametrize("behaviour", ["pages", "stateless"])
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
        ("no-list", ['answered tools/list without a list of objects under "tools".']),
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


def test_a_missing_program_is_named_without_its_options(project):
    outcome = project.run("check", "--server=./no-such-program --key hunter2")
    assert outcome.err.startswith('schemagen: error: the server "no-such-program" could not be started: No such file')
    assert "hunter2" not in outcome.err


def test_no_process_is_left_after_a_listing(project):
    assert project.names(server("has-children")) == NAMES
    assert all_have_ended(project)


def test_a_server_that_hangs_is_ended(project):
    outcome = project.run("check", server("hangs"), "--server-timeout=1")
    assert outcome.status == 2
    assert "did not list its tools within 1 second." in outcome.err
    assert all_have_ended(project)


def test_sigterm_ends_the_server_too(project):
    with subprocess.Popen([sys.executable, "-B", "-m", "schemagen", "check", server("hangs")]) as command:
        assert wait_until(Path("pids.json").exists)
        command.terminate()
    assert command.returncode == -signal.SIGTERM
    assert all_have_ended(project)


class Handler(BaseHTTPRequestHandler):
    """Serves JSON at /json and events at /events, and wants its session's header after the handshake."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path == "/moved":
            return self.reply(307, Location="/json")
        if self.path == "/page":
            return self.reply(200, "<html>", **{"Content-Type": "text/html"})
        if self.path == "/private":
            return self.reply(401)
        if request["method"] != "initialize" and self.headers["Mcp-Session-Id"] != "7":
            return self.reply(400)
        if "id" not in request:
            return self.reply(202)
        body = json.dumps({"jsonrpc": "2.0", "id": request["id"], **fake_server.answer(request, "pages")})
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


@pytest.fixture(scope="module")
def url():
    with HTTPServer(("127.0.0.1", 0), Handler) as listener:
        threading.Thread(target=listener.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{listener.server_port}"
        listener.shutdown()


@pytest.mark.parametrize("path", ["/json", "/events", "/moved"])
def test_http(project, url, path):
    assert project.names(f"--server={url}{path}") == NAMES


@pytest.mark.parametrize(
    ("path", "problem"),
    [("/page", "answered with text/html, not with an MCP message"), ("/private", "answered with HTTP status 401")],
)
def test_a_url_that_gives_no_tools(project, url, path, problem):
    outcome = project.run("list", f"--server={url}{path}")
    assert outcome.status == 2
    assert outcome.err.startswith(f'schemagen: error: the server "{url}" {problem}. ')


def test_a_port_that_refuses_or_never_answers(project):
    with contextlib.closing(socket.socket()) as silent:
        silent.bind(("127.0.0.1", 0))
        arguments = ("list", f"--server=http://127.0.0.1:{silent.getsockname()[1]}/mcp", "--server-timeout=0.5")
        assert "could not be reached" in project.run(*arguments).err
        silent.listen()
        assert "did not list its tools within 0.5 seconds" in project.run(*arguments).err
