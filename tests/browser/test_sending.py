"""Whatever happens on the way, each message arrives once and in order, or says why it has not."""

import asyncio
import os
import re
import signal

from playwright.async_api import expect

from tests.browser.visiting import FILES_STORED, Visit, in_the_browsers_loop, on_a_phone
from tests.support.model import Reply
from tests.support.service import CHATS, ServeProcess
from tests.support.waiting import until

pytestmark = in_the_browsers_loop

NOTES = {"name": "notes.txt", "mimeType": "text/plain", "buffer": b"the port is 8080"}


def unsent(visit):
    return visit.page.get_by_role("list", name="Unsent messages").get_by_role("listitem")


async def stores_files(visit, count):
    await until(lambda: visit.page.evaluate(f"{FILES_STORED}.then((n) => n === {count})"))


async def said(api, chat):
    return [m for m in (await api.get(f"{chat}/messages"))["messages"] if m["kind"] == "person"]


async def test_a_frozen_service_a_closed_tab_and_a_frozen_tab_lose_and_double_nothing(
    device, stack, tmp_path
):
    serve = await stack.enter_async_context(ServeProcess(tmp_path))
    api, first = serve.api, await device()
    await first.sign_in(api)
    chat = await first.open()
    address, context = first.page.url, first.page.context

    async def another_tab():
        tab = Visit(await context.new_page())
        tab.faults = first.faults
        await tab.page.goto(address)
        return tab

    os.kill(serve.process.pid, signal.SIGSTOP)
    async with first.page.expect_request("**/messages"):
        await first.say("one")
    await first.attach("Files", NOTES)
    await first.say("two")
    await first.attach("Files", NOTES | {"name": "draft.txt"})
    await first.box.fill("three")
    await expect(unsent(first)).to_contain_text(["one", "two"])
    await stores_files(first, 2)
    await first.page.close()
    os.kill(serve.process.pid, signal.SIGCONT)

    second = await another_tab()
    await expect(second.message("notes.txt")).to_contain_text("two")
    await expect(second.box).to_have_value("three")
    await second.sees("draft.txt")

    # This tab is frozen after its message has arrived, and before it has heard so.
    await second.page.route("**/api/events?*", lambda route: route.abort())
    await second.page.reload()
    held = asyncio.Queue()
    await second.page.route("**/messages", held.put_nowait, times=1)
    await second.press("Send")
    await second.say("four")
    route = await held.get()
    tools = await context.new_cdp_session(second.page)
    await tools.send("Debugger.enable")
    await tools.send("Debugger.pause")
    answer = await route.fetch()

    third = await another_tab()
    await expect(third.messages.filter(has_text="four")).to_have_count(1)
    await route.fulfill(response=answer)
    await tools.send("Debugger.disable")
    await second.say("five")
    await expect(third.message("five")).to_be_visible()
    await expect(unsent(second)).to_have_count(0)

    arrived = await said(api, chat)
    assert [m["text"] for m in arrived] == ["one", "two", "three", "four", "five"]
    files = [file for message in arrived for file in message["files"]]
    assert [file["name"] for file in files] == ["notes.txt", "draft.txt"]
    for file in files:
        assert await (await api.http.get(f"/api/uploads/{file['id']}")).read() == NOTES["buffer"]
    await stores_files(third, 0)


@on_a_phone
async def test_a_stalled_upload_or_a_refusal_steps_aside_and_a_new_chat_takes_new_choices(
    start, model
):
    visit = await start(model, agents=["builder", "reviewer"], CHECKBACK_MAX_MESSAGE_CHARS=100)
    page, api = visit.page, visit.api
    model.otherwise = Reply("Noted.")

    async def lose_the_answer(route):
        await route.fetch()
        await route.abort()

    await page.clock.install()
    await visit.go("new")
    await page.get_by_text("Use another model").click()
    await page.get_by_label("Model", exact=True).fill("gpt5")
    await visit.say("hello")
    await visit.sees("Not sent. The model “gpt5” is not PROVIDER:NAME")
    await page.get_by_label("Model", exact=True).fill("")
    await page.route(f"**{CHATS}", lose_the_answer, times=1)
    await visit.press("Send")
    await visit.sees("Not sent. Checkback cannot be reached")
    await page.get_by_role("radio", name="reviewer").check()
    await visit.press("Send")
    await visit.sees("Noted.")
    [only] = (await api.get(CHATS))["conversations"]
    assert only["lead"] == "reviewer"

    stalled = asyncio.Queue()
    await page.route("**/api/uploads?*", stalled.put_nowait, times=2)
    await visit.attach("Files", NOTES)
    await visit.say("with a file")
    await visit.say("long " * 30)
    await visit.say("behind them")
    for _ in range(2):
        await stalled.get()
        await page.clock.fast_forward(15_000)
    await expect(visit.message("behind them")).to_be_visible()
    problems = ["The upload of notes.txt did not get through.", "100 characters"]
    await expect(unsent(visit)).to_contain_text(problems)
    assert not await visit.spills_sideways()

    await visit.press("Try again", unsent(visit).first)
    await expect(visit.message("with a file")).to_contain_text("notes.txt")
    await visit.press("Edit", unsent(visit))
    await expect(visit.box).to_have_value(re.compile("^long long"))
    await expect(unsent(visit)).to_have_count(0)
    texts = [m["text"] for m in await said(api, f"{CHATS}/{only['id']}")]
    assert texts == ["hello", "behind them", "with a file"]


async def test_a_message_goes_where_the_page_says_and_stands_where_it_was_heard(start, model):
    visit = await start(model, agents=["lead", "ops", "reviewer"])
    page = visit.page
    await visit.open()
    hold = asyncio.Event()
    asking = Reply(
        "Hm.", [("ask_questions", {"questions": [{"question": "Where to?"}]})], hold=hold
    )
    model.queue(asking, "First reply.", "Second reply.")
    await visit.say("deploy")
    await visit.sees("Hm.")
    await visit.box.fill("@ops @reviewer never mind")
    hold.set()
    await expect(page.get_by_role("radio", name="As answer")).not_to_be_checked()
    await visit.press("Send")
    await visit.say("@ops look at this")
    queue = page.get_by_role("list", name="Queued messages").get_by_role("listitem")
    await expect(queue).to_contain_text(["for ops, reviewer", "for ops"])
    await visit.press("Edit queued message", queue.last)
    await visit.sheet.get_by_role("textbox").fill("@reviewer look at this")
    await visit.press("Save")
    await expect(queue.last).to_contain_text("for reviewer")
    await visit.press("Cancel queued message", queue.first)
    await expect(queue).to_have_count(1)

    await page.get_by_role("radio", name="As answer").check()
    await visit.say("Frankfurt")
    order = ["deploy", "Where to?", "Cancelled before it was sent", "Frankfurt"]
    order += ["First reply.", "look at this", "Second reply."]
    for _ in ("live", "fetched"):
        await expect(visit.messages).to_contain_text(order)
        await expect(visit.messages.last).to_have_accessible_name("reviewer")
        await page.reload()
    assert "Answer: Frankfurt" in model.prompts[1].last
    assert len(model.prompts) == 3
