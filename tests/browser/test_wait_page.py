import re

from playwright.async_api import expect

from core.model.conversation import write_in
from core.waits import lifecycle
from storage.states import PauseReason
from storage.tables import Wait
from tests.browser.visiting import in_the_browsers_loop, on_a_phone
from tests.support.model import call

pytestmark = in_the_browsers_loop

SCRIPT = """
seq -f 'row %g' 1200; echo '<b>Größe</b> is wrong'; seq -f 'more %g' 1200; echo 'step 1/4'
until [ -e go ]; do sleep 0.05; done; echo 'all done'
"""


def part(visit, name):
    return visit.page.get_by_role("region", name=name, exact=True)


@on_a_phone
async def test_a_job_is_followed_on_its_page_which_stays_afterwards(start, model, tmp_path):
    visit = await start(model)
    page = visit.page
    (tmp_path / "work" / "job.sh").write_text(SCRIPT)
    look = call("schedule_check_in", delay_seconds=600, waiting_on="<i>it</i>", reason="it is slow")
    model.queue(call("start_job", command="sh job.sh"), look, "Started.\n\nState: waiting")
    await visit.open()
    await visit.say("migrate staging")
    await visit.press("Keep allowing")
    await page.get_by_role("link", name="<i>it</i>").click()

    await expect(page.get_by_role("heading", level=1)).to_have_text("<i>it</i>")
    await visit.sees("migrate staging", part(visit, "About"))
    await expect(page.get_by_role("img", name="This run: 25% after")).to_be_visible()
    await visit.press("Take back", part(visit, "Standing approvals"))
    await expect(part(visit, "Standing approvals")).to_be_hidden()

    log = part(visit, "Log")
    await visit.sees("2,402 lines.", log)
    await expect(log.locator(".line")).to_have_count(500)
    await log.get_by_role("searchbox").fill("GROSSE")
    await expect(log.locator(".line pre")).to_have_text(["<b>Größe</b> is wrong"])
    await expect(log.locator("mark")).to_have_text("Größe")
    await visit.button("Show line 1201 in place").press("Enter")
    await expect(log.locator(".chosen")).to_be_focused()
    await expect(log.get_by_text("row 1200")).to_be_in_viewport()

    model.queue("All migrated.\n\nState: done")
    (tmp_path / "work" / "go").touch()
    await visit.sees("2,403 lines.", log)
    await expect(log.locator(".chosen")).to_be_in_viewport()
    titles = ["Approval asked", "The job started", re.compile("^Next look set for"), "assistant"]
    steps = part(visit, "Timeline").locator("strong")
    await expect(steps).to_have_text([*titles, "The job ended", "assistant"])
    await visit.sees("1 turn", part(visit, "About"))
    await expect(visit.button("Check now")).to_be_hidden()
    assert not await visit.spills_sideways()

    await visit.go("history?view=ended")
    await page.get_by_role("link", name="Finished: exit 0").click()
    await expect(page.get_by_role("img", name="This run: 100% after")).to_be_visible()
    await steps.last.click()
    await expect(page.locator(".sought")).to_contain_text("All migrated.")
    await page.locator(".sought").get_by_role("link", name="Timeline").click()
    await visit.sees("all done", log)


async def test_a_callback_is_made_and_a_paused_wait_is_taken_over(start):
    visit = await start()
    page, api = visit.page, visit.api
    chat = await visit.open()
    await visit.press("Options")
    await visit.press("Expect a report")
    await page.get_by_label("What will report").fill("the backup")
    await page.keyboard.press("Enter")
    url = await part(visit, "Report to").locator("pre").inner_text()
    await api.http.post(f"{url.removeprefix(api.url)}/log", data="copied 3 of 4")
    await visit.sees("copied 3 of 4", part(visit, "Log"))

    def pause_bens(here):
        here.tx.people.get_or_add("slack:U2").name = "Ben"
        wait = here.find(Wait, page.url.rpartition("/")[2])
        wait.requester_id = "slack:U2"
        lifecycle.pause(here, wait, PauseReason.PLACE_CLOSED)

    await write_in(api.service.engine.ctx, chat.rpartition("/")[2], pause_bens)
    await visit.sees("Paused until Checkback can post there again.")
    pinged = part(visit, "Pings").locator(".chip")
    for words, names in (
        ("Ping me too", ["Ben", "You"]),
        ("Stop pinging me", ["Ben"]),
        ("Take over", ["You", "Ben"]),
    ):
        await visit.button(words).press("Enter")
        await expect(pinged).to_have_text(names)
    await visit.sees("Taken over by Owner", part(visit, "Timeline"))
    await api.delete(chat)
    await visit.sees("This wait is gone")
