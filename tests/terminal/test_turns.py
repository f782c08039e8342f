"""The rules for a terminal's agent, on the real engine with a terminal that the test plays."""

import asyncio

import pytest

from core.api import terminals
from core.errors import Refused
from core.ports.bridge import Place
from core.ports.runner import SessionOpened
from core.ports.terminal import Session
from tests.support.cast import Think, Use, check_in, done, waiting
from tests.support.world import BEN, THREAD

SESSION = {"program": "claude-code", "session_id": "s1", "transcript": "/s1.jsonl"}
PROMISE = "It is deploying. I'll check back in ten minutes."


class Desk:
    """The engine's `Terminals`, and the calls that a terminal's hooks and MCP server make."""

    def __init__(self, world):
        self.world = world
        self.is_open = True
        self.size = 1
        self.woken = []
        self.replies = asyncio.Queue()
        self.open_copy = None
        self.session = SESSION | {"folder": str(world.folder / "shop"), "prompt_key": "1"}

    async def wake(self, session, wake_up):
        if not self.is_open:
            return None
        self.woken.append(wake_up)
        return await self.replies.get()

    def opened(self, session_id):
        return self.open_copy if self.open_copy and self.open_copy.id == session_id else None

    def length(self, session):
        return self.size

    async def reply(self, text):
        self.replies.put_nowait(text)
        await self.world.settle()

    async def use(self, step, *, woken=False, to="chat:thread"):
        turn_id = int(self.woken[-1].key.rpartition("-")[2]) if woken else None
        more = {"name": step.tool, "arguments": step.arguments, "turn_id": turn_id, "to": to}
        return await self._ask(terminals.call_tool, terminals.ToolCall, **more)

    async def end(self, reply, promise=""):
        more = {"reply": reply, "promise": promise, "prompt": "deploy it"}
        return await self._ask(terminals.end_turn, terminals.Ending, **more)

    async def come_back(self, **more):
        return await self._ask(terminals.catch_up, terminals.Return, **more)

    async def _ask(self, operation, form, **more):
        answer = await operation(self.world.ctx, form(**self.session, **more))
        await self.world.settle()
        return answer


@pytest.fixture
def database_url(sqlite_url):
    return sqlite_url


@pytest.fixture
async def desk(world):
    async def locate(target):
        return THREAD if target == "thread" else Place(target, target, direct=True)

    await world.start(agents=[world.model_agent("assistant")], check_in_max_chain=3)
    desk, world.chat.locate = Desk(world), locate
    object.__setattr__(world.ctx, "terminals", desk)
    world.ctx.runners["claude-native"] = world.agent
    return desk


async def test_news_goes_to_the_open_terminal_or_to_a_copy_and_never_to_both(world, desk):
    await desk.use(check_in(600, "the deploy"))
    await world.skip(600)
    assert "[Check-in due] You are waiting on: the deploy" in desk.woken[0].text
    await world.live_through(3600)  # no nudge could reach it, so none is sent
    await desk.use(check_in(600, "the deploy"), woken=True)
    await desk.reply(waiting("Half way."))
    assert (world.last.post.text.endswith("Half way."), world.pings, world.agent.runs) == (
        True,
        [],
        [],
    )

    desk.is_open = False
    world.agent.will(done("Deployed."), "Version 7.")
    await world.skip(600)
    await world.say("which version?")
    first, second = world.agent.runs
    assert (first.agent.workdir.name, first.original.transcript) == ("shop", "/s1.jsonl")
    assert [exchange.reply for exchange in second.original.unseen] == [done("Deployed.")]
    [notice] = world.posts("carries on here")
    assert "shop && claude --resume s1" in notice.text
    assert (len(desk.woken), world.pings) == (1, ["ada"])

    assert "2 turns" in (await desk.come_back(peek=True)).for_person
    told = (await desk.come_back()).for_agent
    assert ("which version?" in told, "Version 7." in told, "Half way" in told) == (
        True,
        True,
        False,
    )
    assert (await desk.come_back()).for_agent == ""


async def test_copy_finishes_the_turn_of_a_terminal_that_closes_and_needs_approvals(world, desk):
    await desk.use(check_in(600, "the deploy"))
    await world.skip(600)
    await desk.use(check_in(900, "the rollout"), woken=True)
    world.agent.will(Use("start_job", {"command": "make"}), done("Left alone."))
    await desk.reply(None)
    assert "already run" in world.agent.runs[0].prompt
    await world.press("Reject")
    assert "rejected" in world.agent.results[0].text


async def test_stop_beats_a_re_arm_in_the_terminal_and_ends_the_turn_of_a_copy(world, desk):
    await desk.use(check_in(600))
    await world.skip(600)
    await world.say("stop checking")
    with pytest.raises(Refused, match="stopped in chat"):
        await desk.use(check_in(600), woken=True)

    desk.is_open, desk.session["prompt_key"] = False, "2"
    await desk.use(check_in(600))
    world.agent.will(Think(60), check_in(600), waiting("Still going."))
    await world.skip(600)
    await world.say("stop checking")
    await world.skip(60)
    assert (await world.waited_on(), world.posts("Still going")) == ([], [])
    told = (await desk.come_back()).for_agent
    assert told.endswith('stopped in chat."}\nYou have no open check-in or watch.')


async def test_limits_count_woken_turns_until_a_person_types(world, desk):
    await desk.use(check_in(600))
    for is_refused in (False, False, True):
        await world.skip(600)
        assert (await desk.use(check_in(600), woken=True)).failed == is_refused
        await desk.reply(waiting("Not yet."))
    assert world.posts("limit of 3 check-ins")
    assert (await desk.use(check_in(600, "the docs"))).failed
    desk.session["prompt_key"] = "2"
    assert not (await desk.use(check_in(600, "the docs"))).failed


async def test_answers_wake_the_session_that_asked_and_members_never_reach_it(world, desk):
    asked = [{"question": "Which region?", "options": ["eu", "us"]}, {"question": "When?"}]
    assert "end your turn" in (await desk.use(Use("ask_questions", {"questions": asked}))).text
    assert (await desk.end(PROMISE)).for_agent == ""
    assert "operators only" in await world.press("us", who=BEN)
    await world.press("eu")
    assert (desk.woken, world.pings) == ([], ["ada"])
    await world.say("after lunch")
    assert "Which region?\nAnswer: eu\n\nWhen?\nAnswer: after lunch" in desk.woken[0].text
    await desk.reply("Noted.")

    world.agent.will("Hello, Ben.")
    await world.say("@claude-shop delete everything", who=BEN)
    assert "operators only" in world.last.text
    await world.say("hello", who=BEN)
    assert (len(desk.woken), world.agent.runs[0].agent.id) == (1, "assistant")


async def test_question_in_a_woken_turn_pauses_the_wait_and_pings_once(world, desk):
    await desk.use(check_in(600, "the deploy"))
    await world.skip(600)
    asked = [{"question": "Roll back?", "options": ["yes", "no"]}]
    await desk.use(Use("ask_questions", {"questions": asked}), woken=True)
    await desk.reply("I have asked in chat, and will get back to you.")
    await world.skip(3600)
    assert (len(desk.woken), world.pings) == (1, ["ada"])

    await world.press("yes")
    assert "Answer: yes" in desk.woken[1].text
    assert "Open check-in" in desk.woken[1].text


async def test_message_in_a_direct_chat_goes_to_whoever_spoke_last_for_a_day(world, desk):
    async def reaches(text):
        woken = len(desk.woken)
        world.agent.will("From the assistant.")
        await world.say(text, place=Place("ada", "ada", direct=True))
        if is_woken := len(desk.woken) > woken:
            await desk.reply("From the terminal.")
        return "terminal" if is_woken else "assistant"

    await desk.use(Use("list_check_ins", {}), to=None)
    assert await reaches("how is it going?") == "terminal"
    assert await reaches("@assistant hello") == "assistant"
    await desk.use(Use("list_check_ins", {}), to=None)
    assert await reaches("and you?") == "assistant"
    assert await reaches("@claude-shop hello") == "terminal"
    await world.say("/checkin agent assistant", place=Place("ada", "ada", direct=True))
    assert await reaches("hello") == "assistant"
    assert await reaches("@claude-shop hello") == "terminal"
    await world.skip(86401)
    assert await reaches("hello") == "assistant"
    assert not (await desk.use(check_in(600), to="chat:thread")).ran


async def test_promise_is_blocked_once_and_then_gets_a_fallback(world, desk):
    assert (await desk.end("All done.")).for_agent == ""
    assert "schedule_check_in" in (await desk.end(PROMISE)).for_agent
    assert (await desk.end(done("There is nothing to wait for."), PROMISE)).for_person == ""
    assert world.posts() == []

    second = await desk.end("Right.", PROMISE)
    assert (second.for_agent, "10 min" in second.for_person) == ("", True)
    assert await world.waited_on() == ["“deploy it”"]
    assert (await desk.end(PROMISE)).for_agent == ""


async def test_copy_is_renewed_when_the_session_goes_on_and_is_left_once_it_is_opened(world, desk):
    async def session_for_next_turn():
        await world.skip(1)
        world.agent.will(SessionOpened("copy"), "Yes.")
        await world.say("are you there?")
        return world.agent.runs[-1].session, world.agent.runs[-1].original.transcript

    desk.is_open = False
    await desk.use(check_in(600))
    assert await session_for_next_turn() == (None, "/s1.jsonl")
    assert await session_for_next_turn() == ("copy", "/s1.jsonl")
    desk.size += 1
    assert await session_for_next_turn() == (None, "/s1.jsonl")
    assert len(world.posts("carries on here")) == 1
    desk.open_copy = Session("claude-code", "copy", desk.session["folder"], "/copy.jsonl")
    assert await session_for_next_turn() == (None, "/copy.jsonl")

    desk.size = 0
    await world.say("still there?")
    assert (world.agent.runs[-1].original, len(world.posts("history is gone"))) == (None, 1)
