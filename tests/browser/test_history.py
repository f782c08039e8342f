from playwright.async_api import expect

from tests.browser.visiting import in_the_browsers_loop, on_both_sizes

pytestmark = in_the_browsers_loop


@on_both_sizes
async def test_conversations_are_searched_renamed_archived_and_deleted(start, model):
    visit = await start(model, agents=["builder", "reviewer"])
    api, titles = visit.api, visit.main.locator(".title")
    await api.new_chat(title="Größe der Tabellen", model="anthropic:careful")
    release = await api.new_chat(title="Release", agent="reviewer")
    await api.post(f"{release}/schedules", text="tag it", when="in 3 hours")
    await visit.page.get_by_role("link", name="History").click()
    await expect(titles).to_have_text(["Release", "Größe der Tabellen"])

    search = visit.page.get_by_role("searchbox")
    for words, found in (("careful", "Größe der Tabellen"), ("REVIEWER ", "Release")):
        await search.fill(words)
        await expect(titles).to_have_text([found])
    await search.fill("a&b=#")
    await visit.sees("Nothing matches “a&b=#”")
    await search.fill("")
    await visit.page.get_by_role("radio", name="Scheduled").check()
    await visit.sees("tag it")
    await expect(titles).to_have_text(["Release"])

    await visit.press("Options for Release")
    await visit.press("Archive")
    await visit.sees("Archiving ends that.", visit.sheet)
    await visit.press("Archive", visit.sheet)
    await visit.sees("Nothing is scheduled")
    await visit.page.get_by_role("radio", name="Archived").check()
    await visit.press("Options for Release")
    await visit.press("Rename")
    await visit.sheet.get_by_label("Title").fill("Old release")
    await visit.page.keyboard.press("Enter")
    await visit.press("Options for Old release")
    await visit.press("Delete")
    await visit.press("Delete", visit.sheet)
    await visit.sees("Nothing is archived")
    await visit.go(f"chat/{release.rpartition('/')[2]}")
    await visit.sees("This conversation is gone")


async def test_a_long_history_comes_a_page_at_a_time_and_a_failure_can_be_retried(start):
    visit = await start()
    for number in range(51):
        await visit.api.new_chat(title=f"Chat {number}")
    await visit.go("history")
    titles = visit.main.locator(".title")
    await expect(titles).to_have_count(50)
    await visit.press("Show more")
    await expect(titles).to_have_count(51)

    await visit.page.route("**/conversations?*", lambda route: route.abort())
    await visit.press("Refresh")
    await visit.sees("Checkback cannot be reached")
    await visit.page.unroute_all()
    await visit.press("Try again", visit.main)
    await expect(titles).to_have_count(51)
