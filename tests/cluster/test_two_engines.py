"""The promises, with two engines on one database."""

import asyncio
import re

import psycopg

from core.actions import admissions
from core.api.operations import owner
from core.ports.bridge import Place, Said
from core.runtime import failover
from core.runtime.engine import STANDING_BY
from storage.queries.outbox import Receipt
from storage.tables import ConversationRow, Job, Message, Turn
from tests.support.cast import check_in, done, job, waiting
from tests.support.postgres import ask
from tests.support.waiting import until
from tests.support.world import ADA, EVE, OTHER_THREAD, THREAD

GATED = "until [ -e go ]; do sleep 0.05; done; echo ran >> runs"


def texts(world):
    return [post.post.text for post in world.posts()]


async def test_standby_is_healthy_and_fires_timers_without_waiting_to_catch_up(world, join):
    await world.start()
    other = await join()
    assert (other.inbox.health.connected, other.inbox.health.detail) == (True, STANDING_BY)
    assert (other.inbox.caught_up.is_set(), world.inbox.health.detail) == (True, "")


async def test_messages_to_both_nodes_get_one_turn_at_a_time_and_ordered_posts(world, join):
    replies = [f"Reply {number}." for number in range(8)]
    await world.start(*replies)
    other = await join()
    events = [Said(str(number), THREAD, ADA, f"message {number}") for number in range(8)]
    # Each goes to both nodes, as when a service tries again elsewhere.
    await asyncio.gather(*(node.inbox.receive(said) for said in events for node in (world, other)))
    await world.expect(replies[-1])
    assert texts(world) == replies
    assert [len(run.history) for run in world.agent.runs] == list(range(8))
    assert len(await world.rows(ConversationRow)) == 1


async def test_each_reminder_fires_once(world, join):
    await world.start()
    other = await join()
    for number in range(12):
        place = Place(f"thread {number % 4}", "channel")
        await (world, other)[number % 2].say(f"remind me in 1 minute to do {number}.", place=place)
    await world.skip(60)

    async def all_fired():
        await world.skip(0.1)
        return not await world.rows(Message, Message.outbox.is_not(None)) and fired()[11:]

    def fired():
        return sorted(int(n) for text in texts(world) for n in re.findall(r"^⏰ do (\d+)", text))

    await until(all_fired)
    assert fired() == list(range(12))


async def test_timer_in_a_held_conversation_neither_spins_nor_holds_up_others(world):
    await world.start()
    await world.say("remind me in 1 minute to wait")
    await world.say("remind me in 1 minute to stretch", place=OTHER_THREAD)
    with psycopg.connect(world.database_url) as holder:
        holder.execute("SELECT FROM conversation WHERE address = 'thread' FOR UPDATE")
        await world.skip(60)  # which returns only once the engine is at rest
        assert texts(world)[2:] == ["⏰ stretch"]
    await world.skip(0.1)
    assert texts(world)[2:] == ["⏰ stretch", "⏰ wait"]


async def test_stop_on_one_node_ends_the_turn_on_another(world, join):
    await world.start(asyncio.Event(), "Hello.")
    await world.say("think hard")
    other = await join()
    await other.say("stop")
    await other.say("hello")
    await world.expect("Hello.")
    assert texts(world) == ["Stopped the reply.", "Hello."]


async def test_approval_on_one_node_starts_the_job_on_the_host_of_the_turn(world, join):
    await world.start(job("echo built"), check_in(600), waiting("Started."), done("Green."))
    await world.say("build it")
    other = await join()
    await other.press("Approve")
    await world.expect("Green.")
    assert [(row.host, row.exit_code) for row in await world.rows(Job)] == [("here", 0)]


async def test_pairing_on_one_node_lets_the_person_in_on_all(world, join):
    await world.start("Hello.")
    other = await join()
    direct = Place("eve", "eve", direct=True)
    await world.say("hello", who=EVE, place=direct)
    code = re.search(r"pair (\w+)", world.last.text)[1]
    await other.ctx.db.write(lambda tx: admissions.pair(other.ctx, tx, owner(tx), code, "member"))
    await world.expect("You are in")
    await world.say("hello", who=EVE, place=direct)
    await world.expect("Hello.")


async def test_worker_that_takes_over_looks_for_the_post_in_flight(world, join):
    await world.start("one", "two")
    other = await join()
    world.chat.after_send.append(asyncio.Event())
    await world.say("1")
    await until(lambda: world.posts("one"))
    await world.go_down()
    await other.say("2")
    await other.expect("two")
    assert texts(other) == ["one", "two"]


async def test_late_record_of_a_worker_that_was_replaced_is_ignored(world):
    await world.start(check_in(600), waiting("Started."))
    await world.say("build it")
    [message] = await world.rows(Message, Message.kind != "person")

    def edit_and_record(here):
        here.edit(message.number, text="Edited.")
        here.tx.flush()
        [(_, owed)] = here.tx.outbox.next_in([here.id])
        return here.tx.outbox.record([Receipt(owed.with_parts([]), [["stale", ""]], finished=True)])

    assert await world.write_in(edit_and_record) == 0
    assert texts(world) == ["Edited."]


async def test_what_was_signalled_while_a_node_did_not_listen_is_found(world):
    await world.start("Hello.")
    await world.say("checkin list")

    def queue_without_signal(here):
        asked = {"agent_id": "assistant", "requester_id": "chat:ada", "operator": True}
        here.tx.add(Turn(conversation_id=here.id, cause="person", created_at=0, **asked))

    await world.write_in(queue_without_signal)
    assert world.posts("Hello.") == []
    ask(world.database_url, "SELECT pg_terminate_backend(pid) FROM pg_locks WHERE objsubid = 1")
    await world.expect("Hello.")


async def start_job_and_lose_its_host(world, join):
    script = [job(GATED), check_in(86400), waiting("Started."), done("It is over.")]
    await world.start(*script, approvals="auto")
    await world.say("build it")
    await until(lambda: world.rows(Job, Job.launched))
    other = await join()
    await world.go_down()
    await until(lambda: other.rows(Job, Job.away_since.is_not(None)))
    await other.settle()
    await other.skip(failover.TELL_AFTER - 1)
    assert other.posts("lost touch") == []
    await other.skip(1)
    assert (await other.expect("lost touch")).pinged == ["ada"]
    (world.folder / "go").touch()
    return other


async def test_job_is_followed_again_when_its_host_is_back(world, join):
    await start_job_and_lose_its_host(world, join)
    await world.come_back()
    await world.expect("It is over.")
    assert "exit 0" in world.agent.runs[-1].prompt
    assert (world.folder / "runs").read_text() == "ran\n"


async def test_job_whose_host_never_returns_is_reported_as_lost(world, join):
    other = await start_job_and_lose_its_host(world, join)
    other.agent.will(done("It is over."))  # its check-in comes due at the same time
    await other.skip(failover.GIVE_UP_AFTER)
    await until(lambda: any("lost" in run.prompt for run in other.agent.runs))
    assert (await other.expect("It is over.")).pinged == ["ada"]
    assert len(other.posts("lost touch")) == 1
