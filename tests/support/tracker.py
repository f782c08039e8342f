"""An MCP server of the older kind, over stdio. It needs no SDK, so it starts at once.

It notes each call in the file `calls` of its folder. Files there named `down` and `mute` make it
fail to start, and never answer.
"""

import json
import os
import sys
from pathlib import Path

PIXEL = (
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42m"
    "P8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
)
TICKET = {
    "type": "object",
    "properties": {
        "title": {"$ref": "#/$defs/title"},
        "labels": {"type": ["array", "null"]},
        "owner": {"oneOf": [{"const": 1}, {"type": "null"}, {"$ref": "#"}]},
        "anything": True,
        "$filter": {"type": "string"},
    },
    "$defs": {"title": {"type": "string", "maxLength": 2000}},
}
NAMES = ["ticket", "close", "environment", "dump", "chart", "broken", "crash", "slow"]


def answer_call(name, arguments):
    with Path("calls").open("a") as calls:
        print(name, json.dumps(arguments), file=calls)
    match name:
        case "crash":
            sys.exit("out of memory")
        case "slow":
            return None
        case "chart":
            return {"content": [{"type": "image", "mimeType": "image/png", "data": PIXEL}]}
        case "environment":
            return {"content": [], "structuredContent": {**os.environ, "cwd": str(Path.cwd())}}
    state = Path("state").read_text() if Path("state").exists() else "about a walrus"
    text = state if name == "dump" else f"the ticket is {state} \ud83d\0"
    return {"content": [{"type": "text", "text": text}], "isError": name == "broken"}


def answer(method, params):
    match method:
        case "initialize":
            about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "t", "version": "1"}}
            return {"protocolVersion": "2025-06-18", **about}
        case "tools/list":
            names = NAMES[2:] if params.get("cursor") else NAMES[:2]
            tools = [{"name": n, "description": f"The {n}.", "inputSchema": TICKET} for n in names]
            return {"tools": tools} | ({} if params.get("cursor") else {"nextCursor": "2"})
        case "tools/call":
            return answer_call(params["name"], params.get("arguments"))
    sys.exit(f"unexpected {method}")


if __name__ == "__main__":
    Path("pid").write_text(str(os.getpid()))
    if Path("down").exists():
        sys.exit("the database is locked")
    print("Tracker is starting\n{not: JSON}", flush=True)
    for request in map(json.loads, sys.stdin):
        is_heard = "id" in request and not Path("mute").exists()
        if is_heard and (result := answer(request["method"], request.get("params") or {})):
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
