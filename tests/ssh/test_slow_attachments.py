"""Files to attach that cannot be had in time never hold back a job's result."""

import pytest

from core.api import jobs
from runners import globbing
from runners.ssh import disk
from storage.tables import ConversationRow, Message

pytestmark = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)

ENDLESS_TREE = "ln -s . a; ln -s . b; echo 1 > kept.txt; exit 7"


async def run_attaching(world, link, host, *patterns):
    world.hosts = [link.host()]
    await world.start()
    await world.say("checkin list")
    [thread] = await world.rows(ConversationRow)
    asked = jobs.NewJob(command=ENDLESS_TREE, host=host, attach=list(patterns))
    await jobs.start(world.ctx, thread.id, asked)
    await world.expect("exit 7 after")
    [post] = world.posts(" from `")
    return post


@pytest.mark.parametrize("host", [None, "gpu"])
async def test_search_that_takes_too_long_is_ended_and_told(world, link, host, monkeypatch):
    monkeypatch.setattr(globbing, "TIME_LIMIT", 0.5)
    post = await run_attaching(world, link, host, "**/x.png", "*.txt")
    assert "x.png failed: it took over 0.5 s." in post.text
    [sent] = await world.rows(Message, Message.text.startswith("1 file from"))
    assert [file["name"] for file in sent.files] == ["kept.txt"]


async def test_disk_that_does_not_answer_is_told(world, link, monkeypatch):
    monkeypatch.setattr(globbing, "TIME_LIMIT", 1)
    monkeypatch.setattr(disk, "_ANSWER_WITHIN", 0.1)
    post = await run_attaching(world, link, "gpu", "**/x.png")
    assert "the disk gave no answer within 0.1 s" in post.text
