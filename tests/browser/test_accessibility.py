"""Each screen and sheet passes axe-core, and Tab reaches all that a mouse can, visibly."""

import asyncio
import base64
import re

import pytest
from playwright.async_api import expect

from tests.browser.accessibility import Audit
from tests.browser.visiting import PIXEL, SIZES, in_the_browsers_loop
from tests.support.model import Reply, call
from tests.support.service import serving

pytestmark = in_the_browsers_loop

REPORT = """## At a glance
**31** of 40 tables are done. See the [runbook](https://example.com/runbook).

## Details
| table | rows |
| --- | ---: |
| orders | 9 |

- [x] copy

```sql
SELECT 1;
```

State: waiting"""
JOB = "echo 'step 1/4'; until [ -e go ]; do sleep 0.2; done"
SPOIL = """() => {
    document.querySelector("button").style.outline = "none";
    document.querySelector("h1").style.color = "black";
    document.querySelector("h1").addEventListener("click", () => {});
}"""
PHOTO = {"name": "plot.png", "mimeType": "image/png", "buffer": base64.b64decode(PIXEL)}


@pytest.mark.timeout(360)  # it is all computing, so a busy machine stretches it
async def test_every_screen_and_sheet(device, model, stack, tmp_path):
    visit = await device()
    page, audit = visit.page, await Audit.begin(visit.page)
    api = await stack.enter_async_context(serving(tmp_path, model))

    async def check_sheet(title, *buttons):
        for button in buttons:
            await page.get_by_role("button", name=button).last.press("Enter")
        await expect(visit.sheet).to_have_accessible_name(re.compile(title))
        await audit.check(title)
        await page.keyboard.press("Escape")

    await page.route("**/static/index.html", lambda route: route.abort())
    await page.goto(f"{api.url}/static/offline.html")
    await audit.check("Out of reach")
    await page.goto(f"{api.url}/#code=used")
    await visit.sees("This link is used or expired.")
    await audit.check("Sign in")
    await page.goto("about:blank")
    await visit.sign_in(api)
    await visit.sees("Welcome to Checkback")
    await audit.check("Welcome")
    await visit.go("new")
    await page.get_by_text("Use another model").press("Enter")
    await visit.attach("Files", PHOTO)
    await audit.check("New chat")

    look = call("schedule_check_in", delay_seconds=3000, waiting_on="the tables", reason="slow")
    model.queue(call("start_job", command=JOB), look, REPORT)
    stack.callback((tmp_path / "work/go").touch)
    await visit.say("migrate staging")
    await expect(visit.button("Approve")).to_be_visible()
    await audit.check("An approval")
    await visit.press("Keep allowing")
    await visit.sees("Working in background")
    await visit.say("/checkin remind me in 3 hours to stretch")
    await expect(visit.message("stretch")).to_have_count(2)
    asking = call("ask_questions", questions=[{"question": "Where?", "options": ["Canary"]}])
    model.queue(asking, Reply("Deploying.", hold=asyncio.Event()))
    await visit.say("deploy")
    await page.get_by_role("radio", name="As answer").wait_for()
    await page.get_by_role("radio", name="After reply").check()
    await visit.say("then tell me")
    await expect(visit.button("Edit queued message")).to_be_visible()
    await page.get_by_text("2 tool calls").press("Enter")
    await audit.check("A conversation")

    await page.set_viewport_size(SIZES["phone"]["viewport"])
    await audit.check("A narrow conversation")
    await check_sheet("Conversation", "Options")
    await check_sheet("Rename", "Options", "Rename")
    await check_sheet("Files", "Options", "Files")
    await check_sheet("Expect a report", "Options", "Expect a report")
    await check_sheet("Settings for this chat", "Options", "Settings for this chat")
    await check_sheet("Delete", "Options", "Delete")
    await check_sheet("Agents", "anthropic:scripted")
    await check_sheet("Report", "Report")
    await check_sheet("Check-ins", "Check-in in")

    await page.set_viewport_size(SIZES["desktop"]["viewport"])
    [job] = (await api.get("/api/waits"))["jobs"]
    await visit.go(f"wait/{job['id']}")
    await page.get_by_text("As a table").press("Enter")
    await page.get_by_role("searchbox").fill("step")
    await visit.sees("1 of 1 line")
    await audit.check("A wait")
    await api.put("/api/quiet-hours", start="21:00", end="06:00")
    for place, words in {
        "": "stretch",
        "history?q=tables": "migrate staging",
        "usage": "By model",
        "audit": "until [ -e go ]",
        "settings": "Hold everything",
    }.items():
        await visit.go(place)
        await visit.sees(words)
        await audit.check(f"#/{place}")
    await check_sheet("Add a device", "Add a device")
    assert "\n".join(audit.problems) == ""

    # The checks do find what is wrong.
    await page.goto(f"{api.url}/static/offline.html")
    await page.evaluate(SPOIL)
    await audit.check("Spoilt")
    assert [problem.split(": ")[:2] for problem in audit.problems] == [
        ["Spoilt, dark", "color-contrast"],
        ["Spoilt", "button “Try again” shows no focus ring"],
        ["Spoilt", "h1 “Checkback cannot be reached” is out of Tab's reach"],
    ]


async def test_the_focus_returns_from_a_sheet_to_a_row_that_was_redrawn(start):
    visit = await start()
    chat = await visit.api.new_chat(title="First")
    await visit.button("Options for First").press("Enter")
    await visit.api.patch(chat, title="Second")
    await expect(visit.main.locator(".title")).to_have_text("Second")
    await visit.page.keyboard.press("Escape")
    await expect(visit.button("Options for Second")).to_be_focused()

    await visit.page.keyboard.press("Enter")
    await visit.button("Rename").press("Enter")
    await visit.sheet.get_by_label("Title").fill("Third")
    await visit.page.keyboard.press("Enter")
    await expect(visit.button("Options for Third")).to_be_focused()
