"""A small MCP server for tests/cli/servers.rs. It misbehaves as the tool `act` or $AT_START says."""

import json
import os
import signal
import subprocess
import sys
import time
from typing import Any


def tool(name: str, required: list[str], **properties: Any) -> dict[str, Any]:
    schema = {"type": "object", "properties": properties, "required": required}
    hints = {"readOnlyHint": True}
    return {"name": name, "description": "A\ntool.", "inputSchema": schema, "annotations": hints}


TEXT = {"type": "string"}
ECHOED = {"page-size": {"type": "integer"}, "from": TEXT, "data": {}}
ECHOED |= json.loads(os.environ.get("ADDED", "{}"))
PAGES = [
    [tool("echo-back", [os.environ.get("REQUIRED", "from")], **ECHOED), tool("git_log", [])],
    [tool("act", ["how"], how=TEXT), tool("post", []), tool("hidden", [])],
]


def send(**message: Any) -> None:
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def note(event: str) -> None:
    with open(os.environ["EVENTS"], "a") as events:
        print(event, file=events)


def text(*texts: str) -> dict[str, Any]:
    return {"content": [{"type": "text", "text": each} for each in texts]}


def act(how: str) -> dict[str, Any]:
    if how in ("hang", "die", "spawn"):
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        subprocess.Popen([os.environ["CHILD"], "600"], executable="sleep")
        print("last words", file=sys.stderr, flush=True)
    if how == "detach":
        words = [os.environ["CHILD"], "600"]
        child = subprocess.Popen(words, executable="sleep", start_new_session=True)
        signal.signal(signal.SIGTERM, lambda *_: child.kill())
    if how == "die":
        os._exit(3)
    if how in ("hang", "detach"):
        time.sleep(600)
    if how == "banner":
        print('Listening!\n{"error": "only a log"}', flush=True)
    while how == "junk":
        print("Listening!")
    if how == "broken":
        print('{"jsonrpc": "2.0", "id"', flush=True)
    if how == "stray":
        send(id=999, result={})
    while how == "flood":
        sys.stdout.write("x" * 65536)
    while how == "chatter":
        send(method="notifications/message", params={})
        sys.stderr.write("x" * 65536)
    while how == "nag":
        send(id="x" * 1000, method="ping")
    if how == "ask":
        for method in ("ping", "sampling/createMessage"):
            send(id=method, method=method)
        answers = [json.loads(input()) for _ in range(2)]
        return text(f"{answers[0]['result']} {answers[1]['error']['code']}")
    if how == "fail":
        return {**text("no such ticket"), "isError": True}
    if how == "draw":
        return {"content": [{"type": "image", "data": "AA==", "mimeType": "image/png"}]}
    if how == "bare":
        return {"content": {"type": "text", "text": "no list"}}
    if how == "look":
        return {"structuredContent": {"cwd": os.getcwd(), "env": dict(os.environ)}}
    return text("one", "two")


def answer(method: str, params: dict[str, Any]) -> dict[str, Any]:
    if method == "initialize":
        act(os.environ.get("AT_START", ""))
        about = {"name": "mock", "version": "1"}
        return {"protocolVersion": "2024-11-05", "capabilities": {"tools": {}}, "serverInfo": about}
    if method == "tools/list":
        return {"tools": PAGES[1]} if "cursor" in params else {"tools": PAGES[0], "nextCursor": "2"}
    note(params["name"])
    if params["name"] == "act":
        return act(params["arguments"]["how"])
    return {**text("unused"), "structuredContent": params["arguments"]}


note("start")
for line in sys.stdin:
    request = json.loads(line)
    if request.get("params", {}).get("arguments") == {"how": "refuse"}:
        send(id=request["id"], error={"code": -32602, "message": "not today"})
    elif "id" in request:
        send(id=request["id"], result=answer(request["method"], request["params"]))
note("end")
