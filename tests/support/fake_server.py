"""A stdio MCP server without an SDK. Its first argument picks how it behaves."""

import json
import os
import subprocess
import sys
import time

TOOLS = [
    {"name": f"get_{thing}", "description": f"Fetch one {thing}.", "inputSchema": {"properties": {"any": True}}}
    for thing in ("order", "bill", "parcel")
]


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def start_children():
    """One child stays in our process group, and one leaves it."""
    children = [subprocess.Popen(["sleep", "60"], start_new_session=leaves) for leaves in (False, True)]
    with open("pids.tmp", "w") as file:  # noqa: PTH123
        json.dump([os.getpid(), *(child.pid for child in children)], file)
    os.rename("pids.tmp", "pids.json")  # noqa: PTH104


def answer(request, behaviour):
    params = request["params"]
    if behaviour == "refuses" or (behaviour == "stateless" and "_meta" not in params):
        return {"error": {"code": -32601, "message": "Not here"}}
    if request["method"] == "initialize":
        return {"result": {"protocolVersion": "2024-11-05", "capabilities": {"tools": {}}}}
    if behaviour == "no-list":
        return {"result": {"tools": "none"}}
    if behaviour == "loops":
        return {"result": {"tools": [], "nextCursor": "again"}}
    index = int(params.get("cursor", 0))
    more = {"nextCursor": str(index + 1)} if index + 1 < len(TOOLS) else {}
    return {"result": {"tools": [TOOLS[index]], **more}}


def main(behaviour):
    if behaviour in ("has-children", "hangs"):
        start_children()
    if behaviour == "hangs":
        time.sleep(60)
    if behaviour == "fails":
        subprocess.Popen(["sleep", "60"])
        sys.exit("KEY is not set")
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
