"""Files that the bot sends on Slack."""

import time

import pytest

from core.ports.bridge import Attachment, Gone, OutcomeUnknown, Post, RetryAfter
from tests.support.chat import Fault
from tests.support.slack import CHANNEL


@pytest.fixture
def report(tmp_path):
    (path := tmp_path / "kept").write_bytes(b"step,loss\n")
    return Attachment("results.csv", "text/csv", path, 10, "It is at `/data/results.csv`.")


@pytest.fixture
def part(bot, report):
    (part,) = bot.bridge.render(Post("", files=(report,)))
    return part


def uploaded(chat, room=None):
    return [(file.name, file.content) for post in chat.shown(room) for file in post.files]


ONCE = [("results.csv", b"step,loss\n")]


async def test_a_file_follows_the_words_and_can_be_deleted(chat, bot, room, place, report):
    _, file = await bot.post(place, Post("Here it is.", files=(report,)))
    assert (chat.posts[0].text, uploaded(chat, room)) == ("Here it is.", ONCE)
    for _ in range(2):
        await bot.bridge.delete(place, file.ref)
    assert uploaded(chat) == []


@pytest.mark.parametrize("crash", [False, True])
@pytest.mark.parametrize("fault", Fault)
async def test_it_arrives_once_whatever_fails(chat, bot, room, place, part, fault, crash):
    chat.faults.append(fault)
    with pytest.raises((OutcomeUnknown, RetryAfter)):
        await bot.bridge.send(place, part, "key", None)
    if crash:
        await bot.stop()
        await bot.start_again()
    sent = await bot.bridge.send(place, part, "key", time.time())
    assert (uploaded(chat, room), sent.ref) == (ONCE, chat.posts[0].raw["file_id"])
    await bot.bridge.send(place, part, "the same file, asked for again", time.time())
    assert uploaded(chat, room) == ONCE * 2


async def test_one_that_slack_is_still_scanning_is_not_sent_again(chat, bot, place, part):
    chat.scanning = []
    chat.faults.append(Fault.LOST_REPLY)
    with pytest.raises(OutcomeUnknown):
        await bot.bridge.send(place, part, "key", None)
    with pytest.raises(RetryAfter, match="yet to show"):
        await bot.bridge.send(place, part, "key", time.time())
    chat.finish_scanning()
    await bot.bridge.send(place, part, "key", time.time())
    assert uploaded(chat) == ONCE


@pytest.mark.parametrize("cause", ["missing_scope", "empty"])
async def test_where_it_cannot_go_a_note_does(chat, bot, place, report, part, cause, caplog):
    if cause == "empty":
        report.path.write_bytes(b"")
    else:
        chat.scopes.remove("files:write")
    for unsure_since in (None, time.time()):
        await bot.bridge.send(place, part, "key", unsure_since)
    assert [post.text for post in chat.posts] == ["It is at /data/results.csv."]
    assert cause in caplog.text


async def test_it_can_open_a_thread(chat, bot, part):
    place = await bot.bridge.locate(CHANNEL)
    chat.refusals["files.getUploadURLExternal"].append("ratelimited")
    with pytest.raises(OutcomeUnknown):
        await bot.bridge.send(place, part, "key", None)
    sent = await bot.bridge.send(place, part, "key", time.time())
    root, _ = chat.posts
    assert (uploaded(chat, root.room), sent.address) == (ONCE, f"{CHANNEL}/{root.id}")


async def test_it_does_not_fall_into_the_channel_from_a_deleted_thread(
    chat, bot, room, place, part
):
    chat.delete(room)
    with pytest.raises(Gone):
        await bot.bridge.send(place, part, "key", None)
    assert chat.posts == []
