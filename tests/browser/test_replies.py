import asyncio
import base64
import re

from playwright.async_api import expect

from tests.browser.visiting import PIXEL, in_the_browsers_loop, on_a_phone, on_both_sizes
from tests.support.model import Reply, call
from tests.support.waiting import until

pytestmark = in_the_browsers_loop

REPORT = f"""I read the log first.

## At a glance
**31** of 40 tables are done at [noon](time:1798200000).

## Details
| table | rows |
| --- | ---: |
| orders | {"9" * 90} |

1. see the [runbook](https://example.com/runbook), not main.py

- [x] copy the [rows][1]
- [ ] swap

[ERROR]: timeout
[WARN]: https://example.com/unused
[1]: https://example.com/rows

```sql
SELECT {"1, " * 60}1;
```

![a chart](data:image/png;base64,{PIXEL})

State: done"""


@on_both_sizes
async def test_a_reply_streams_as_markdown_and_ends_as_an_at_a_glance_card(start, model):
    visit = await start(model)
    await visit.go("settings")
    await visit.page.get_by_label("Hide details").check()
    await visit.open()
    hold = asyncio.Event()
    twice = Reply(calls=[("list_check_ins", {})] * 2)
    model.queue(twice, Reply(REPORT, thinking="The log will say.", hold=hold))
    await visit.say("how far is it?")

    await visit.sees("The log will say.", visit.writing)
    await expect(visit.writing.get_by_role("cell", name="orders")).to_be_visible()
    await expect(visit.writing.get_by_role("img", name="a chart")).to_be_visible()
    await expect(visit.writing).not_to_contain_text("State")
    assert not await visit.spills_sideways()
    hold.set()

    reply = visit.message("At a glance")
    await expect(reply.locator("footer")).to_have_text("Done")
    await expect(visit.writing).to_be_hidden()
    await expect(reply.locator(".summary time")).to_contain_text("13:00")
    await expect(reply.get_by_role("table")).to_be_hidden()
    await reply.get_by_text("Details").click()
    await expect(reply.get_by_role("link")).to_have_text(
        ["runbook", "rows", "https://example.com/unused"]
    )
    await expect(reply).to_contain_text("[ERROR]: timeout")
    await expect(reply).not_to_contain_text("[1]")
    await expect(reply.locator(".task")).to_have_text(["copy the rows", "swap"])
    await expect(reply.locator(".task").last.get_by_role("img")).to_have_accessible_name("To do")
    await expect(reply.locator("figcaption")).to_have_text("sql")
    await reply.get_by_text("Progress notes").click()
    await visit.sees("I read the log first.", reply)
    await reply.get_by_text("list_check_ins ×2").click()
    await expect(reply.get_by_role("img", name="done", exact=True)).to_have_count(2)


async def test_approvals_questions_and_failures_are_dealt_with_in_place(start, model):
    visit = await start(model)
    await visit.open()
    questions = [{"question": "Where?", "options": ["Canary", "All"]}, {"question": "Why?"}]
    model.queue(
        call("start_job", command="echo deployed"),
        call("ask_questions", questions=questions),
        Reply("out of credit", status=400),
        "I cannot go on.\n\nState: blocked",
    )
    await visit.say("deploy")
    await expect(visit.message("Approval needed")).to_contain_text("echo deployed")
    await visit.press("Reject")
    await visit.press("Canary")
    await expect(visit.page.get_by_role("radio", name="As answer")).to_be_checked()
    await visit.message("Why?").get_by_label("Your answer").fill("a hotfix")
    await visit.press("Answer", visit.message("Why?"))

    await expect(visit.message("out of credit")).to_contain_text("Failed")
    assert "rejected" in model.prompts[1].last
    assert re.search("Canary.*a hotfix", model.prompts[2].last, re.DOTALL)
    await visit.press("Retry", visit.message("out of credit"))
    await expect(visit.message("I cannot go on.").locator("footer")).to_have_text("Blocked")
    await expect(visit.page.locator(".glance")).to_have_count(0)


@on_a_phone
async def test_messages_sent_during_a_reply_are_queued_edited_cancelled_or_steered(start, model):
    visit = await start(model)
    await visit.open()
    hold = asyncio.Event()
    working = Reply("Working.", calls=[("list_check_ins", {})], hold=hold)
    model.queue(working, "First done.", Reply("Second begun.", hold=asyncio.Event()))
    await visit.say("first")
    await visit.sees("Working.")
    await expect(visit.button("Live")).to_be_visible()

    await visit.say("secnod")
    await visit.say("never mind")
    queue = visit.page.get_by_role("list", name="Queued messages").get_by_role("listitem")
    await expect(queue).to_have_count(2)
    await visit.press("Cancel queued message", queue.last)
    await visit.press("Edit queued message", queue.first)
    await visit.sheet.get_by_role("textbox").fill("second")
    await visit.press("Save")
    await visit.page.get_by_role("radio", name="Into reply").check()
    await visit.say("be brief")
    await expect(queue).to_contain_text(["second", "be brief"])
    hold.set()

    await visit.sees("Second begun.")
    assert "be brief" in model.prompts[1].last
    assert "second" in model.prompts[2].last
    await expect(visit.message("never mind")).to_contain_text("Cancelled before it was sent")
    await visit.press("Stop")
    await expect(visit.messages.last).to_contain_text(re.compile("stopped", re.IGNORECASE))
    await expect(visit.writing).to_be_hidden()


async def test_a_message_is_sent_by_keyboard_copied_edited_retried_and_reported(start, model):
    visit = await start(model)
    await visit.open()
    model.queue("The **first** answer.", "The second answer.")
    await visit.page.keyboard.type("two")
    await visit.page.keyboard.press("Shift+Enter")
    await visit.page.keyboard.type("lines\n")
    reply, mine = visit.message("first answer"), visit.messages.first
    await expect(visit.page.locator("[aria-live]")).to_contain_text("The first answer.")

    await visit.press("Copy", reply)
    await visit.sees("Copied", visit.page)
    assert await visit.page.evaluate("navigator.clipboard.readText()") == "The **first** answer."
    await visit.press("Edit", mine)
    await expect(visit.box).to_have_value("two\nlines")
    await visit.press("Retry", mine)
    await visit.sees("The second answer.")
    assert "two\nlines" in model.prompts[1].last

    await visit.press("Report", reply)
    await expect(visit.sheet.get_by_role("radio")).to_have_count(6)
    await visit.sheet.get_by_label("False or misleading").check()
    await visit.sheet.get_by_label("Note").fill("It was not first.")
    await visit.press("Send report")
    await visit.sees("Reported", visit.page)
    [report] = (await visit.api.get("/api/reports"))["reports"]
    told = report["reply"], report["reason"], report["note"]
    assert told == ("The **first** answer.", "misleading", "It was not first.")


@on_a_phone
async def test_a_new_chat_takes_an_agent_and_a_model_and_its_roster_can_change(start, model):
    visit = await start(model, agents=["builder", "reviewer"])
    model.queue(Reply("Building.", hold=asyncio.Event()), "Looks fine.")
    await visit.api.post(f"{await visit.api.new_chat()}/messages", text="build")
    await until(lambda: model.prompts)
    await visit.page.get_by_role("link", name="New chat").click()
    await expect(visit.page.get_by_role("radio", name="busy builder")).to_be_checked()
    await visit.page.get_by_role("radio", name="idle reviewer").check()
    await visit.page.get_by_text("Use another model").click()
    await visit.page.get_by_label("Model", exact=True).fill(" anthropic:careful ")
    await visit.say("review this")
    await visit.sees("Looks fine.")
    assert model.prompts[1].body["model"] == "careful"

    await visit.page.get_by_role("button", name="reviewer · anthropic:careful").click()
    await visit.press("Model of reviewer")
    await visit.sheet.get_by_role("textbox").fill("")
    await visit.press("Save")
    await visit.sheet.get_by_label("Place of builder").select_option("Lead")
    await expect(visit.sheet.get_by_label("Place of reviewer")).to_have_value("absent")
    await expect(visit.sheet).not_to_contain_text("careful")


async def test_a_sent_image_is_shown_and_a_failed_job_s_log_is_a_download(start, model, tmp_path):
    visit = await start(model)
    chat = await visit.open()
    (tmp_path / "work/plot.png").write_bytes(base64.b64decode(PIXEL))
    model.queue(call("send_file", path="plot.png"), "There it is.")
    await visit.say("plot it")
    await visit.sees("There it is.")
    await expect(visit.main.get_by_alt_text("plot.png")).to_have_js_property("naturalWidth", 1)

    await visit.api.post(f"{chat}/jobs", command="echo broken; exit 1")
    await visit.press("Full log")
    async with visit.page.expect_download() as download:
        await visit.message("The log of").get_by_role("link", name=".log").click()
    assert (await (await download.value).path()).read_text() == "broken\n"
