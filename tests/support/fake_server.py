"""A stdio MCP server without an SDK. Its first argument picks how it behaves."""

import fcntl
import json
import os
import subprocess
import sys
import time
from pathlib import Path

TOOLS = [
    {"name": f"get_{thing}", "description": f"Fetch one {thing}.", "inputSchema": {"properties": {"any": True}}}
    for thing in ("order", "bill", "parcel")
]
FAULTY = [
    {"name": "only_a_name"},
    {"name": 5, "inputSchema": "broken"},
    {"name": "null_enum", "inputSchema": {"type": "object", "properties": {"a": {"type": "string", "enum": None}}}},
    7,
]


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def start_child():
    """The lock on the file "running" is free once both processes have ended."""
    lock = os.open("starting", os.O_CREAT | os.O_RDWR)
    fcntl.flock(lock, fcntl.LOCK_EX)
    subprocess.Popen(["sleep", "60"], pass_fds=[lock])
    Path("starting").rename("running")


def answer(request, behaviour):
    params = request["params"]
    if behaviour == "refuses" or (behaviour.startswith("stateless") and "_meta" not in params):
        return {"error": {"code": -32601, "message": "Not here"}}
    if request["method"] == "initialize":
        return {"result": {"protocolVersion": "2024-11-05", "capabilities": {"tools": {}}}}
    if behaviour.endswith("breaks"):
        return {"error": {"code": -32603, "message": "No database"}}
    if behaviour == "faulty":
        return {"result": {"tools": [*FAULTY, *TOOLS]}}
    if behaviour == "empty-cursor":
        return {"result": {"tools": TOOLS[1:]} if "cursor" in params else {"tools": TOOLS[:1], "nextCursor": ""}}
    if behaviour == "empty-cursor-at-the-end":
        return {"result": {"tools": TOOLS, "nextCursor": ""}}
    if behaviour == "large":
        return {"result": {"tools": TOOLS, "_meta": {"padding": "x" * 2_000_000}}}
    if behaviour == "no-tools":
        return {"result": {"tools": []}}
    if behaviour == "no-list":
        return {"result": {"tools": "none"}}
    if behaviour == "loops":
        return {"result": {"tools": [], "nextCursor": "again"}}
    index = int(params.get("cursor", 0))
    more = {"nextCursor": str(index + 1)} if index + 1 < len(TOOLS) else {}
    return {"result": {"tools": [TOOLS[index]], **more}}


def main(behaviour):
    if behaviour in ("has-children", "hangs"):
        start_child()
    if behaviour == "hangs":
        time.sleep(60)
    if behaviour == "fails":
        subprocess.Popen(["sleep", "60"])
        sys.exit("KEY is not set")
    while behaviour.startswith("endless"):
        print("x" * 1_000_000, end="", file=sys.stderr if behaviour == "endless-log" else sys.stdout)
    if behaviour == "prints":
        print("Listening...", flush=True)
    for line in sys.stdin:
        request = json.loads(line)
        if "id" in request and "method" in request:
            send(method="notifications/message", params={"level": "info", "data": "busy"})
            send(id="theirs", method="ping")
            send(id=request["id"], **answer(request, behaviour))


if __name__ == "__main__":
    main(sys.argv[1])
