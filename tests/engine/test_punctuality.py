"""Timers that are on time, and work that does not grow with what is due or stored."""

from contextlib import contextmanager

from sqlalchemy import Engine, event

from core.model import agents
from core.model.actor import Delegation
from core.model.conversation import open_conversation
from core.parsing.times import When
from core.ports.bridge import Place
from core.schedules import lifecycle
from core.waits import lifecycle as waits
from storage.tables import Message
from tests.support.cast import done
from tests.support.waiting import until


async def arm(world, seconds, places, platform="chat", kind="words", each=1):
    when = When(world.clock.now() + seconds, None, None, assumed_nine=False)

    def add(tx):
        for place in places:
            here = open_conversation(world.ctx, tx, platform, Place(place, place))
            for number in range(each):
                due = When(when.due_at + number / 1000, None, None, assumed_nine=False)
                asked = Delegation(world.ctx.default_agent.id, "chat:ada", operator=False)
                lifecycle.begin(here, asked, kind, f"{place} {number}", due)

    await world.ctx.db.write(add)
    await world.settle()


@contextmanager
def statements():
    run = []

    def note(connection, cursor, sql, *_):
        run.append(sql)

    event.listen(Engine, "before_cursor_execute", note)
    try:
        yield run
    finally:
        event.remove(Engine, "before_cursor_execute", note)


async def test_nothing_fires_before_its_time(world):
    await world.start()
    await arm(world, 60, ["ada"])
    await world.skip(59.999)
    assert await world.rows(Message) == []
    await world.skip(0.001)
    assert [post.pinged for post in world.posts("ada 0")] == [["ada"]]


async def test_timer_just_after_a_cancelled_one_is_on_time(world):
    await world.start()
    await arm(world, 60, ["ada"], platform="web", each=2)

    def cancel_first(here):
        lifecycle.cancel(here, here.tx.schedules.open_in(here.id)[0], "stopped", "by Ada")

    await world.write_in(cancel_first, Place("ada", "ada"))
    await world.live_through(60.002)
    assert [message.text for message in await world.rows(Message)] == ["⏰ ada 1"]


async def test_burst_keeps_each_conversations_order_and_takes_fewer_queries_than_posts(world):
    await world.start(agents=[world.model_agent("lead"), world.model_agent("guest")])
    places = [f"place{number}" for number in range(60)]
    await arm(world, 60, places, each=3)
    await world.write_in(
        lambda here: setattr(agents.participant(here, "guest"), "joined", True),
        Place("place7", "place7"),
    )
    with statements() as run:
        await world.skip(61)
        await until(lambda: len(world.posts()) == 180)
    for place in places:
        texts = [post.text for post in world.posts(place=Place(place, place))]
        assert [text.split(f"{place} ")[1][0] for text in texts] == ["0", "1", "2"]
        assert all(("lead" in text) == (place == "place7") for text in texts)
    assert sum(sql.startswith("SELECT") for sql in run) < len(places)


async def test_burst_of_check_ins_shares_its_queries(world):
    await world.start(*[done("Green.")] * 40)

    def arm_check_ins(tx):
        for place in map(str, range(40)):
            here = open_conversation(world.ctx, tx, "chat", Place(place, place))
            asked = Delegation(world.ctx.default_agent.id, "chat:ada", operator=False)
            waits.begin(here, "check_in", asked, "the build", "", here.now + 60)

    await world.ctx.db.write(arm_check_ins)
    await world.settle()
    with statements() as run:
        await world.skip(60)
        await until(lambda: len(world.posts("Green.")) == 40)
    # A look that shares nothing takes about 70.
    assert sum(sql.startswith("SELECT") for sql in run) < 40 * 25
