import io
import os
import time
from unittest import mock

import pytest

from checkback.cli.markdown import drawn
from checkback.cli.transcript import Transcript
from core.api.responses import EventView
from core.errors import Refused
from tests.support.model import ScriptedModel, call


async def test_a_piped_script_gets_its_replies_and_can_be_continued(terminal):
    terminal.patches["checkback.cli.chat._QUICK_JOB"] = 30  # on a loaded machine no job is quick
    script = "\ufeffrun echo hi\r\n\r\nremind me in 2 hours to stretch [bold]x\r\n"
    chat = await terminal.run("chat", typing=script)
    assert chat.code == 0
    assert "finished: exit 0" in chat.out
    assert "stretch [bold]x" in chat.out
    assert "embedded service" in chat.err
    assert "goes on with: checkback serve" in chat.err

    conversation = (await chat.expect(r"--conversation (\S+)"))[1]
    again = await terminal.run("chat", "--conversation", conversation, typing="cancel")
    assert "run echo hi" in again.out
    assert "stopped" in again.out.lower()


async def test_a_command_is_approved_by_typing_its_number(terminal):
    async with ScriptedModel() as model:
        model.queue(call("start_job", command="touch made"), "On it.", "It **is** made.")
        terminal.env |= model.env("anthropic") | {"CHECKBACK_MODEL": "anthropic:scripted"}
        chat = terminal.start("chat")
        chat.type("make it")
        number = (await chat.expect(r"\[(\d+)\] Approve"))[1]
        assert not (terminal.folder / "made").exists()
        chat.type(number)
        await chat.expect("It is made.")
        assert (await chat.end()).code == 0
    assert (terminal.folder / "made").exists()


def event(kind, **payload):
    return EventView(seq=1, type=kind, payload=payload)


def posted(number, text, *labels, kind="chat.message.created"):
    buttons = [{"label": label, "action": f"{label}:{number}"} for label in labels]
    blank = {"author_name": "", "label": "", "state": None, "card": "", "pings": []}
    known = {"turn_id": 1, "subject_id": None, "deleted": False, "created_at": 0}
    known |= {"conversation_id": "v", "author_id": None, "glance": None, "files": [], "revision": 0}
    message = {"id": number, "kind": "reply", "text": text, "buttons": buttons, **blank, **known}
    return EventView(seq=1, type=kind, payload=message)


def test_a_reply_streams_block_by_block_and_is_shown_once():
    shown = []
    transcript = Transcript(shown.append, live=True)
    reply = "First **point**.\n\n```\na = 1\n\nb = 2\n```\n\nLast."
    transcript.take(event("message_start", turn_id=1, cause="person"))
    for character in f"{reply}\nState: done":
        transcript.take(event("content_delta", turn_id=1, text=character))
    assert "First point." in shown[0]
    assert "a = 1" in shown[1]
    assert "b = 2" in shown[1]
    transcript.take(posted(1, reply))
    whole = "".join(shown)
    assert [whole.count(part) for part in ("First", "b = 2", "Last.", "State")] == [1, 1, 1, 0]


def test_a_buttons_number_never_passes_to_another():
    transcript = Transcript(lambda _: None, live=True)
    transcript.take(posted(1, "Waiting", "Snooze", "Cancel"))
    transcript.take(posted(2, "Waiting too", "Cancel"))
    with pytest.raises(Refused, match="Type 2 or 3"):
        transcript.action_for("cancel")
    transcript.take(posted(1, "Waiting", kind="chat.message.updated"))
    transcript.take(posted(3, "May I?", "Approve"))
    typed = ("1", "4", " APPROVE ", "cancel", "cancel that")
    pressed = [None, "Approve:3", "Approve:3", "Cancel:2", None]
    assert [transcript.action_for(words) for words in typed] == pressed


@pytest.mark.parametrize(
    ("text", "seen"),
    [
        ("[red]x[/red] :smile: <b>y</b>", "[red]x[/red] :smile: <b>y</b>"),
        ("a\x1b[2Jb\x1b]52;c;eA==\x07c\x9bd &#27;[1m", "abcd &#27;[1m"),
        ("rm -rf x\recho fine", "rm -rf x echo fine"),
        ("[docs](https://example.com/a)", "docs (https://example.com/a)"),
        ("one\ntwo", "one\ntwo"),
        ("[ERROR]: timeout", "[ERROR]: timeout"),
        pytest.param(*["|h" * 60 + "\n" + "|-" * 60 + "\nx" * 1000] * 2, id="a sparse table"),
        ("at [00:00 UTC](time:4102444800)", "at Fri 1 Jan 2100 09:00"),
    ],
)
def test_outside_text_stays_text_and_times_are_local(text, seen):
    try:
        with mock.patch.dict(os.environ, TZ="JST-9"):
            time.tzset()
            assert drawn(text, io.StringIO()).replace("\ufffd", "&#27;") == seen
    finally:
        time.tzset()
