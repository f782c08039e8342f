"""Files that came with a message, on every back end."""

import base64
import json

import pytest
from PIL import Image

from core.ports.runner import Exchange, File, RunnerError, SessionOpened, Tool, ToolResult
from core.secrets import Secrets
from tests.runners.bench import APIS, CHAT_TOKEN, CODEX, NATIVES, SCHEMA
from tests.support.model import Reply, call

every_backend = pytest.mark.parametrize("backend", [*APIS, *NATIVES])

PNG = "iVBORw0KGgo"  # how one begins in base64
SECRETS = Secrets(values=[CHAT_TOKEN])


def screenshot(bench):
    """Its sender has its type wrong."""
    Image.new("RGB", (64, 64), "red").save(bench.home / "shot", "PNG")
    return File("shot.jpg", "image/jpeg", bench.home / "shot")


def images_in(prompt):
    return json.dumps(prompt.body).count(PNG)


@every_backend
async def test_earlier_files_are_still_there_and_a_tool_can_show_an_image(bench):
    log = File("build.log", "text/plain", bench.home / "log")
    log.path.write_text(f"began with {CHAT_TOKEN}\n{'filler ' * 9000}\nended badly", "utf-16")
    history = [Exchange("Look.", reply="Seen.", files=(shot := screenshot(bench), log))]

    async def show(_):
        return ToolResult("That is it.", files=(shot,))

    bench.on_call = show
    bench.model.queue(call("schedule_check_in"), "It is red.")
    await bench.play("What colour?", history=history, secrets=SECRETS)

    first, second = bench.model.prompts
    assert (images_in(first), images_in(second)) == (1, 2)
    assert "image/jpeg" not in json.dumps(first.body.get("messages") or first.body)
    assert "began with [secret]" in first.text and "ended badly" in first.text
    assert first.text.count("filler") < 1200


@every_backend
async def test_a_model_that_takes_no_images_gets_a_note_on_the_next_try(bench):
    refusal = Reply("image input is not supported", status=400 if bench.backend == CODEX else 500)
    bench.model.otherwise = lambda prompt: refusal if images_in(prompt) else "I cannot see it."
    files = [screenshot(bench)]
    with pytest.raises(RunnerError) as failure:
        await bench.play(files=files)
    assert failure.value.retryable
    session = next((event.session for event in bench.seen(SessionOpened)), None)
    assert await bench.play(files=files, session=session) == "I cannot see it."
    assert "which you cannot see" in bench.model.prompts[-1].last


@pytest.mark.parametrize("backend", ["openai-chat:local"])
async def test_a_refusal_is_tried_again_only_if_an_image_was_sent(bench):
    bench.model.otherwise = Reply("this model does not support image input", status=400)
    for retryable in (True, False):
        with pytest.raises(RunnerError) as failure:
            await bench.play(files=[screenshot(bench)])
        assert failure.value.retryable is retryable


@pytest.mark.parametrize("backend", ["openai-chat:local"])
async def test_a_history_with_files_stays_a_prefix(bench):
    Image.effect_noise((2400, 300), 80).save(bench.home / "wide", "PNG")
    wide = File("wide.png", "image/png", bench.home / "wide")
    history = [Exchange("Look.", reply="Seen.", files=(wide,))]
    bench.model.otherwise = "Yes."
    await bench.play(history=history)
    await bench.play(history=[*history, Exchange("More.")], files=[screenshot(bench)])
    first, second = (prompt.body["messages"] for prompt in bench.model.prompts)
    assert first[:-1] == second[: len(first) - 1]
    assert base64.b64encode(wide.path.read_bytes()).decode() not in str(first)
    assert str(first).count("data:image/jpeg") == 1


@pytest.mark.parametrize("backend", ["openai-chat:local"])
async def test_a_tool_is_offered_from_the_step_at_which_it_is_of_use(bench):
    async def note(_):
        bench.calls.append({})
        return ToolResult("A file came.")

    async def is_of_use():
        return bool(bench.calls)

    tools = [Tool("ask", "Ask.", SCHEMA, note), Tool("later", "Read.", SCHEMA, note, is_of_use)]
    bench.model.queue(call("ask"), "So.")
    await bench.play(tools=tools)
    assert [prompt.tool("later") for prompt in bench.model.prompts] == [None, "later"]


@pytest.mark.parametrize("backend", ["openai-chat:local", CODEX])
async def test_reading_and_searching_give_no_secret_away(bench):
    (bench.workdir / "notes").write_text(f"key {CHAT_TOKEN}\n{'x' * 1990}{CHAT_TOKEN}")
    searches = [bench.search(text, ".") for text in ("key", CHAT_TOKEN[:9])]
    bench.model.queue(bench.read("notes"), *searches, "Done.")
    await bench.play(secrets=SECRETS)
    read, found, guessed = (prompt.results[0] for prompt in bench.model.prompts[1:])
    assert "key [secret]" in read and "key [secret]" in found and "Nothing" in guessed
    assert CHAT_TOKEN[:5] not in read
