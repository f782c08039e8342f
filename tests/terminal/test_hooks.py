"""The hooks, the MCP server and the real service, with this process in the place of Claude Code."""

import asyncio
import json
import os
import sys
from asyncio.subprocess import PIPE
from types import SimpleNamespace

import pytest

from checkback.terminal.hook import Hook
from core.ports.terminal import RECAP
from runners.codex.rollouts import history_in
from runners.terminal.mailbox import Mailbox, Opener
from runners.terminal.transcripts import Stage, holds_its_queue, stage_of
from tests.cli.test_mcp import agent_in
from tests.support.service import CHATS, TOKEN, Api
from tests.support.waiting import until


class Session:
    def __init__(self, terminal, session_id):
        self.home = terminal.home
        self.transcript = terminal.folder / f"{session_id}.jsonl"
        self.transcript.write_text("{}\n")
        self.event = {"session_id": session_id, "cwd": str(terminal.folder)}
        self.event["transcript_path"] = str(self.transcript)

    async def hook(self, name, **more):
        event = self.event | {"hook_event_name": name} | more
        code, out, err = await run("hook", "claude-code", self.home, event=json.dumps(event))
        assert (code, err) == (0, "")
        return json.loads(out or "{}")

    async def wait(self):
        """The news, once the waiting hook has ended. It is None if it brought none."""
        code, _, news = await run("waiter", self.home, event=json.dumps(self.event))
        if code == 2:
            prompt = f"<task-notification>\n</task-notification>\n{news}"
            assert await self.hook("UserPromptSubmit", prompt=prompt) == {}
        return news if code == 2 else None


async def run(module, *arguments, event):
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-I", "-m", f"checkback.terminal.{module}", *arguments),
        **dict.fromkeys(("stdin", "stdout", "stderr"), PIPE),
        env={"PATH": os.defpath},
    )
    try:
        out, err = await process.communicate(event.encode())
    finally:
        if process.returncode is None:
            process.kill()
    return process.returncode, out.decode(), err.decode()


async def test_nothing_blocks_the_terminal_while_the_service_is_down(terminal):
    session = Session(terminal, "one")
    assert "not running" in (await session.hook("SessionStart"))["systemMessage"]
    assert await session.hook("Stop", last_assistant_message="Done.") == {}
    assert await session.hook("Stop", last_assistant_message="I'll check back in an hour.") == {
        "systemMessage": "Checkback is not running, so the agent will not check back."
    }
    code, out, _ = await run("hook", "codex", terminal.home, event="not json")
    assert (code, list(json.loads(out))) == (0, ["systemMessage"])


async def test_woken_turn_outlasts_a_restart_and_clear_leaves_the_old_session(terminal):
    serve = await terminal.serve(CHECKBACK_API_TOKEN=TOKEN)
    cleared, session = Session(terminal, "before-clear"), Session(terminal, "after-clear")
    await cleared.hook("SessionStart")
    stale = asyncio.create_task(cleared.wait())
    await until(lambda: list(terminal.home.glob("terminals/before-clear/waiting-*")))
    await session.hook("SessionStart", source="clear")
    assert await stale is None

    terminal.env |= {"CLAUDE_CODE_SESSION_ID": "before-clear", "FLAVOUR": "mint"}
    async with agent_in(terminal, terminal.folder) as agent:
        assert "wake you" in await agent.call("start_job", command="echo $FLAVOUR; pwd; exit 3")
        news = await session.wait()
    assert all(part in news for part in ("[Job ended]", "mint", str(terminal.folder)))

    asked = await session.hook("PermissionRequest", tool_name="AskUserQuestion")
    assert "ask_questions" in asked["hookSpecificOutput"]["decision"]["message"]
    await serve.end(9)
    assert await session.hook("PermissionRequest", tool_name="Bash") == {}
    kept = await session.hook("Stop", last_assistant_message="It failed.\nState: failed")
    assert "when it is back" in kept["systemMessage"]
    await session.hook("SessionEnd")

    api = Api((await terminal.serve(CHECKBACK_API_TOKEN=TOKEN)).url)
    async with api.http:
        [chat] = (await api.get(CHATS))["conversations"]
        assert (await api.message(f"{CHATS}/{chat['id']}", "It failed."))["pings"] == ["web:owner"]


async def test_of_two_terminals_on_a_session_the_one_used_last_gets_the_news(terminal):
    session, mailbox = Session(terminal, "one"), Mailbox(terminal.home, "one")
    await session.hook("SessionStart")
    other = Opener.of(os.getppid(), {})
    mailbox.open(mailbox.session(), other)
    mailbox.write("news", {"text": "Look."})
    first = asyncio.create_task(run("waiter", terminal.home, event=json.dumps(session.event)))
    await until(lambda: list(mailbox.folder.glob("waiting-*")))
    await asyncio.sleep(0.1)
    assert (mailbox.opener(), mailbox.read("news")) == (other, {"text": "Look."})

    mailbox.close(other.pid)
    assert mailbox.opener().pid == os.getpid()
    await until(lambda: mailbox.ring() or first.done())
    assert await first == (2, "", "Look.")


@pytest.mark.parametrize(
    ("prompt", "is_blocked"),
    [("[Checkback v1-2] Look.", True), ("what was [Checkback v1-2] about?", False)],
)
def test_wake_up_that_nobody_waits_for_any_more_is_dropped(prompt, is_blocked, tmp_path):
    event = {"session_id": "s", "cwd": "/", "hook_event_name": "UserPromptSubmit", "prompt": prompt}
    assert (Hook("codex", tmp_path, event).run().get("decision") == "block") == is_blocked


@pytest.mark.parametrize(
    ("states", "behavior"),
    [
        (["following", "leaving", *["down"] * 30, "following", "approved"], "allow"),
        (["following", *["down"] * 70], None),
        (["following", *["stopped"] * 10], "deny"),
    ],
)
def test_approval_outlasts_a_restart_but_not_a_stop(states, behavior, tmp_path, monkeypatch):
    """Each state lasts a second."""
    event = {"session_id": "s", "cwd": "/", "hook_event_name": "SessionStart", "tool_name": "Edit"}
    Hook("codex", tmp_path, event).run()
    mailbox, now = Mailbox(tmp_path, "s"), [0]
    mailbox.write("turn", {"key": "v1-2", "offset": 0})
    for name in ("seen", "following"):
        mailbox.write(name, {"key": "v1-2"})

    def sleep(_):
        now[0] += 1
        [request] = mailbox.folder.glob("request-*")
        if states[now[0]] == "approved":
            mailbox.write(request.name.replace("request", "verdict"), {"refusal": None})
        elif states[now[0]] == "following":
            mailbox.write("following", {"key": "v1-2"})
        else:
            mailbox.remove("following")

    clock = SimpleNamespace(monotonic=lambda: now[0], sleep=sleep)
    monkeypatch.setattr("checkback.terminal.hook.time", clock)
    monkeypatch.setattr(Hook, "_address", lambda _: states[now[0]] != "down")
    said = Hook("codex", tmp_path, event | {"hook_event_name": "PermissionRequest"}).run()
    assert (said["hookSpecificOutput"]["decision"]["behavior"] if said else None) == behavior


def user(text):
    return {"type": "user", "message": {"content": [{"type": "text", "text": text}]}}


def codex(event):
    return {"type": "event_msg", "payload": {"type": event}}


ESCAPE = user("[Request interrupted by user]")
SHOWN = {"type": "response_item", "payload": {"content": "MARK"}}


@pytest.mark.parametrize(
    ("entries", "stage", "is_held"),
    [
        ([{"type": "queue-operation", "content": "MARK"}], Stage.UNSEEN, False),
        ([ESCAPE, user("MARK"), ESCAPE | {"type": "api-request-blob"}], Stage.SEEN, False),
        ([user("MARK"), ESCAPE, user("more")], Stage.INTERRUPTED, False),
        ([codex("task_started"), codex("turn_aborted")], Stage.UNSEEN, True),
        ([codex("turn_aborted"), codex("task_started"), SHOWN], Stage.SEEN, False),
        ([SHOWN, codex("turn_aborted")], Stage.INTERRUPTED, True),
        ([SHOWN, codex("task_complete")], Stage.ENDED, False),
    ],
)
def test_transcript_tells_how_far_a_woken_turn_has_come(entries, stage, is_held, tmp_path):
    transcript = tmp_path / "session.jsonl"
    transcript.write_text("".join(f"{json.dumps(entry)}\n" for entry in entries) + '{"half MARK')
    assert stage_of(str(transcript), 0, "MARK") == stage
    assert holds_its_queue(str(transcript)) == is_held


def test_copy_of_codex_gets_the_history_since_compaction_without_tools_or_instructions(tmp_path):
    def said(role, text):
        return {"role": role, "content": [{"type": "input_text", "text": text}]}

    summary, recap = said("user", "So far."), said("developer", f"{RECAP}\n{{}}")
    later = [{"role": "developer", "tools": []}, said("developer", "Use the sandbox."), recap]
    entries = [
        {"type": "response_item", "payload": said("user", "Long ago.")},
        {"type": "compacted", "payload": {"replacement_history": [summary]}},
        *({"type": "response_item", "payload": item} for item in later),
    ]
    (tmp_path / "rollout").write_text("\n".join(map(json.dumps, entries)) + '\n{"half')
    assert history_in(tmp_path / "rollout") == [summary, recap]
