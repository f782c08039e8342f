"""A turn is taken up again, and repeats a call whose wait or schedule has come due meanwhile."""

import asyncio
import re

import pytest

from core.api.callbacks import Report, take_report
from storage.tables import Schedule, Wait
from tests.support.cast import Use, done, waiting
from tests.support.waiting import until


@pytest.mark.parametrize(("kind", "posted"), [("words", "⏰ stretch"), ("work", "Stretched.")])
async def test_schedule_that_has_fired_is_not_made_again(world, kind, posted):
    create = Use("create_schedule", {"text": "stretch", "when": "in 2 minutes", "kind": kind})
    await world.start(create, asyncio.Event(), create, "It is set.", "Stretched.", "Stretched.")
    await world.say("could you see to my back?")
    await world.skip(120)
    await world.crash()
    await world.skip(600)
    assert world.agent.results[1].text.startswith("Already scheduled, and it has come due")
    assert (len(await world.rows(Schedule)), len(world.posts(posted))) == (1, 1)


async def test_callback_that_has_reported_is_not_made_again(world):
    create = Use("create_callback", {"waiting_on": "the render", "deadline_seconds": 600})
    await world.start(create, asyncio.Event(), create, waiting("It is on."), done("It is ready."))
    await world.say("could you render it?")
    key = re.search(r"/ping/([\w-]{36})", world.agent.results[0].text)[1]
    await take_report(world.ctx, key, Report("success"))
    await world.crash()
    assert key in world.agent.results[1].text
    assert (world.last.post.text, world.pings) == ("It is ready.", ["ada"])
    assert await world.waited_on() == []


async def test_watch_that_has_its_finding_is_not_made_again(world):
    watch = Use("watch", {"kind": "file", "target": "out.log"})
    (world.folder / "out.log").touch()
    await world.start(watch, asyncio.Event(), watch, waiting("It is on."), done("It is ready."))
    await world.say("could you see to the log?")
    await until(lambda: world.rows(Wait, Wait.status == "queued"))
    await world.crash()
    await world.expect("It is ready.")
    assert (len(await world.rows(Wait)), world.pings) == (1, ["ada"])
