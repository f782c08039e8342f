"""What Home and the chips say of waits, and cancelling from a list."""

import asyncio
import re
import time

from playwright.async_api import expect

from tests.browser.visiting import in_the_browsers_loop, on_a_phone
from tests.support.model import Reply, call

pytestmark = in_the_browsers_loop


@on_a_phone
async def test_a_double_tap_cancels_one_reminder_and_home_outlasts_a_failed_fetch(start):
    visit = await start()
    page, api = visit.page, visit.api
    await page.clock.install()
    chat = await api.new_chat()
    for minutes, text in enumerate(("stretch", "water the plants", "call the bank"), 30):
        await api.post(f"{chat}/schedules", text=text, when=f"in {minutes} minutes")
    rows = page.get_by_role("region", name="Waiting on").get_by_role("listitem")
    await expect(rows).to_have_count(3)
    place = await rows.last.bounding_box()

    await page.clock.pause_at(time.time() + 30)  # so that Undo waits for a slow machine
    await visit.press("Cancel", rows.nth(1))
    await visit.press("Undo")
    await visit.button("Cancel", rows.first).dblclick(delay=50)
    await page.clock.fast_forward(5000)
    await visit.sees("Cancelled", rows.first)
    left = (await api.get(f"{chat}/schedules"))["schedules"]
    assert [schedule["text"] for schedule in left] == ["water the plants", "call the bank"]
    await page.clock.run_for(1000)
    assert await rows.last.bounding_box() == place
    await page.clock.fast_forward(10_000)
    await page.clock.resume()
    await expect(rows).to_have_count(2)

    await page.route("**/api/waits?*", lambda route: route.abort())
    await api.post(f"{chat}/schedules", text="lunch", when="in 3 hours")
    await visit.sees("This may be out of date.")
    await expect(rows).to_have_count(2)
    await page.unroute_all()
    await expect(rows).to_have_count(3)
    await expect(page.get_by_text("This may be out of date.")).to_be_hidden()
    # Each answer sets the page's clock by the service's, so none may come.
    await page.route("**/api/**", lambda route: route.abort())
    await page.clock.fast_forward("20:00")
    await expect(rows.first).to_contain_text(re.compile(r"Reminder in (9|10|11)m"))


async def test_a_wait_is_shown_as_what_it_is_doing_and_no_longer_than_that(start, model):
    visit = await start(model)
    page = visit.page
    chat = await visit.open()
    hold = asyncio.Event()
    look = call("schedule_check_in", delay_seconds=600, waiting_on="the build", reason="it is slow")
    model.queue(look, "Started.\n\nState: waiting", Reply("Built.\n\nState: done", hold=hold))
    await visit.say("build it")
    await expect(visit.message("Started.")).to_contain_text("Working in background")
    await visit.press("Check now")
    await visit.press("Looking now")
    await expect(visit.sheet.get_by_role("listitem")).to_contain_text("the buildLooking now")
    hold.set()
    await visit.sees("Nothing is being waited on here.", visit.sheet)
    await page.keyboard.press("Escape")

    await visit.api.post(f"{chat}/watches", kind="file", target="/no/such/file")
    await expect(visit.button("Watching")).to_be_visible()
    await expect(visit.main).not_to_contain_text("Working in background")
    await expect(visit.message("I will keep an eye on it")).to_have_css("border-top-width", "0px")
    await expect(page.get_by_role("navigation").locator(".chip")).to_have_text("Watching")
    await visit.go("")
    row = page.get_by_role("region", name="Waiting on").get_by_role("listitem")
    await expect(row).to_have_text(re.compile("^Until .*Watching until"))
    await expect(row.get_by_role("progressbar")).to_have_count(0)
