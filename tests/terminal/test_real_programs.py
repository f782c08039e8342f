"""Both endings, on the real programs: an idle terminal wakes, and a closed one goes on in chat."""

import re
import shutil

import pytest

from tests.support.chat import stand_in
from tests.support.model import call
from tests.support.programs import missing
from tests.terminal.programs import ClaudeCode, Codex, Script


@pytest.fixture(params=[ClaudeCode, Codex], ids=lambda kind: kind.name)
async def program(request, tmp_path, terminal, model):
    if not shutil.which("tmux"):
        missing("tmux is not installed")
    program = request.param(tmp_path, model, terminal.env)
    yield program
    await program.clean_up()


@pytest.fixture
async def slack(terminal):
    async with stand_in("slack") as chat:
        yield chat
        await terminal.close()


@pytest.mark.timeout(300)
async def test_open_terminal_is_woken_and_a_closed_one_goes_on_in_chat(
    program, terminal, model, slack
):
    script, ada = Script(model), slack.person("Ada")
    direct = await slack.direct(ada)
    assert (await terminal.run("setup", program.name, **program.env)).code == 0
    await terminal.serve(**program.env, **slack.env(""), CHECKBACK_OPERATORS=f"slack:{ada.id}")
    await slack.connected()

    script.will(
        "The walrus is deploying. I'll check back in a minute.",
        call("schedule_check_in", delay_seconds=1, waiting_on="the deploy"),
        "It is set.",
        call("start_job", command=f"while [ ! -e {terminal.folder}/go ]; do sleep 0.1; done"),
        "The deploy is through, and the tests have begun.\nState: done",
    )
    await program.open()
    await program.type("deploy the walrus")
    approval = await slack.expect(direct, "May I run", within=60)
    await slack.press(approval, "Approve", ada)
    await program.expect("the tests have begun")
    assert (await slack.expect(direct, "the tests have begun")).pinged == [ada.id]
    assert "no check-in is set" in script.prompts[1].last
    assert "[Check-in due]" in script.prompts[3].last
    assert not slack.shown(direct, "carries on here")

    await program.close()
    [record] = program.settings.glob(program.records)
    as_it_was_left = record.read_bytes()
    script.will("The tests passed.\nState: done", "It was a walrus.")
    terminal.let_jobs_end()
    assert (await slack.expect(direct, "The tests passed", within=60)).pinged == [ada.id]
    await slack.say(direct, ada, "what did we deploy?")
    await slack.expect(direct, "It was a walrus", within=60)
    for heard in ("deploy the walrus", "The walrus is deploying", "The tests passed"):
        assert heard in script.prompts[-1].text

    assert record.read_bytes() == as_it_was_left

    [notice] = slack.shown(direct, "carries on here")
    script.will("Welcome back.")
    await program.open(*re.search(r"&& \w+ (\S+) (\S+)", notice.text).groups())
    await program.expect("the tests have begun")
    await program.type("where are we now")
    await program.expect("Welcome back.")
    for heard in ("deploy the walrus", "The tests passed", "It was a walrus"):
        assert heard in script.prompts[-1].text + script.prompts[-1].system
