"""Watches when some of them hang, and when a deadline comes before a look."""

import asyncio

import pytest

from core.api import waits
from core.waits.watch import Watch
from storage.tables import ConversationRow, Wait
from tests.support.waiting import until


def looked(world):
    return world.rows(Wait, Wait.evidence != "", ~Wait.probe_claimed)


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
async def test_watches_that_hang_hold_up_no_other_even_on_their_own_site(world, site):
    await world.start()
    await world.say("checkin list")
    [thread] = await world.rows(ConversationRow)
    slow = (waits.NewWatch(target=f"{site.url}slow/{number}") for number in range(60))
    await asyncio.gather(*(waits.add_watch(world.ctx, thread.id, watch) for watch in slow))
    await world.say(f"watch {site.url}fine")
    await until(lambda: len(site.asked) == 61)
    [fine] = await until(lambda: looked(world))
    assert "/fine" in fine.waiting_on


@pytest.mark.parametrize(("status", "verdict"), [(200, "answers 200"), (502, "deadline passed")])
async def test_deadline_that_passed_while_down_waits_for_a_look(world, site, status, verdict):
    await world.start()
    await world.say(f"watch {site.url}fine until it returns 200 for 1h")
    await until(lambda: looked(world))
    site.status = status
    await world.crash(down_for=7200)
    told = await world.expect(verdict)
    assert (str(status) in told.text, world.pings, len(site.asked)) == (True, ["ada"], 2)


async def test_deadline_waits_for_the_look_under_way_and_a_snooze_moves_it(world, site):
    await world.start()
    await world.say(f"watch {site.url}slow for 10s")
    await until(lambda: site.asked)
    await world.skip(10)
    assert ("waiting for a last look" in world.last.post.footer, world.pings) == (True, [])
    await world.press("Snooze")
    site.answers.set()
    [watch] = await until(lambda: looked(world))
    assert (watch.status, world.pings) == ("armed", [])


async def test_look_that_a_crash_cut_off_is_taken_again_at_once(world, site):
    await world.start()
    await world.say(f"watch {site.url}slow")
    await until(lambda: site.asked)
    await world.crash()
    await until(lambda: len(site.asked) == 2)
    assert world.pings == []


async def test_reading_that_cannot_be_stored_spoils_no_other(world, site, monkeypatch, caplog):
    def take_reading(self, reading, usual=Watch.take_reading):
        if "bad" in self.wait.waiting_on:
            raise ValueError("it cannot be stored")
        usual(self, reading)

    monkeypatch.setattr(Watch, "take_reading", take_reading)
    await world.start()
    for name in ("one", "bad", "two"):
        await world.say(f"watch {site.url}slow/{name}")
    await until(lambda: len(site.asked) == 3)
    site.answers.set()

    async def both_stored():
        return len(await looked(world)) == 2

    await until(both_stored)
    await until(lambda: "it cannot be stored" in caplog.text)
    caplog.clear()
