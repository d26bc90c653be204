"""A stand-in on loopback for OpenAI's and Anthropic's services."""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from support.replies import anthropic_reply, chat_reply, responses_reply

KEY = "sk-secret-key"
REPLIES = {"completions": chat_reply, "responses": responses_reply, "messages": anthropic_reply}


class Scripted(BaseHTTPRequestHandler):
    """Answers each request text with its scripted calls, HTTP status or raw body, or what a function gives."""

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.requests.append(body)
        messages = body.get("messages") or body["input"]
        answer = self.server.script[next(message["content"] for message in messages if message["role"] == "user")]
        status, content = 200, answer(body) if callable(answer) else answer
        if isinstance(content, int):
            status, content = content, json.dumps({"error": {"message": f"Refused {KEY}"}})
        elif isinstance(content, list):
            content = json.dumps(REPLIES[self.path.rpartition("/")[2]]([("c1", *call) for call in content]))
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.send_header("retry-after-ms", "1")
        with contextlib.suppress(ConnectionError):  # An interrupted client has gone.
            self.end_headers()
            self.wfile.write(content.encode())

    def log_message(self, *_arguments): ...


@contextlib.contextmanager
def scripted_server(monkeypatch, script):
    """A running server with `.url`, `.script` and the `.requests` that it got. The SDKs' keys are set for it."""
    for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY"):
        monkeypatch.setenv(name, KEY)
    with ThreadingHTTPServer(("127.0.0.1", 0), Scripted) as running:
        running.requests = []
        running.script = script
        running.url = f"http://127.0.0.1:{running.server_port}"
        threading.Thread(target=running.serve_forever, args=[0.01], daemon=True).start()
        yield running
        running.shutdown()
