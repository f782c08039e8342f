"""What is particular to the API providers."""

import itertools
import socket
import subprocess
import sys
from dataclasses import replace

import pytest

from core.ports.runner import Exchange, File, RunnerError, ToolUse
from runners.api.turn import MAX_STEPS
from tests.runners.bench import APIS
from tests.support.model import Reply, call

ANTHROPIC, RESPONSES, CHAT, GEMINI = APIS


@pytest.fixture(params=APIS)
def backend(request):
    return request.param


async def test_a_ragged_history_alternates_and_has_no_empty_part(bench):
    uses = (ToolUse("start_job", {"command": "make"}, ""), ToolUse("9 odd.name", {}, "No."))
    history = [
        Exchange("", reply="A reminder."),
        Exchange("Build it.", uses),
        Exchange(" \n", reply=" "),
        Exchange("Well?"),
    ]
    bench.model.queue("Built.")

    await bench.play("And now?", history=history)

    [prompt] = bench.model.prompts
    assert [role for role, _ in prompt.messages] == [
        *("user", "assistant"),
        *("user", "call", "result", "call", "result", "assistant"),
        *("user", "assistant") * 2,
        "user",
    ]
    assert all(text.strip() for _, text in prompt.messages)
    assert prompt.last == "And now?"
    assert "tool_9_odd_name" in prompt.text
    if prompt.api == "gemini":
        contents = prompt.body["contents"]
        assert all(a["role"] != b["role"] for a, b in itertools.pairwise(contents))
        calls = [part for each in contents for part in each["parts"] if "functionCall" in part]
        assert [bool(part["thoughtSignature"]) for part in calls] == [True, True]


@pytest.mark.parametrize(("backend", "signature"), [(ANTHROPIC, "signed"), (GEMINI, "c2ln")])
async def test_signed_thinking_goes_back_with_the_tool_s_result(bench, signature):
    bench.model.queue(Reply(calls=[("schedule_check_in", {})], thinking="Hmm."), "Set.")
    await bench.play()
    assert f"'{signature}'" in str(bench.model.prompts[1].body)


@pytest.mark.parametrize("backend", [ANTHROPIC, RESPONSES, GEMINI])
async def test_half_a_reply_is_a_failure_to_retry(bench):
    bench.model.queue(Reply("The build is not green.", cut=True))
    with pytest.raises(RunnerError, match="broke off") as failure:
        await bench.play()
    assert failure.value.retryable


async def test_an_empty_reply_is_a_reply(bench):
    bench.model.queue(Reply("Before.", [("schedule_check_in", {})]), "")
    assert await bench.play() == ""
    assert len(bench.model.prompts) == 2


@pytest.mark.parametrize("backend", [ANTHROPIC, RESPONSES, CHAT])
@pytest.mark.parametrize("arguments", ['{"delay_seconds": 6', "[600]"])
async def test_malformed_arguments_go_back_to_the_model(bench, arguments):
    bench.model.queue(Reply(calls=[("schedule_check_in", arguments)]), "Sorry.")
    assert await bench.play() == "Sorry."
    assert not bench.calls
    assert "one JSON object" in bench.model.prompts[1].results[0]
    assert ("call", "schedule_check_in {}") in bench.model.prompts[1].messages


@pytest.mark.parametrize("backend", [GEMINI])
async def test_steps_are_bounded_and_steering_is_not_taken_for_a_step_that_never_comes(bench):
    def again(_):
        bench.steering.append("Enough.")
        return call("schedule_check_in")

    bench.model.otherwise = again
    with pytest.raises(RunnerError, match=f"{MAX_STEPS} steps") as failure:
        await bench.play()
    assert not failure.value.retryable
    assert (len(bench.model.prompts), bench.steering) == (MAX_STEPS, ["Enough."])


async def test_an_unknown_model_is_final_and_a_rate_limit_says_when_to_retry(bench):
    bench.model.queue(Reply("No such model.", status=404), Reply("Slow down.", status=429))
    with pytest.raises(RunnerError, match=r"No such model.*CHECKBACK_MODEL") as unknown:
        await bench.play()
    with pytest.raises(RunnerError, match="rate-limited") as limited:
        await bench.play()
    assert not unknown.value.retryable
    assert (limited.value.retryable, limited.value.retry_after) == (True, 7)


async def test_a_server_that_is_down_is_named_and_can_be_retried(bench, monkeypatch):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unheard.getsockname()[1]}"
        for name in bench.model.env(APIS[bench.backend]):
            if name.endswith("_URL"):
                monkeypatch.setenv(name, url)
        with pytest.raises(RunnerError, match=url) as failure:
            await bench.play()
    assert failure.value.retryable


@pytest.mark.parametrize("blank", [False, True])
async def test_a_missing_key_is_named(bench, monkeypatch, blank):
    monkeypatch.delenv("GEMINI_API_KEY", raising=False)
    url, key = bench.model.env(APIS[bench.backend])
    monkeypatch.delenv(url)
    monkeypatch.setenv(key, "") if blank else monkeypatch.delenv(key)
    assert f"set {key} in .env" in await bench.runner.check(bench.agent)


@pytest.mark.parametrize("backend", [CHAT])
@pytest.mark.parametrize("blank", [False, True])
async def test_a_compatible_server_needs_no_key(bench, monkeypatch, blank):
    monkeypatch.setenv("OPENAI_API_KEY", "") if blank else monkeypatch.delenv("OPENAI_API_KEY")
    bench.model.queue("Hello.")
    assert await bench.play() == "Hello."


@pytest.mark.parametrize("backend", [CHAT])
@pytest.mark.parametrize("model", ["gpt-6", "gemini:flash", "anthropic:", "test"])
async def test_a_wrong_model_string_says_how_to_write_one(bench, model):
    assert "anthropic:NAME" in await bench.runner.check(replace(bench.agent, model=model))


async def test_a_pdf_goes_as_content_where_it_is_taken_and_a_lost_file_is_said_to_be(bench):
    report = File("report.pdf", "application/pdf", bench.home / "report.pdf")
    report.path.write_bytes(b"%PDF-1.7\0")
    bench.model.queue("Read.")
    await bench.play(files=[report, File("gone.png", "image/png", bench.home / "gone")])
    [prompt] = bench.model.prompts
    assert ("JVBERi0xLjcA" in str(prompt.body)) == (bench.backend != CHAT)
    assert "It cannot be read" in prompt.last


def test_importing_the_runners_loads_no_sdk():
    script = (
        "import sys, runners.api.runner, runners.claude.runner, runners.codex.runner;"
        "print(*{'pydantic_ai', 'claude_agent_sdk', 'codex_cli_bin', 'mcp'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-I", "-c", script], text=True) == "\n"
