"""Requests and streamed replies in four vendors' formats, for the scripted model."""

import itertools
import json
import re
from dataclasses import dataclass

TOKENS_IN, TOKENS_OUT = 100, 10  # what every request is said to cost
TOKENS_CACHED = 60  # of those that went in

_numbers = itertools.count()


@dataclass
class Prompt:
    """One request, read the same whatever its format."""

    api: str  # "anthropic", "responses", "chat" or "gemini"
    body: dict
    headers: dict
    system: str
    messages: list  # of (role, text); the roles are "user", "assistant", "call" and "result"
    tools: list  # the names under which tools are offered

    @property
    def latest(self):
        """What has been said since the model last spoke."""
        spoke = [i for i, (role, _) in enumerate(self.messages) if role in ("assistant", "call")]
        return self.messages[spoke[-1] + 1 :] if spoke else self.messages

    @property
    def last(self):
        return "\n".join(text for _, text in self.latest)

    @property
    def results(self):
        return [text for role, text in self.latest if role == "result"]

    @property
    def text(self):
        return "\n".join(text for _, text in self.messages)

    def tool(self, name):
        """The name under which a tool is offered, since the CLIs add prefixes, or None."""
        endings = (f"__{name}", f".{name}", f"/{name}")
        return next((t for t in self.tools if t == name or t.endswith(endings)), None)


def read(api, body, headers):
    said = list(_READERS[api](body))
    offered = [*body.get("tools", [])]
    if api == "responses":
        offered += [tool for item in body["input"] for tool in item.get("tools", [])]
    system = "\n".join(text for role, text in said if role in ("system", "developer"))
    messages = [(role, text) for role, text in said if role not in ("system", "developer")]
    return Prompt(api, body, headers, system, messages, list(_names(offered)))


def _plain(content):
    if isinstance(content, list):
        return "\n".join(block["text"] for block in content if "text" in block)
    return content or ""


def _read_anthropic(body):
    yield "system", _plain(body.get("system"))
    for message in body["messages"]:
        content = message["content"]
        for block in [{"type": "text", "text": content}] if isinstance(content, str) else content:
            if block["type"] == "text":
                # Claude Code passes on what is said in mid-turn as a system message.
                yield "user" if message["role"] == "system" else message["role"], block["text"]
            elif block["type"] == "tool_use":
                yield "call", f"{block['name']} {json.dumps(block['input'])}"
            elif block["type"] == "tool_result":
                yield "result", _plain(block.get("content"))


def _read_responses(body):
    yield "system", body.get("instructions") or ""
    for item in body["input"]:
        if "output" in item:
            yield "result", _plain(item["output"])
        elif "call_id" in item:
            yield "call", f"{item['name']} {item.get('arguments') or item.get('input')}"
        elif "role" in item:
            yield item["role"], _plain(item.get("content"))


def _read_chat(body):
    for message in body["messages"]:
        if text := _plain(message.get("content")):
            yield "result" if message["role"] == "tool" else message["role"], text
        for call in message.get("tool_calls", []):
            yield "call", f"{call['function']['name']} {call['function']['arguments']}"


def _read_gemini(body):
    yield "system", _plain(body.get("systemInstruction", {}).get("parts"))
    for content in body["contents"]:
        for part in content["parts"]:
            if call := part.get("functionCall"):
                yield "call", f"{call['name']} {json.dumps(call.get('args'))}"
            elif result := part.get("functionResponse"):
                yield "result", "\n".join(map(str, result["response"].values()))
            elif "text" in part and not part.get("thought"):
                yield "assistant" if content["role"] == "model" else "user", part["text"]


def _names(tools):
    for tool in tools:
        if "tools" in tool:
            yield from (f"{tool['name']}.{name}" for name in _names(tool["tools"]))
        elif "functionDeclarations" in tool:
            yield from _names(tool["functionDeclarations"])
        else:
            name = tool.get("function", tool).get("name", tool.get("type"))
            yield name
            # Codex's own models reach tools from JavaScript, inside one tool that lists them.
            inner = re.findall(r"const tools: \{ (\w+)\(", tool.get("description") or "")
            yield from (f"{name}/{each}" for each in inner)


def stream(prompt, reply):
    """The events of `reply`. A call's arguments may be a string, to send broken JSON."""
    calls = [
        (f"call_{next(_numbers)}", prompt.tool(name) or name, arguments)
        for name, arguments in reply.calls
    ]
    words = re.findall(r"\S+\s*|\s+", reply.text)
    return _WRITERS[prompt.api](prompt, words, reply.thinking, calls)


def _json(arguments):
    return arguments if isinstance(arguments, str) else json.dumps(arguments)


def _write_anthropic(prompt, words, thinking, calls):
    blocks = []
    if thinking:
        deltas = [
            {"type": "thinking_delta", "thinking": thinking},
            {"type": "signature_delta", "signature": "signed"},
        ]
        blocks.append(({"type": "thinking", "thinking": "", "signature": ""}, deltas))
    if words:
        deltas = [{"type": "text_delta", "text": word} for word in words]
        blocks.append(({"type": "text", "text": ""}, deltas))
    for call_id, name, arguments in calls:
        deltas = [{"type": "input_json_delta", "partial_json": _json(arguments)}]
        blocks.append(({"type": "tool_use", "id": call_id, "name": name, "input": {}}, deltas))

    message = {"id": f"msg_{next(_numbers)}", "type": "message", "role": "assistant", "content": []}
    usage = {"input_tokens": TOKENS_IN - TOKENS_CACHED, "output_tokens": 0}
    usage["cache_read_input_tokens"] = TOKENS_CACHED
    message |= {"model": prompt.body["model"], "usage": usage}
    yield {"type": "message_start", "message": message}
    for index, (block, deltas) in enumerate(blocks):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        for delta in deltas:
            yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    ending = {"stop_reason": "tool_use" if calls else "end_turn"}
    yield {"type": "message_delta", "delta": ending, "usage": {"output_tokens": TOKENS_OUT}}
    yield {"type": "message_stop"}


def _responses_call(call_id, offered, arguments):
    outer, _, inner = offered.partition("/")
    namespace, _, name = outer.rpartition(".")
    item = {"call_id": call_id, "name": name} | ({"namespace": namespace} if namespace else {})
    if inner:
        script = f"text(await tools.{inner}({json.dumps(arguments)}))"
        return item | {"type": "custom_tool_call", "input": script}
    if name == "apply_patch":  # Codex's one tool that takes plain text
        return item | {"type": "custom_tool_call", "input": arguments["input"]}
    return item | {"type": "function_call", "arguments": _json(arguments)}


def _write_responses(prompt, words, thinking, calls):
    items = []  # each as it begins, its deltas, and what it has gained by its end
    if thinking:
        deltas = [("reasoning_summary_text", {"delta": thinking, "summary_index": 0})]
        summary = [{"type": "summary_text", "text": thinking}]
        items.append(({"type": "reasoning", "summary": []}, deltas, {"summary": summary}))
    if words:
        deltas = [("output_text", {"delta": word, "content_index": 0}) for word in words]
        content = [{"type": "output_text", "text": "".join(words), "annotations": []}]
        message = {"type": "message", "role": "assistant", "content": []}
        items.append((message, deltas, {"content": content}))
    items += [(_responses_call(*call), [], {}) for call in calls]

    order = itertools.count()

    def event(kind, **fields):
        return {"type": f"response.{kind}", "sequence_number": next(order), **fields}

    response = {"id": f"resp_{next(_numbers)}", "object": "response", "created_at": 1, "output": []}
    response["model"] = prompt.body["model"]
    yield event("created", response=response | {"status": "in_progress"})
    output = []
    for index, (item, deltas, gained) in enumerate(items):
        item["id"] = f"item_{next(_numbers)}"
        yield event("output_item.added", output_index=index, item=item)
        for kind, fields in deltas:
            yield event(f"{kind}.delta", output_index=index, item_id=item["id"], **fields)
        output.append(item | gained)
        yield event("output_item.done", output_index=index, item=output[-1])
    usage = {"input_tokens": TOKENS_IN, "output_tokens": TOKENS_OUT}
    usage["input_tokens_details"] = {"cached_tokens": TOKENS_CACHED}
    usage["total_tokens"] = TOKENS_IN + TOKENS_OUT
    ending = {"status": "completed", "output": output, "usage": usage}
    yield event("completed", response=response | ending)


def _write_chat(prompt, words, thinking, calls):
    chunk = {"id": f"chat_{next(_numbers)}", "object": "chat.completion.chunk", "created": 1}
    chunk["model"] = prompt.body["model"]
    deltas = [{"role": "assistant"} | ({"reasoning_content": thinking} if thinking else {})]
    deltas += [{"content": word} for word in words]
    for index, (call_id, name, arguments) in enumerate(calls):
        function = {"name": name, "arguments": _json(arguments)}
        call = {"index": index, "id": call_id, "type": "function", "function": function}
        deltas.append({"tool_calls": [call]})
    for delta in deltas:
        yield chunk | {"choices": [{"index": 0, "delta": delta}]}
    ending = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if calls else "stop"}
    usage = {"prompt_tokens": TOKENS_IN, "completion_tokens": TOKENS_OUT}
    usage["prompt_tokens_details"] = {"cached_tokens": TOKENS_CACHED}
    yield chunk | {"choices": [ending], "usage": usage | {"total_tokens": TOKENS_IN + TOKENS_OUT}}


def _write_gemini(prompt, words, thinking, calls):
    parts = [{"text": thinking, "thought": True}] if thinking else []
    parts += [{"text": word} for word in words]
    parts += [
        {"functionCall": {"id": call_id, "name": name, "args": args}, "thoughtSignature": "c2ln"}
        for call_id, name, args in calls
    ]
    for part in parts:
        yield {"candidates": [{"content": {"role": "model", "parts": [part]}}]}
    ending = {"content": {"role": "model", "parts": [{"text": ""}]}, "finishReason": "STOP"}
    usage = {"promptTokenCount": TOKENS_IN, "candidatesTokenCount": TOKENS_OUT}
    usage["cachedContentTokenCount"] = TOKENS_CACHED
    yield {"candidates": [ending], "usageMetadata": usage}


_READERS = {
    "anthropic": _read_anthropic,
    "responses": _read_responses,
    "chat": _read_chat,
    "gemini": _read_gemini,
}
_WRITERS = {
    "anthropic": _write_anthropic,
    "responses": _write_responses,
    "chat": _write_chat,
    "gemini": _write_gemini,
}
