"""The head start of reminders, and work that does not grow with what is due or stored."""

from contextlib import contextmanager

from sqlalchemy import Engine, event

from core.model.conversation import open_room
from core.parsing.times import When
from core.ports.bridge import Place
from core.schedules import timetable
from core.schedules.timetable import HEAD_START
from core.turns import roster
from core.turns.queue import Mandate
from storage.tables import Message, Turn
from tests.support.waiting import until


async def arm(world, seconds, places, platform="chat", kind="words", each=1):
    when = When(world.clock.now() + seconds, None, None, assumed_nine=False)

    def add(tx):
        for place in places:
            room = open_room(world.ctx, tx, platform, Place(place, place))
            for number in range(each):
                due = When(when.due_at + number / 1000, None, None, assumed_nine=False)
                mandate = Mandate(world.ctx.default_agent.id, f"chat:{place}", operator=False)
                timetable.add(room, mandate, kind, f"{place} {number}", due)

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


async def test_reminder_is_stored_early_but_sent_only_at_its_time(world):
    await world.start()
    await arm(world, 60, ["ada"])
    await world.skip(60 - HEAD_START / 2)
    assert (len(await world.rows(Message)), world.posts()) == (1, [])
    await world.skip(HEAD_START / 2)
    assert [post.pinged for post in world.posts("ada 0")] == [["ada"]]


async def test_reminder_that_was_stored_early_survives_a_crash(world):
    await world.start()
    await arm(world, 60, ["ada"])
    await world.skip(60 - HEAD_START / 2)
    await world.crash(down_for=1)
    assert len(world.posts("ada 0")) == 1


async def test_what_nothing_could_hold_back_gets_no_head_start(world):
    await world.start("Looked.")
    await arm(world, 60, ["ada"], platform="web")
    await arm(world, 60, ["ben"], kind="work")
    await world.skip(60 - HEAD_START / 2)
    assert (await world.rows(Message), await world.rows(Turn)) == ([], [])
    await world.skip(HEAD_START / 2)
    assert sorted(message.text for message in await world.rows(Message)) == ["Looked.", "⏰ ada 0"]


async def test_timer_just_after_a_cancelled_one_is_on_time(world):
    await world.start()
    await arm(world, 60, ["ada"], platform="web", each=2)

    def cancel_first(room):
        timetable.cancel(room, timetable.listed(room.tx, room.id)[0], "Ada")

    await world.in_room(cancel_first, Place("ada", "ada"))
    await world.live_through(60.002)
    assert [message.text for message in await world.rows(Message)] == ["⏰ ada 1"]


async def test_burst_keeps_each_conversations_order_and_takes_fewer_queries_than_posts(world):
    await world.start(agents=[world.model_agent("lead"), world.model_agent("guest")])
    places = [f"place{number}" for number in range(60)]
    await arm(world, 60, places, each=3)
    await world.in_room(lambda room: roster.add(room, "guest"), Place("place7", "place7"))
    with statements() as run:
        await world.skip(61)
        await until(lambda: len(world.posts()) == 180)
    for place in places:
        texts = [post.text for post in world.posts(place=Place(place, place))]
        assert [text.split(f"{place} ")[1][0] for text in texts] == ["0", "1", "2"]
        assert all(("lead" in text) == (place == "place7") for text in texts)
    assert sum(sql.startswith("SELECT") for sql in run) < len(places)
