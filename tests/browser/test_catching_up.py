import asyncio
import re

from playwright.async_api import expect

from tests.browser.visiting import fill_with_notes, in_the_browsers_loop, on_a_phone
from tests.support.model import Reply
from tests.support.service import ServeProcess

pytestmark = in_the_browsers_loop


async def set_hidden(visit, hidden):
    """A headless browser has no background to put a tab in."""
    await visit.page.evaluate(
        """(value) => {
            Object.defineProperty(document, "hidden", { value, configurable: true });
            document.dispatchEvent(new Event("visibilitychange"));
        }""",
        hidden,
    )


async def test_a_restart_in_mid_stream_leaves_one_whole_reply(device, model, stack, tmp_path):
    serve = await stack.enter_async_context(ServeProcess(tmp_path, model))
    visit = await device()
    await visit.sign_in(serve.api)
    await visit.open()
    hold = asyncio.Event()
    model.queue(Reply("The first try.", hold=asyncio.Event()), Reply("The second try.", hold=hold))
    await visit.say("go")
    await visit.sees("The first try")

    await serve.kill()
    await expect(visit.button(re.compile("Reconnecting|Not live"))).to_be_visible()
    await serve.start()
    await expect(visit.writing.locator(".prose").first).to_have_text("The second try.")
    await expect(visit.button("Live")).to_be_visible()
    hold.set()
    await expect(visit.messages).to_contain_text(["go", "The second try"])
    await expect(visit.messages).to_have_count(2)
    await expect(visit.writing).to_be_hidden()


@on_a_phone
async def test_coming_back_merges_what_was_missed_and_follows_the_running_turn(start, model):
    visit = await start(model)
    chat = await visit.open()
    first, last = asyncio.Event(), asyncio.Event()
    model.queue(Reply("One.", calls=[("list_check_ins", {})], hold=first), Reply("Two.", hold=last))
    await visit.say("count")
    await visit.sees("One.")

    await set_hidden(visit, True)
    await visit.api.post(f"{chat}/posts", text="while hidden")
    first.set()
    await set_hidden(visit, False)
    paragraphs = visit.writing.locator(".prose > p")
    await expect(paragraphs).to_have_text(["One.", "Two."])
    await visit.page.reload()
    await expect(paragraphs).to_have_text(["One.", "Two."])

    await visit.page.route("**/api/events?*", lambda route: route.abort())
    await visit.page.context.set_offline(True)
    await expect(visit.button("Not live")).to_be_visible()
    last.set()
    await visit.api.message(chat, "Two.")
    await visit.page.context.set_offline(False)
    await expect(visit.button("Reconnecting")).to_be_visible()
    await visit.page.unroute_all()
    await visit.page.locator(".connection button").dispatch_event("click")
    await expect(visit.messages).to_contain_text(["count", "while hidden", "Two."])
    await expect(visit.messages).to_have_count(3)


async def test_five_thousand_messages_fetch_and_draw_no_more_than_fifty_do(start):
    visit = await start()

    async def cost_of_opening(count):
        chat = await fill_with_notes(visit.api, count)
        async with visit.page.expect_response(f"**{chat}/messages?*") as answer:
            await visit.open(chat)
        await expect(visit.message(f"note {count}.")).to_be_in_viewport()
        fetched = len((await (await answer.value).json())["messages"])
        pages = sum(f"{chat}/messages" in url for url in visit.requests)
        return pages, fetched, await visit.page.locator(".column *").count()

    assert await cost_of_opening(50) == await cost_of_opening(5000)

    await visit.page.get_by_role("region", name="Messages").evaluate("list => list.scrollTo(0, 0)")
    await expect(visit.messages).to_have_count(100)
    await expect(visit.messages.first).to_contain_text("note 4901.")
    await expect(visit.message("note 4951.")).to_be_in_viewport()
    await visit.press("Jump to the latest")
    await expect(visit.message("note 5000.")).to_be_in_viewport()
