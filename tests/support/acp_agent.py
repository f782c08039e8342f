"""A small agent that speaks ACP, with the scripted model behind it.

It uses no SDK, so that it starts at once and shares no mistake with the client. `AGENT_LACKS` lists
the capabilities to leave out. Its own tool `act` asks permission for whatever call the model
describes, and `quit` ends the turn or the process.
"""

import json
import os
import subprocess
import sys
import uuid
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request, urlopen

LACKS = os.environ.get("AGENT_LACKS", "").split()
OPTIONS = [
    {"optionId": kind.upper(), "name": kind, "kind": kind}
    for kind in ("allow_always", "allow_once", "reject_always", "reject_once")
]


class Failure(Exception):
    pass


def send(to, **message):
    print(json.dumps({"jsonrpc": "2.0", **message}), file=to, flush=True)


def ask(to, answers, method, **params):
    send(to, id=1, method=method, params=params)
    return next(m for m in map(json.loads, answers) if "method" not in m)["result"]


class Agent:
    def initialize(self, **_):
        print("Starting.", {"not": "JSON"}, sep="\n")
        sessions = {name: {} for name in ("resume", "systemPrompt") if name not in LACKS}
        can = {"loadSession": "load" not in LACKS, "sessionCapabilities": sessions}
        can["promptCapabilities"] = {"image": "image" not in LACKS}
        info = {"name": "small", "version": "1.0"}
        version = 99 if "version" in LACKS else 1
        return {"protocolVersion": version, "agentCapabilities": can, "agentInfo": info}

    def new(self, **params):
        if "login" in LACKS:
            raise Failure(-32000, "Authentication required")
        self.messages = []
        self.open(str(uuid.uuid4()), **params)
        return {"sessionId": self.id}

    def resume(self, sessionId, **params):
        if not (saved := Path.home() / sessionId).exists():
            raise Failure(-32002, "No such session")
        self.messages = json.loads(saved.read_text())
        self.open(sessionId, **params)
        return {}

    def load(self, **params):
        self.resume(**params)
        self.say("agent_message_chunk", "A replay of the history.")
        return {}

    def open(self, session_id, mcpServers, systemPrompt=None, **_):
        self.id, [server] = session_id, mcpServers
        self.system = (
            [{"role": "system", "content": systemPrompt["content"]}] if systemPrompt else []
        )
        command, pipe = [server["command"], *server["args"]], subprocess.PIPE
        self.server = subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True)
        info = {"name": "small", "version": "1.0"}
        self.mcp("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=info)
        send(self.server.stdin, method="notifications/initialized")
        self.tools = [tool["name"] for tool in self.mcp("tools/list")["tools"]]

    def prompt(self, prompt, **_):
        self.messages.append({"role": "user", "content": prompt})
        while calls := self.step():
            for call in calls:
                name, arguments = (
                    call["function"]["name"],
                    json.loads(call["function"]["arguments"]),
                )
                if name == "quit":
                    return arguments if "stopReason" in arguments else sys.exit(arguments["why"])
                result = self.act(**arguments) if name == "act" else self.use(name, arguments)
                self.messages.append({"role": "tool", "content": result})
        (Path.home() / self.id).write_text(json.dumps(self.messages))
        return {"stopReason": "end_turn"}

    def step(self):
        tools = [{"function": {"name": name}} for name in self.tools]
        body = {"model": "gpt-6.1-sol", "messages": self.system + self.messages, "tools": tools}
        url, text, calls = f"{os.environ['OPENAI_BASE_URL']}/chat/completions", "", []
        try:
            stream = urlopen(Request(url, json.dumps(body).encode()))
        except HTTPError as error:
            raise Failure(error.code, json.load(error)["error"]["message"]) from None
        for chunk in (json.loads(line[5:]) for line in stream if line.startswith(b"data: {")):
            delta = chunk["choices"][0]["delta"]
            self.say("agent_thought_chunk", delta.get("reasoning_content"))
            self.say("agent_message_chunk", delta.get("content"))
            text, calls = text + delta.get("content", ""), calls + delta.get("tool_calls", [])
        usage = chunk["usage"]
        counts = {"totalTokens": usage["total_tokens"], "outputTokens": usage["completion_tokens"]}
        counts["cachedReadTokens"] = usage["prompt_tokens_details"]["cached_tokens"]
        self.update("token_usage", usage=counts, model=chunk["model"])
        self.messages.append({"role": "assistant", "content": text, "tool_calls": calls})
        return calls

    def use(self, name, arguments):
        if name not in self.tools:
            return f"There is no tool {name}."
        verdict = self.act(title=f"mcp__checkback__{name}", kind="other", rawInput=arguments)
        assert verdict == "ALLOW_ONCE"
        return self.mcp("tools/call", name=name, arguments=arguments)["content"]

    def act(self, **call):
        call["toolCallId"] = str(uuid.uuid4())
        self.update("tool_call", **call)
        params = {"sessionId": self.id, "toolCall": call, "options": OPTIONS}
        outcome = ask(sys.stdout, sys.stdin, "session/request_permission", **params)["outcome"]
        if outcome["outcome"] == "cancelled":
            sys.exit()
        self.update("tool_call_update", toolCallId=call["toolCallId"], status="completed")
        return outcome["optionId"]

    def mcp(self, method, /, **params):
        return ask(self.server.stdin, self.server.stdout, method, **params)

    def say(self, kind, text):
        if text:
            self.update(kind, content={"type": "text", "text": text})

    def update(self, kind, /, **fields):
        params = {"sessionId": self.id, "update": {"sessionUpdate": kind, **fields}}
        send(sys.stdout, method="session/update", params=params)


if __name__ == "__main__":
    agent = Agent()
    for request in map(json.loads, sys.stdin):
        if "id" in request:
            try:
                result = getattr(agent, request["method"].rpartition("/")[2])(**request["params"])
                send(sys.stdout, id=request["id"], result=result)
            except Failure as failure:
                error = dict(zip(("code", "message"), failure.args, strict=True))
                send(sys.stdout, id=request["id"], error=error)
