"""What is particular to the API providers."""

import itertools
import json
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


@pytest.mark.parametrize(
    ("backend", "status", "message"),
    [
        (ANTHROPIC, 400, "prompt is too long: 200251 tokens > 200000 maximum"),
        (ANTHROPIC, 400, "input length and `max_tokens` exceed context limit: 9 + 8 > 10"),
        (RESPONSES, 400, "Your input exceeds the context window of this model"),
        (GEMINI, 400, "The input token count (9) exceeds the maximum number of tokens allowed (8)"),
        (CHAT, 400, "This model's maximum context length is 8192 tokens"),
        (CHAT, 400, "Prompt length of 5016 is longer than the maximum model length of 4096"),
        (CHAT, 400, "However, the model's context length is only 16384 tokens"),
        (CHAT, 400, "request (9000 tokens) exceeds the available context size (8192 tokens)"),
        (CHAT, 500, "Context size has been exceeded"),
        (CHAT, 500, "the input length exceeds the context length"),
        (CHAT, 400, "the prompt is longer than the context length currently available"),
    ],
)
async def test_a_full_context_is_told_from_other_failures(bench, status, message):
    others = [
        Reply("context deadline exceeded", status=status),
        Reply("Too many tokens", status=429),
    ]
    bench.model.queue(Reply(message, status=status), *others)
    with pytest.raises(RunnerError) as full:
        await bench.play()
    assert (full.value.context_full, full.value.retryable) == (True, False)
    assert message in str(full.value)
    for other in others:
        with pytest.raises(RunnerError, match=other.text) as failure:
            await bench.play()
        assert not failure.value.context_full


@pytest.mark.parametrize("backend", [CHAT])
@pytest.mark.parametrize(
    "body",
    [
        {"error": "no tools here"},
        {"detail": "no tools here"},
        {"object": "error", "message": "no tools here"},
        {"error": {"message": "Provider returned error", "metadata": {"raw": "no tools here"}}},
        [{"error": {"message": "no tools here"}}],
    ],
)
async def test_a_server_s_own_reason_is_kept_whatever_its_shape(bench, body):
    bench.model.queue(Reply(status=400, body=body))
    with pytest.raises(RunnerError, match="no tools here"):
        await bench.play()


async def test_each_turn_s_request_begins_with_the_last_one_s_history(bench):
    def history(**arguments):
        return [Exchange("Build it.", (ToolUse("start_job", arguments, "Job 1."),), "Started.")]

    look = Exchange("Look.", (ToolUse("job_output", {}, "3/4"),), "Nearly.")
    bench.model.queue("Nearly.", call("schedule_check_in"), "Done.")
    await bench.play("Look, at 10:00.", history=history(command="make", host="a"))
    await bench.runner.close()
    bench.restart()
    await bench.play("Look, at 10:20.", history=[*history(host="a", command="make"), look])

    key = {"responses": "input", "gemini": "contents"}.get(bench.model.prompts[0].api, "messages")
    first, *later = (cached_part(prompt.body) for prompt in bench.model.prompts)
    prefix = first.pop(key)[:-1]
    assert "Started." in json.dumps(prefix[-1])
    for body in later:
        assert json.dumps(body.pop(key)[: len(prefix)]) == json.dumps(prefix)
        assert json.dumps(body) == json.dumps(first)


def cached_part(body):
    """Without what only steers the cache."""
    options = ("cache_control", "prompt_cache_options")

    def unmarked(pairs):
        return {key: value for key, value in pairs if key not in options}

    return json.loads(json.dumps(body), object_pairs_hook=unmarked)


@pytest.mark.parametrize("backend", [ANTHROPIC])
async def test_anthropic_is_asked_to_cache_tools_instructions_and_history(bench):
    bench.model.queue(call("schedule_check_in"), "Set.")
    await bench.play(history=[Exchange("One.", reply="Two."), Exchange("Three.", reply="Four.")])
    for body in (prompt.body for prompt in bench.model.prompts):
        blocks = [block for message in body["messages"] for block in message["content"]]
        [end] = [block for block in blocks if "cache_control" in block]
        assert end["text"] == "Four."
        marked = (body["tools"][-1], body["system"][-1], end, body)
        assert [each["cache_control"]["ttl"] for each in marked] == ["1h", "1h", "1h", "5m"]


async def test_files_are_read_and_searched_through_the_guard(bench):
    (bench.workdir / "train.log").write_text("loss 0.25\n")
    for path in (bench.workdir / ".env", bench.home / "api-token", bench.folder / "outside"):
        path.write_text("loss of a secret")
    reads = map(bench.read, ("train.log", ".env", bench.home / "api-token", "../outside"))
    bench.refusal = "No."
    bench.model.queue(*reads, bench.search("LOSS", "."), "Done.")

    await bench.play()

    log, env, token, outside, found = (prompt.results[0] for prompt in bench.model.prompts[1:])
    assert "1: loss 0.25" in log and "train.log:1: loss 0.25" in found
    assert "off limits" in env and "off limits" in token and "No." in outside
    assert "of a secret" not in bench.model.prompts[-1].text
    assert bench.approvals == [f"Read {bench.folder / 'outside'}"]


@pytest.mark.parametrize("backend", [CHAT])
async def test_an_agent_without_read_is_offered_no_file_tool(bench):
    bench.allow_only("schedule_check_in")
    bench.model.queue("Hello.")
    await bench.play()
    assert bench.model.prompts[0].tools == ["schedule_check_in"]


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
