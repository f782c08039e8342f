"""What lies on one node's machine: uploads reach the others, and local watches stay."""

import pytest

from core.api import conversations, files, messages
from core.errors import NotFound
from core.ports.remotes import TELL_AFTER
from core.runtime.retention import tidy
from storage.backup import back_up, restore
from storage.tables import ConversationRow, UploadRow, Wait
from tests.support.cast import Use
from tests.support.waiting import until
from tests.support.world import World


async def thread_id(world):
    await world.say("checkin list")
    [thread] = await world.rows(ConversationRow)
    return thread.id


async def upload(node, content):
    kept = await files.keep(node.ctx, "notes.txt", "text/plain", content)
    return files.Attachment(**kept.model_dump())


async def served(node, file):
    return (await files.path_to_serve(node.ctx, file.id)).read_bytes()


async def test_upload_reaches_turns_tools_and_history_after_its_node_is_gone(world, join):
    await world.start("Seen.", Use("read_attachment", {"name": "notes.txt"}), "Read.")
    other, thread = await join(), await thread_id(world)
    file = await upload(other, b"the plan")
    await other.go_down()
    await messages.send(world.ctx, thread, messages.NewMessage(text="look", files=[file]))
    await world.expect("Seen.")
    [shown] = world.agent.runs[0].files
    assert (shown.path.parent, shown.path.read_bytes()) == (world.folder, b"the plan")
    shown.path.unlink()
    await world.say("and again")
    await world.expect("Read.")
    assert "the plan" in world.agent.results[0].text


async def test_file_is_posted_and_served_by_any_node_until_it_is_deleted(world, join):
    await world.start()
    other, thread = await join(), await thread_id(world)
    post = messages.NewPost(files=[await upload(other, b"\x89\0")])
    [sent] = (await messages.post(other.ctx, thread, post)).files
    [shown] = await until(lambda: [file for s in world.chat.shown for file in s.post.files])
    assert (shown.path.parent, shown.path.read_bytes()) == (world.folder, b"\x89\0")
    assert await served(world, sent) == b"\x89\0"
    await conversations.remove(world.ctx, thread)
    for node in (world, other):
        with pytest.raises(NotFound):
            await served(node, sent)
    assert [row.id for row in await world.rows(UploadRow)] == [post.files[0].id]
    world.clock.jump(86401)
    await tidy(world.ctx)
    assert await world.rows(UploadRow) == []


async def test_earlier_uploads_are_shared_at_the_start_and_go_into_backups(world, tmp_path):
    await world.start()
    post = messages.NewPost(files=[await upload(world, b"old")])
    [sent] = (await messages.post(world.ctx, await thread_id(world), post)).files
    await world.ctx.db.write(lambda tx: tx.uploads.delete(tx.uploads.ids()))
    await world.crash()
    await until(lambda: world.rows(UploadRow))
    (home := tmp_path / "moved").mkdir()
    moved = World(home, f"sqlite:///{home}/checkback.db")
    back_up(world.database_url, tmp_path / "backup.db")
    restore(moved.database_url, tmp_path / "backup.db")
    await moved.start()
    try:
        assert await served(moved, sent) == b"old"
    finally:
        await moved.go_down()


async def test_watch_on_a_file_stays_on_its_host_and_tells_when_that_is_away(world, join):
    async def looked():
        return await world.rows(Wait, Wait.evidence != "", ~Wait.probe_claimed)

    async def soon(found):
        """A node that finds a row locked by the other tries again only when the clock moves."""

        async def after_a_moment():
            await world.skip(0.05)
            return await found()

        return await until(after_a_moment)

    async def post(words):
        return next(iter(world.posts(words)), None)

    await world.start()
    other, marker = await join(), world.folder / "done"
    await other.say(f"watch {marker} until it exists every 10s for 1h")
    [before] = await soon(looked)
    await other.go_down()
    await until(lambda: len(world.ctx.db.membership.living) == 1)
    marker.touch()
    await world.skip(TELL_AFTER)
    [after] = await looked()
    assert (after.probe_host, after.probe_at, world.pings) == ("there", before.probe_at, [])
    await world.skip(10)
    told = await soon(lambda: post("I cannot watch"))
    assert ("Only there can look" in told.text, told.pinged) == (True, ["ada"])
    await other.come_back()
    await other.skip(10)
    assert (await soon(lambda: post("done exists"))).pinged == ["ada"]
