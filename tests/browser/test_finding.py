"""Unread marks, and the search in messages."""

from playwright.async_api import expect

from tests.browser.visiting import fill_with_notes, in_the_browsers_loop
from tests.support.waiting import until

pytestmark = in_the_browsers_loop


async def test_a_ping_shows_until_it_is_read_and_an_old_message_is_found(start):
    visit = await start()
    page, api = visit.page, visit.api
    chat = await api.new_chat(title="Plants")
    await api.post(f"{chat}/posts", text="L’été est <b>là</b>")
    await api.post(f"{chat}/schedules", text="water them", when="in 1 second")
    toast = page.get_by_role("alert").filter(has_text="water them")
    await expect(toast).to_be_visible()
    await expect(page).to_have_title("(2) Home · Checkback")
    await visit.sees("2 unread")
    await toast.get_by_role("link").press("Enter")
    await expect(page).to_have_title("Plants · Checkback")
    await expect(page.locator(".badge")).to_have_count(0)

    async def is_marked_as_read():
        return await api.get("/api/unread") == {"conversations": []}

    await until(is_marked_as_read)

    await page.get_by_role("link", name="History").click()
    await page.get_by_role("searchbox").fill("l'ETE")
    await expect(visit.main.locator(".excerpt")).to_have_text("L’été est <b>là</b>")
    await expect(visit.main.locator("mark")).to_have_text("L’été")
    await visit.main.get_by_role("link", name="Plants").click()
    await expect(page.locator(".sought")).to_contain_text("L’été")
    await page.go_back()
    await expect(page.get_by_role("searchbox")).to_have_value("l'ETE")
    await expect(visit.main.locator("mark")).to_have_text("L’été")

    long = await fill_with_notes(api, 150)
    await visit.go(f"chat/{long.rpartition('/')[2]}?message=20")
    await expect(visit.message("note 20.")).to_be_in_viewport()
