"""Files on their way to the thread."""

import asyncio
import os
from dataclasses import replace

import pytest

from core.model.file_links import FileLinks
from core.outbox.posts import post_of
from core.ports.bridge import MAX_FILE_BYTES, OutcomeUnknown, RetryAfter
from storage.tables import Message
from tests.support.cast import Use, done, job
from tests.support.world import BEN, SECRET

FAILS = "seq 5000; cat token; exit 3"


def send(path, **more):
    return Use("send_file", {"path": str(path), **more})


def sent(world):
    files = [file for shown in world.posts() for file in shown.post.files]
    return [(file.name, file.path.read_bytes()) for file in files]


async def test_a_file_is_copied_at_once_and_arrives_once_through_a_crash(world):
    (results := world.folder / "results.csv").write_bytes(b"1,0.5\n")
    await world.start(send("results.csv", text="The losses."), asyncio.Event())
    world.chat.failing["thread"] = RetryAfter("down", 5)
    await world.say("send me the results")
    world.chat.failing.clear()
    world.chat.after_send += [OutcomeUnknown("cut off")] * 2
    world.agent.will(send("./results.csv"), done("There."))
    await world.crash()
    results.write_bytes(b"changed")
    await world.live_through(20)

    assert "already sent" in world.agent.results[1].text
    assert sent(world) == [("results.csv", b"1,0.5\n")]
    caption, file, _ = world.posts()
    assert caption.text == "The losses."
    assert (file.post.files[0].media_type, file.post.files[0].size) == ("text/csv", 6)
    assert "on Checkback's page" in file.post.files[0].instead


async def test_a_link_is_the_same_in_every_rendering_and_a_lost_file_is_said_to_be(world):
    (world.folder / "a [1].txt").write_text("words")
    await world.start(send("a [1].txt"), "There.")
    await world.say("send it")
    [message] = [message for message in await world.rows(Message) if message.files]
    ctx = replace(world.ctx, file_links=FileLinks("https://example.com/", "key"))
    first = post_of(ctx, message, "chat")
    await world.skip(2 * 86400)
    assert post_of(ctx, message, "chat") == first
    assert r"[a \[1\].txt](https://example.com/files/f" in first.files[0].instead

    first.files[0].path.unlink()
    lost = post_of(ctx, message, "chat")
    assert not lost.files and "could not be sent" in lost.footer


@pytest.mark.parametrize("encoding", ["utf-8", "latin-1", "utf-16"])
async def test_a_text_file_leaves_without_secrets_and_otherwise_as_it_is(world, encoding):
    (world.folder / "log").write_bytes(f"café {SECRET}\r\n".encode(encoding))
    await world.start(send("log"), "There.")
    await world.say("send it")
    assert sent(world) == [("log", "café [secret]\r\n".encode(encoding))]


async def test_what_cannot_be_sent_is_refused_with_its_cause(world):
    folder = world.folder
    (folder / ".env").write_text("A=1")
    (folder / "link").symlink_to(".env")
    (folder / "dump").write_bytes(b"\0" + SECRET.encode())
    (folder / "empty").touch()
    with (folder / "huge").open("wb") as huge:
        huge.truncate(MAX_FILE_BYTES + 1)
    os.mkfifo(folder / "pipe")
    causes = {
        **dict.fromkeys([".env", "link", "jobs/any"], "off limits"),
        **dict.fromkeys([".", "pipe"], "not a file"),
        "dump": "secrets",
        "empty": "is empty",
        "huge": "20 MB",
        "gone": "No such file",
        "a\0b": "NUL",
    }
    await world.start("Hello.")
    await world.say("hello")
    for path, cause in causes.items():
        world.agent.will(send(path), "I cannot.")
        await world.say("send it")
        assert world.agent.results[-1].failed and cause in world.agent.results[-1].text
    assert not sent(world)


@pytest.mark.parametrize("press", ["Approve", "Reject", "Approve, but the link has moved"])
async def test_outside_its_folder_an_agent_needs_approval(world, press):
    (work := world.folder / "work").mkdir()
    for name in ("shown", "other"):
        (world.folder / name).write_text(name)
    (work / "link").symlink_to("../shown")
    agent = replace(world.model_agent("assistant"), workdir=work)
    await world.start(send("link"), "So.", agents=[agent])
    await world.say("send it", BEN)
    assert f"Send {world.folder.resolve() / 'shown'}" in world.last.text
    if "moved" in press:
        (work / "link").unlink()
        (work / "link").symlink_to("../other")
    await world.press(press.partition(",")[0])
    assert sent(world) == ([("link", b"shown")] if press == "Approve" else [])


@pytest.mark.parametrize("reply", [None, "NO_REPLY", "It broke.\n\nState: failed"])
async def test_a_failed_job_offers_its_full_log_whoever_reports_it(world, reply):
    (world.folder / "token").write_text(SECRET)
    await world.start(*([job(FAILS), "Started.", reply] if reply else []), approvals="auto")
    await world.say(f"run {FAILS}")
    report = await world.expect("It broke" if reply and "broke" in reply else "exit 3 after")
    action = report.buttons["Full log"]
    assert "Only an operator" in await world.press("Full log", BEN)
    await world.press("Full log")
    await world.expect("The log of")
    assert "already" in await world.press("", action=action)

    [(_, log)] = sent(world)
    assert log.decode().split() == [*map(str, range(1, 5001)), "[secret]"]
    assert not report.buttons


async def test_a_log_is_sent_when_the_job_s_host_is_back_and_a_success_offers_none(world):
    await world.start()
    await world.say("run echo fine")
    assert not (await world.expect("exit 0 after")).buttons
    await world.say("run echo broken; exit 3")
    await world.expect("exit 3 after")
    world.host = "elsewhere"
    await world.crash()
    assert "as soon as" in await world.press("Full log")
    assert not sent(world)
    world.host = "here"
    await world.crash()
    await world.expect("The log of")
    assert [log for _, log in sent(world)] == [b"broken\n"]
