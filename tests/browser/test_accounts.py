"""Usage, budgets, the audit trail, hosts, files, and the settings for pings."""

from playwright.async_api import expect

from tests.browser.visiting import in_the_browsers_loop, on_a_phone
from tests.support.waiting import until

pytestmark = in_the_browsers_loop


@on_a_phone
async def test_a_budget_and_the_settings_for_pings_are_changed_and_audited(start, model, tmp_path):
    (tmp_path / "home").mkdir()
    (tmp_path / "home" / "agents.toml").write_text('[hosts.gpu]\nssh = "gpu.invalid"\n')
    visit = await start(model, CHECKBACK_ALLOW="slack:U2")
    page, api = visit.page, visit.api
    await visit.sees("No jobs", page.get_by_role("region", name="Hosts"))
    chat = await visit.open()
    model.queue("Read it.")
    await visit.attach("Files", {"name": "a<b>.txt", "mimeType": "text/plain", "buffer": b"x"})
    await visit.say("read this")
    await visit.sees("Read it.")
    await visit.press("Options")
    await visit.press("Files")
    await expect(visit.sheet.get_by_role("link", name="a<b>.txt")).to_be_visible()

    await visit.go(f"usage?conversation={chat.rpartition('/')[2]}")
    await visit.sees("110 tokens", page.get_by_role("region", name="By agent"))
    await visit.press("Set a budget")
    await page.get_by_label("Limit").fill("plenty")
    await visit.press("Save")
    await visit.sees("such as $5 or 2M tokens", visit.sheet.get_by_role("alert"))
    await page.get_by_label("Limit").fill("100 tokens")
    await page.keyboard.press("Enter")
    await visit.sees("Used up")
    assert not await visit.spills_sideways()
    await visit.press("Reset")
    await visit.sees("None is set.")

    await visit.go("settings")
    await page.get_by_label("Minutes before pinging again").fill("10")
    await page.get_by_label("Then ping").select_option("slack:U2")
    await visit.press("Save")
    await visit.sees("Saved", page)
    now = (await api.get("/api/preferences"))["preferences"]
    assert (now["escalate_after"], now["escalate_to"]) == (600, "slack:U2")
    await api.put("/api/quiet-hours", start="21:00", end="06:00")
    await expect(page.get_by_label("From")).to_have_value("21:00")
    await page.get_by_label("Until").fill("08:30")
    await visit.press("Save the hours")

    async def is_saved():
        hours = await api.get("/api/quiet-hours")
        return hours == {"start": "21:00", "end": "08:30", "everything": False}

    await until(is_saved)

    await page.get_by_role("link", name="Audit").click()
    await page.get_by_label("Action").select_option("Settings")
    await page.get_by_role("searchbox").fill("the service")
    await page.reload()
    await expect(visit.main.locator(".chip.plain")).to_have_text(["budget", "budget"])
    assert not await visit.spills_sideways()
