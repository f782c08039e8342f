import asyncio
import re

from playwright.async_api import expect

from tests.browser.visiting import in_the_browsers_loop, on_both_sizes
from tests.support.model import Reply
from tests.support.service import CHATS, serving

pytestmark = in_the_browsers_loop

MARKUP = '<script>window.ran = 1</script><img src="/planted" onerror="window.ran = 1">'
LINKS = (
    "[a](javascript:window.ran=1) [b](JaVa&#83;cript:window.ran=1) <javascript:window.ran=1> "
    "[c](data:text/html,x) [d](/api/session) ![e](/planted) ![f](data:image/svg+xml;base64,AA==)"
)


@on_both_sizes
async def test_markup_from_a_model_a_job_or_a_person_stays_text(start, model):
    visit = await start(model)
    chat = await visit.open()
    remote = f"{model.url}/chart.png"
    hold = asyncio.Event()
    model.queue(
        Reply(f"{MARKUP}\n\n{LINKS}\n\n![chart]({remote})\n\n```{MARKUP}\nend\n```", hold=hold)
    )
    await visit.say(MARKUP)

    async def is_harmless(reply):
        await expect(reply.locator("pre")).to_have_text("end")
        await expect(reply).to_contain_text(MARKUP)
        assert await reply.locator("a").evaluate_all("all => all.map((a) => a.href)") == [remote]

    await is_harmless(visit.writing)
    hold.set()
    await is_harmless(visit.page.get_by_role("article", name="assistant"))
    await expect(visit.page.get_by_role("heading", level=1)).to_have_text(MARKUP)

    job = await visit.api.post(f"{chat}/jobs", command=f"echo '{MARKUP}'; sleep 60")
    await expect(visit.page.locator(".output")).to_have_text(MARKUP)
    await expect(visit.main.locator("script, img")).to_have_count(0)
    await visit.api.delete(f"/api/jobs/{job['id']}")
    assert await visit.page.evaluate("window.ran") is None
    assert [u for u in visit.requests if "planted" in u or not u.startswith(visit.api.url)] == []


async def test_each_device_signs_in_once_keeps_its_zone_and_can_be_shown_out(
    device, stack, tmp_path
):
    api = await stack.enter_async_context(serving(tmp_path))
    first, second = await device(), await device(timezone_id="Asia/Tokyo")
    link = (await api.post("/api/links"))["url"]
    await first.page.goto(link)
    await first.sees("Welcome to Checkback")
    assert "code" not in first.page.url
    assert await first.page.evaluate("document.cookie") == ""

    await second.page.goto(link)
    await second.sees("This link is used or expired")
    await first.page.get_by_role("link", name="Settings").click()
    await first.press("Add a device")
    fresh = await first.sheet.get_by_label("Sign-in link").input_value()
    await expect(first.sheet.get_by_alt_text("QR code")).not_to_have_js_property("naturalWidth", 0)
    await first.page.keyboard.press("Escape")
    await second.page.get_by_label("Or paste the link here").fill(f" {fresh} ")
    await second.press("Sign in")
    await second.sees("Welcome to Checkback")
    assert await api.get("/api/zone") == {"zone": "Europe/Berlin"}
    for visit, zone in ((second, "Asia/Tokyo"), (first, "Europe/Berlin")):
        await visit.page.goto(f"{api.url}/#/new")
        await visit.say("remind me tomorrow at 9am to stretch")
        await visit.sees("I will remind you")
        chat = f"{CHATS}/{visit.page.url.rpartition('/')[2]}"
        assert (await api.get(f"{chat}/schedules"))["schedules"][0]["zone"] == zone

    await first.page.get_by_role("link", name="Settings").click()
    await first.page.get_by_role("button", name=re.compile(r"^Rename .* \(2\)$")).click()
    await first.sheet.get_by_label("Name").fill("Phone")
    await first.press("Save", first.sheet)
    await expect(first.button("Rename Phone")).to_be_visible()

    await first.button("Sign out").nth(1).click()
    await first.press("Sign out", first.sheet)
    await second.sees("This device has been signed out.")
    await expect(first.button("Sign out")).to_have_count(1)


async def test_a_wide_table_of_short_rows_is_shown_as_it_was_written(start, model):
    table = "|h" * 60 + "\n" + "|-" * 60 + "\nx" * 1000
    visit = await start(model)
    await visit.open()
    model.queue(Reply(table))
    await visit.say("Show me")
    reply = visit.page.get_by_role("article", name="assistant")
    await expect(reply.locator("pre")).to_have_text(table)
