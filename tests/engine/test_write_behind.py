"""A turn does not wait for some of its writes, and must lose nothing by that."""

from core.model import usage
from core.ports.bridge import Quote, Relation
from core.ports.runner import Replied, ToolFinished, ToolResult, ToolStarted
from core.turns import thread
from storage.errors import StorageError
from storage.tables import Step


def away(*_):
    raise StorageError("The database is unavailable.")


async def test_thread_that_could_not_be_stored_is_read_again(world, monkeypatch):
    world.chat.thread = [Quote(Relation.FOLLOWS, "CI (bot)", "Build 7 failed.", "", 1)]
    await world.start("On it.", "On it.")
    with monkeypatch.context() as patch:
        patch.setattr(thread, "_store", away)
        await world.say("keep an eye on this")
    await world.skip(2)
    assert ["Build 7 failed." in run.prompt for run in world.agent.runs] == [True]
    assert [post.text for post in world.posts()] == ["On it."]


async def test_last_write_that_fails_is_logged_and_the_reply_is_kept(world, monkeypatch, caplog):
    await world.start("Hello.")
    monkeypatch.setattr(usage, "record", away)
    await world.say("hi")
    await world.skip(2)
    assert [post.text for post in world.posts()] == ["Hello."]
    assert "The database is unavailable." in caplog.text


async def test_calls_that_share_an_id_are_stored_with_their_own_results(world, monkeypatch):
    async def read_two_files(run):
        for path in ("a.log", "b.log"):
            yield ToolStarted("call_0", "read_file", {"path": path})
            yield ToolFinished("call_0", ToolResult(f"text of {path}"))
        yield Replied("Read both.")

    await world.start("unused")
    monkeypatch.setattr(world.agent, "run", read_two_files)
    await world.say("read the logs")
    assert {step.arguments["path"]: step.result for step in await world.rows(Step)} == {
        "a.log": "text of a.log",
        "b.log": "text of b.log",
    }
