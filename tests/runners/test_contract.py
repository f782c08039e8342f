"""What the engine relies on, from every API provider, both real CLIs and an ACP agent."""

import asyncio
import base64

import pytest
from genai_prices import Usage, calc_price

from core.ports.runner import (
    Exchange,
    File,
    RunnerError,
    SessionOpened,
    TextDelta,
    ThinkingDelta,
    TokensUsed,
    ToolFinished,
    ToolResult,
    ToolStarted,
    ToolUse,
)
from tests.runners.bench import ACP, APIS, CLAUDE, CODEX, INSTRUCTIONS, NATIVES, stop
from tests.support.model import Reply, call
from tests.support.model_wire import TOKENS_CACHED, TOKENS_IN, TOKENS_OUT
from tests.support.waiting import until

pytestmark = pytest.mark.parametrize("backend", [*APIS, *NATIVES, ACP])

PIXEL = (
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAA"  # a PNG
    "DUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
)


def check_ins(*delays, text=""):
    return Reply(text, [("schedule_check_in", {"delay_seconds": delay}) for delay in delays])


def tokens(bench):
    used = bench.seen(TokensUsed)
    return sum(event.input for event in used), sum(event.output for event in used)


def list_price(model):
    usage = Usage(input_tokens=TOKENS_IN, output_tokens=TOKENS_OUT, cache_read_tokens=TOKENS_CACHED)
    return None if model == "local" else float(calc_price(usage, model).total_price)


async def test_a_check_in_is_scheduled_and_wakes_the_agent_after_a_restart(bench):
    bench.model.queue(check_ins(600, text="Let me see."), "I'll check back.", "It is green.")
    assert await bench.runner.check(bench.agent) is None
    assert await bench.play("Watch the build.") == "I'll check back."

    [started], [finished] = bench.seen(ToolStarted), bench.seen(ToolFinished)
    assert (started.name, started.arguments) == ("schedule_check_in", {"delay_seconds": 600})
    assert finished == ToolFinished(started.call_id, ToolResult("Check-in 1 is set."))
    assert tokens(bench) == (2 * TOKENS_IN, 2 * TOKENS_OUT)
    first, second = bench.model.prompts
    assert INSTRUCTIONS in first.system
    assert "Check-in 1 is set." in second.results[0]
    assert not bench.approvals

    use = ToolUse(started.name, started.arguments, finished.result.text)
    posted = Exchange("", reply="Reminder: stand-up.")
    history = [Exchange("Watch the build.", (use,), "I'll check back."), posted]
    session = next((event.session for event in bench.seen(SessionOpened)), None)
    await bench.runner.close()
    bench.restart()
    reply = await bench.play("Check-in due.", history=history, session=session, unseen=[posted])

    assert reply == "It is green."
    assert tokens(bench) == (TOKENS_IN, TOKENS_OUT)
    [used] = bench.seen(TokensUsed)
    assert (used.cached, used.cost) == (TOKENS_CACHED, list_price(used.model))
    woken = bench.model.prompts[-1]
    assert "Check-in due." in woken.last
    assert ("assistant", "I'll check back.") in woken.messages
    for words in ("Watch the build.", "Check-in 1 is set.", "Reminder: stand-up."):
        assert woken.text.count(words) == 1
    assert woken.tool("schedule_check_in")


async def test_text_streams_and_what_is_said_during_the_last_step_is_left_for_later(bench):
    hold = asyncio.Event()
    bench.model.queue(Reply("Café at 3 ✅", thinking="Hmm.", hold=hold))
    turn = bench.begin()
    await until(lambda: "".join(event.text for event in bench.seen(TextDelta)) == "Café at 3 ✅")
    bench.steering.append("One more thing.")
    hold.set()

    assert await turn == "Café at 3 ✅"
    assert bench.seen(ThinkingDelta) == [ThinkingDelta("Hmm.")]
    assert bench.steering == ["One more thing."]


async def test_tools_run_one_at_a_time_and_steering_and_failures_reach_the_next_step(bench):
    happened = []

    async def slowly(arguments):
        delay = arguments["delay_seconds"]
        happened.append(delay)
        bench.steering.append(f"Use staging {delay}.")
        await asyncio.sleep(0.05)  # time for another call to begin, if one could
        happened.append("end")
        if delay == 3:
            raise RuntimeError("a bug in the tool")
        return ToolResult("Too soon.", failed=True) if delay == 1 else ToolResult("It is set.")

    bench.on_call = slowly
    bench.model.queue(check_ins(1, 200, 3), "Staging it is.")

    assert await bench.play() == "Staging it is."
    order = happened[::2]
    assert (sorted(order), happened[1::2]) == ([1, 3, 200], ["end"] * 3)
    first, second = bench.model.prompts
    if bench.backend == CODEX:  # it keeps no order within a step, so its model is told to make one
        assert first.body["parallel_tool_calls"] is False
        assert "run in no fixed order" in first.system
    else:
        assert order == [1, 200, 3]
    delays = {event.call_id: event.arguments["delay_seconds"] for event in bench.seen(ToolStarted)}
    failed = {delays[event.call_id]: event.result.failed for event in bench.seen(ToolFinished)}
    assert failed == {1: True, 200: False, 3: True}
    words = ("Too soon.", "It is set.", "failed inside Checkback")
    assert all(each in result for each, result in zip(words, second.results, strict=True))
    assert all(f"Use staging {delay}." in second.last for delay in order)


async def test_an_unknown_tool_is_the_model_s_to_put_right(bench):
    bench.model.queue(call("make_coffee"), "I cannot.")
    assert await bench.play() == "I cannot."
    assert "make_coffee" in bench.model.prompts[1].results[0]


async def test_stopping_hangs_up_on_the_model(bench):
    bench.model.queue(Reply("Once upon a time", hold=asyncio.Event()))
    turn = bench.begin()
    await until(lambda: TextDelta("time") in bench.seen(TextDelta))
    await stop(turn)
    await until(lambda: bench.model.abandoned)
    assert not bench.processes()


async def test_stopping_ends_a_tool_that_waits_for_a_person(bench):
    answer = asyncio.Future()
    bench.on_call = lambda _: answer
    bench.model.queue(check_ins(60, 120))
    turn = bench.begin()
    await until(lambda: bench.calls)
    assert bench.seen(ToolStarted)
    await stop(turn)
    assert answer.cancelled()
    assert (len(bench.calls), len(bench.model.prompts)) == (1, 1)
    assert not bench.processes()


@pytest.mark.parametrize(
    ("status", "retryable", "words"),
    [(401, False, "_API_KEY"), (400, False, "No good"), (500, True, "")],
)
async def test_a_model_error_is_one_line_and_is_left_to_the_engine(bench, status, retryable, words):
    bench.model.otherwise = Reply("No\ngood.", status=status)
    with pytest.raises(RunnerError) as failure:
        await bench.play()
    assert failure.value.retryable is retryable
    assert words in str(failure.value)
    assert "\n" not in str(failure.value)
    if (bench.backend, status) != (CLAUDE, 400):  # it asks again, each time with fewer features
        assert len(bench.model.prompts) == 1


async def test_attachments_reach_the_model_as_content_as_text_or_by_path(bench):
    files = []
    for name, media_type, data in [
        ("dot.png", "image/png", base64.b64decode(PIXEL)),
        ("notes.csv", "application/vnd.ms-excel", "\ufeffcafé;3".encode()),
        ("dump.zip", "application/zip", b"PK\0\0"),
    ]:
        files.append(File(name, media_type, bench.home / name))
        files[-1].path.write_bytes(data)
    bench.model.queue("Seen.")

    await bench.play("What are these?", files=files)

    [prompt] = bench.model.prompts
    assert PIXEL[:20] in str(prompt.body)
    for words in ("```\ncafé;3\n```", str(bench.home / "dump.zip"), "What are these?"):
        assert words in prompt.last
