"""The page with the real Claude Code behind it, and the scripted model behind that."""

import asyncio

from playwright.async_api import expect

from tests.browser.visiting import in_the_browsers_loop
from tests.support.model import Reply, call
from tests.support.waiting import until

pytestmark = in_the_browsers_loop


async def test_it_reads_an_upload_asks_to_run_checks_back_and_is_stopped(start, model, tmp_path):
    visit = await start(
        model,
        CHECKBACK_MODEL="claude-native",
        CLAUDE_CODE_TMPDIR=tmp_path,
        # Whatever it would fetch from elsewhere ends at our own server.
        HTTPS_PROXY=model.url,
        NO_PROXY="127.0.0.1",
    )
    chat = await visit.open()
    hold = asyncio.Event()
    model.queue(
        call("Bash", command="echo migrating | tee begun"),
        call("Write", file_path=str(tmp_path / "work/notes.md"), content="skip the backup\n"),
        call(
            "schedule_check_in", delay_seconds=600, waiting_on="the migration", reason="it is big"
        ),
        Reply("It has **begun**.\n\nState: waiting", thinking="Ten minutes will do.", hold=hold),
    )
    plan = {"name": "plan.txt", "mimeType": "text/plain", "buffer": b"forty tables, in order"}
    await visit.attach("Files", plan)
    await visit.say("run the migration")

    await visit.press("Approve", visit.message("echo migrating | tee begun"))
    await visit.press("Reject", visit.message("skip the backup"))
    await visit.sees("Ten minutes will do.", visit.writing)
    await visit.sees("It has begun.", visit.writing)
    hold.set()
    reply = visit.message("It has begun.")
    await expect(reply).to_contain_text("Working in background")
    assert "forty tables, in order" in model.prompts[0].last
    assert (tmp_path / "work/begun").read_text() == "migrating\n"
    assert not (tmp_path / "work/notes.md").exists()
    await visit.sees("Bash, Write, schedule_check_in", reply)

    model.queue(Reply("31 of 40 are done.", hold=asyncio.Event()))
    await visit.press("Check now")
    await visit.sees("31 of 40 are done.", visit.writing)
    assert "the migration" in model.prompts[-1].last
    assert "tee begun" in str(model.prompts[-1].body), "it is the same session"
    await visit.press("Stop")
    await expect(visit.writing).to_be_hidden()
    await until(lambda: model.abandoned)
    assert (await visit.api.get(f"{chat}/check-ins"))["check_ins"] == []
    await expect(visit.button("Looking now")).to_be_hidden()
    await expect(reply).not_to_contain_text("Working in background")
