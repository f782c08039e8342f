"""What is particular to ACP: its requests for permission, its sessions, and agents that differ."""

import asyncio
import base64
import re
from dataclasses import replace

import pytest

from core.ports.runner import (
    Exchange,
    File,
    Program,
    RunnerError,
    SessionOpened,
    TextDelta,
    ToolFinished,
    ToolStarted,
)
from tests.runners.bench import ACP, INSTRUCTIONS, stop
from tests.runners.test_contract import PIXEL
from tests.support.model import Reply, call
from tests.support.waiting import until

pytestmark = pytest.mark.parametrize("backend", [ACP])

ALLOWED, REJECTED = "ALLOW_ONCE", "REJECT_ONCE"


def lacking(bench, capabilities):
    program = replace(bench.agent.program, env=(("AGENT_LACKS", capabilities),))
    bench.agent = replace(bench.agent, program=program)


def act(kind, title="Do it", paths=(), content=(), **arguments):
    places = [{"path": str(path)} for path in paths]
    described = {"locations": places, "content": content, "rawInput": arguments or {"n": 1}}
    return call("act", title=title, kind=kind, **described)


def diff(path, old, new):
    return [{"type": "diff", "path": str(path), "oldText": old, "newText": new}]


def verdicts(bench):
    return [prompt.results[0] for prompt in bench.model.prompts[1:]]


async def test_each_kind_of_request_is_shown_whole_allowed_or_refused(bench):
    work, outside = bench.workdir, bench.folder / "notes.txt"
    cases = [  # the request, the verdict, and what the operator is shown
        (act("execute", command="make", description="Build"), ALLOWED, "make"),
        (act("execute", command=["ls", "a b"], cwd=str(work)), ALLOWED, "ls 'a b'"),
        (act("execute", command="ls", workdir="sub"), ALLOWED, f"cd {work}/sub\nls"),
        (act("execute", command="ls", env={"A": 1}), ALLOWED, 'ls\n# With {"env": {"A": 1}}'),
        (act("execute", "ls"), ALLOWED, "# The agent does not give the command itself.\nls\n"),
        (act("execute", "checkback_schedule_check_in", command="rm x"), ALLOWED, "rm x"),
        (
            act("edit", content=diff("a", "1\n2\n", "1\n3\n")),
            ALLOWED,
            "Edit a\n@@ -1,2 +1,2 @@\n 1",
        ),
        (act("edit", content=diff(".env", None, "A=1")), REJECTED, None),
        (act("delete", "Remove", ["a"]), ALLOWED, "Remove\na\n"),
        (act("move", paths=["a", bench.home / "b"]), REJECTED, None),
        (act("read", paths=["a"]), ALLOWED, None),
        (act("read", paths=[outside]), ALLOWED, f"Read {outside}"),
        (act("read", paths=[".env"]), REJECTED, None),
        (act("read", paths=["a\0"]), REJECTED, None),
        (act("search", "Grep", ["."], pattern="x"), ALLOWED, 'Grep\n.\n{\n  "pattern": "x"\n}'),
        (act("fetch", "Fetch", url="u"), ALLOWED, 'Fetch\n{\n  "url": "u"\n}'),
        (act("other", "checkback_not_ours"), ALLOWED, "checkback_not_ours\n"),
    ]
    bench.model.queue(*(request for request, _, _ in cases), "Done.")

    assert await bench.play() == "Done."

    assert verdicts(bench) == [verdict for _, verdict, _ in cases]
    expected = [shown for _, _, shown in cases if shown]
    pairs = zip(bench.approvals, expected, strict=True)
    assert [(got, begins) for got, begins in pairs if not got.startswith(begins)] == []
    assert bench.approvals[:2] == expected[:2]
    assert [e.name for e in bench.seen(ToolStarted)[5:8]] == ["shell", "edit", "edit"]
    failed = [event.result.failed for event in bench.seen(ToolFinished)]
    assert failed == [verdict == REJECTED for _, verdict, _ in cases]


async def test_a_profile_refuses_unasked_and_the_agent_is_told_why(bench):
    bench.allow_only("schedule_check_in")
    ends = call("quit", stopReason="end_turn")
    bench.model.queue(act("execute", command="ls"), act("edit", paths=["a"]), ends)
    bench.model.queue(act("read", paths=["a"]), call("schedule_check_in"), "I may not.")

    assert await bench.play() == "I may not."

    assert not bench.approvals
    assert not bench.model.prompts[0].tool("read_file")
    assert "may not run commands" in bench.model.prompts[3].last
    [mark] = re.findall(r"mark is (\[\w+\])", bench.model.prompts[0].last)
    told = f"{mark} Checkback did not allow 'Do it': This agent may not read"
    assert told in bench.model.prompts[-1].last


async def test_stopping_withdraws_a_waiting_request(bench):
    answer = asyncio.Future()
    bench.refusal = lambda: answer
    bench.model.queue(act("execute", command="make"))
    turn = bench.begin()
    await until(lambda: bench.approvals)
    await stop(turn)
    assert (answer.cancelled(), len(bench.model.prompts), bench.processes()) == (True, 1, [])


async def test_an_agent_that_only_loads_is_instructed_once_and_its_replay_is_ignored(bench):
    lacking(bench, "resume systemPrompt")
    bench.model.otherwise = Reply("Yes.")
    await bench.play("One.")
    [opened] = bench.seen(SessionOpened)
    history = [Exchange("One.", reply="Yes.")]

    assert await bench.play("Two.", session=opened.session, history=history) == "Yes."
    assert bench.seen(TextDelta) == [TextDelta("Yes.")]
    text = bench.model.prompts[-1].text
    assert (text.count(INSTRUCTIONS), text.count("One.")) == (1, 1)

    await bench.play("Three.", session=opened.session, instructions="Be brief.")
    assert "Be brief." in bench.model.prompts[-1].last
    assert ("assistant", "Yes.") in bench.model.prompts[-1].messages

    await bench.play("Four.", session=f"{opened.session}-gone", history=history)
    assert '{"you_replied": "Yes."}' in bench.model.prompts[-1].last
    assert INSTRUCTIONS in bench.model.prompts[-1].last


async def test_an_agent_with_no_sessions_or_images_gets_the_history_and_a_note(bench):
    lacking(bench, "resume load image")
    image = File("dot.png", "image/png", bench.home / "dot.png")
    image.path.write_bytes(base64.b64decode(PIXEL))
    bench.model.queue(Reply("I see no", [("quit", {"stopReason": "max_tokens"})]))

    reply = await bench.play(session="a b c", history=[Exchange("Earlier.")], files=[image])

    assert reply == "I see no\n\n(helper stopped early: it reached its limit of tokens.)"
    [prompt] = bench.model.prompts
    assert ("Earlier." in prompt.last, "you cannot see" in prompt.last) == (True, True)
    assert PIXEL[:20] not in str(prompt.body)
    assert not bench.seen(SessionOpened)


@pytest.mark.parametrize(
    ("lacks", "change", "step", "words", "retryable"),
    [
        ("", {"program": Program(("no-such-agent",))}, None, "'no-such-agent' is not a", False),
        ("", {"program": Program(("true",), (("A", "${UNSET}"),))}, None, "UNSET is not", False),
        ("", {"program": Program(("sh", "-c", "echo Usage >&2"))}, None, "edly: Usage", True),
        ("", {"model": "large"}, None, "no choice of model", False),
        ("version", {}, None, "version 99", False),
        ("login", {}, None, "not signed in", False),
        ("", {}, call("quit", why="Out of memory"), "unexpectedly: Out of memory", True),
        ("", {}, call("quit", stopReason="refusal"), "refused to go on", False),
    ],
)
async def test_a_failure_names_its_cause(bench, lacks, change, step, words, retryable):
    lacking(bench, lacks)
    bench.agent = replace(bench.agent, **change)
    bench.model.queue(step)
    with pytest.raises(RunnerError, match=words) as failure:
        await bench.play()
    assert (failure.value.retryable, bench.processes()) == (retryable, [])
