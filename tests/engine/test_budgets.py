"""Daily budgets: one warning, one notice, nothing lost, and all that needs no model goes on."""

import pytest

from core.actions import following
from core.model.actor import Actor, ActorKind
from core.model.people import Access
from core.ports.bridge import Place
from core.ports.runner import RunnerError
from core.rules import Rules
from storage.tables import Schedule
from tests.support.cast import Use, check_in, done, job, spend, waiting
from tests.support.world import ADA, BEN, CAL, OTHER_THREAD

TO_MIDNIGHT = (7 * 60 + 48) * 60  # in UTC, from the clock's start


@pytest.fixture
def database_url(sqlite_url):
    return sqlite_url


class TestOnBothDatabases:
    @pytest.fixture(params=["sqlite", "postgres"])
    def database_url(self, request):
        return request.getfixturevalue(f"{request.param}_url")

    async def test_budget_warns_once_pauses_with_one_notice_and_carries_on_next_day(self, world):
        first = spend(0.7), spend(0.1), check_in(60), waiting("On.")
        second = spend(0.1), spend(0.1), check_in(60), waiting("Half way.")
        await world.start(*first, *second, "For Cal.", daily_budget_per_person="$1")
        await world.say("build it", BEN)
        await world.press("Ping me too", CAL)
        await world.skip(60)
        [warning] = world.posts("⚠️")
        assert "80% of Ben's daily budget of $1.00" in warning.text
        assert (world.pings, world.posts("⏸")) == ([], [])

        await world.skip(60)
        [wait] = await world.open_check_ins()
        assert (wait.pause_reason, world.pings) == ("budget", ["ben", "cal"])
        assert world.posts("paused at the daily budget")
        assert "used up" in await world.press("Check now", BEN)
        await world.say("first question", BEN)
        await world.say("second question", BEN)
        await world.say("and mine?", CAL)
        assert (world.last.text, len(world.agent.runs)) == ("For Cal.", 3)

        await world.crash(down_for=TO_MIDNIGHT - 130)
        assert (len(world.posts("⏸")), len(world.agent.runs)) == (1, 3)
        world.agent.will("One.", "Two.", done("Green."))
        await world.skip(10)
        assert [shown.post.text for shown in world.posts()[-3:]] == ["One.", "Two.", "Green."]
        assert "Late" in world.posts("One.")[0].text
        assert world.agent.runs[3].prompt.endswith("held by a budget]: first question")
        assert world.pings == ["ben", "cal"] * 2


async def test_reminders_exits_findings_commands_and_stops_go_on_at_the_limit(world):
    watch = Use("watch", {"kind": "file", "target": "flag", "every_seconds": 5})
    script = job("until [ -e go ]; do sleep 0.02; done; exit 3"), watch, check_in(600, "the backup")
    await world.start(*script, spend(2), waiting("On."), daily_budget="2", approvals="auto")
    await world.say("see to it")
    await world.say("remind me in 1 minute to stretch")
    (world.folder / "flag").touch()
    await world.skip(60)
    assert (await world.expect("⏰ stretch")).pinged == ["ada"]
    assert (await world.expect("✅")).pinged == ["ada"]
    (world.folder / "go").touch()
    assert (await world.expect("❌")).pinged == ["ada"]
    assert world.posts("⏸") == []

    await world.say("/checkin run echo $((6 * 7))")
    await world.expect("42")
    await world.skip(600)
    await world.say("stop checking")
    assert "Stopped checking on the backup" in world.last.text
    await world.skip(86400)
    assert (len(world.agent.runs), await world.open_check_ins()) == (1, [])


async def test_only_an_operator_raises_a_budget_and_work_carries_on_at_once(world):
    work = {"text": "write the report", "when": "every day at 7pm", "kind": "work"}
    await world.start(Use("create_schedule", work), "Set.", daily_budget_per_person="100 tokens")
    await world.say("a report each evening, please", BEN)
    await world.skip(3600)
    [schedule] = await world.rows(Schedule)
    assert schedule.pause_reason == "budget"
    await world.say("hello?", BEN, OTHER_THREAD)
    assert [notice.pinged for notice in world.posts("⏸")] == [["ben"], []]

    assert "Only an operator" in await world.slash("budget me off", BEN)
    assert "110 tokens of 100 tokens used today" in await world.slash("budget", BEN)
    assert "I know nobody" in await world.slash("budget Zed 5")
    assert "Say whose" in await world.slash("budget $5")
    assert "such as $5" in await world.slash("budget each -5")
    await world.slash("budget Ben 105 tokens")
    assert len(world.agent.runs) == 1
    world.agent.will("Done.", "Done.")
    assert "Ben is 2,000 tokens" in await world.slash("budget for @ben to 2k tokens")
    [schedule] = await world.rows(Schedule)
    assert (len(world.posts("Done.")), schedule.status) == (2, "armed")
    assert "Ben is 100 tokens" in await world.slash("budget Ben default")


async def test_operator_hears_of_the_services_budget_and_a_restart_can_lift_it(world):
    direct = Place("ada", "ada", direct=True)
    await world.start(spend(5), "Dear.", "Later.", daily_budget="5")
    await world.say("/checkin help", ADA, direct)
    await world.say("one", BEN)
    await world.say("two", BEN)
    await world.say("three", CAL)
    assert [shown.address for shown in world.posts("all of the service's")] == ["ada"]
    assert (len(world.posts("⏸", direct)), world.pings) == (1, ["ben", "cal"])

    await world.go_down()
    world._rules, world.access = Rules(), Access(["chat:cal"], ["chat:ada"])
    await world.come_back()
    assert [run.occasion.text for run in world.agent.runs] == ["one", "three"]  # Ben was removed


async def test_retry_is_no_way_round_a_budget_and_the_day_begins_in_its_zone(world):
    failure = RunnerError("Refused.", retryable=False)
    await world.start(spend(1), failure, "Fine.", daily_budget="1", usage_zone="Asia/Tokyo")
    await world.say("one")
    assert "used up" in await world.press("Retry")
    await world.skip(TO_MIDNIGHT + 15 * 3600 - 1)
    assert "used up" in await world.press("Retry")
    await world.skip(1)
    await world.press("Retry")
    assert world.last.text == "Fine."


async def test_stop_drops_ones_own_held_messages_and_a_taker_pays_for_the_wait(world):
    await world.start(spend(1), check_in(60), waiting("On."), daily_budget_per_person="1")
    await world.say("build it", BEN)
    await world.skip(60)
    await world.say("then deploy it", BEN)
    assert "Paused at the daily budget. 1 message waiting" in await world.slash("status", BEN)
    world.agent.will(done("Green."))
    await world.write_in(take_as_cal)
    assert world.last.post.text == "Green."
    await world.say("stop", BEN)
    assert "Stopped 1 request that the budget had held back" in world.last.text
    await world.skip(86400)
    assert len(world.agent.runs) == 2


def take_as_cal(here):
    cal = Actor(ActorKind.PERSON, "chat:cal", "Cal", operator=False)
    following.take(here, cal, following.find(here, cal, ""))
