import asyncio
import re
from contextlib import suppress
from functools import partial

from playwright.async_api import Error, expect

from tests.browser.visiting import in_the_browsers_loop, on_a_phone, on_both_sizes
from tests.support import telegram
from tests.support.model import Reply, call
from tests.support.waiting import until

pytestmark = in_the_browsers_loop


def look_at(subject, minutes):
    why = f"{subject} took that long before"
    return call("schedule_check_in", delay_seconds=minutes * 60, waiting_on=subject, reason=why)


@on_a_phone
async def test_a_newcomer_with_no_model_runs_a_command_in_one_tap_and_sees_a_check_in(start):
    visit = await start(CHECKBACK_CHECK_IN_MIN_DELAY=60)
    await visit.page.get_by_role("button", name="Run a command").click()
    await expect(visit.page.locator(".output")).to_contain_text(re.compile(r"step \d+/30"))
    await visit.press("Check now")
    await visit.sees("has been running")

    await visit.press("Cancel")
    await visit.page.get_by_role("link", name="Home").click()
    await visit.sees("Running for")
    await visit.press("Stop")
    await visit.press("Stop", visit.sheet)
    await visit.sees("Nothing is being waited on")


@on_both_sizes
async def test_the_chip_opens_a_panel_that_follows_and_cancels_check_ins(start, model, size):
    visit = await start(model, CHECKBACK_CONTINUATION_LIMIT=7)
    chat = await visit.open()
    model.queue(look_at("the tests", 40), look_at("the build", 14), look_at("the lint", 50), "Ok.")
    await visit.say("keep an eye on them")

    chip = visit.page.get_by_role("button", name=re.compile(r"Check-in in 1[34]m \+2"))
    await expect(chip).to_be_visible()
    assert ((await chip.bounding_box())["width"] < 120) == (size == "phone")
    await visit.sees("7 turns left")
    await chip.click()
    rows = visit.sheet.get_by_role("listitem")
    await expect(rows).to_have_text(
        [re.compile(s) for s in ("^the build", "^the tests", "^the lint")]
    )
    await expect(rows.first).to_contain_text("assistant")
    await expect(rows.first).to_contain_text("the build took that long before")
    await expect(rows.first.get_by_role("progressbar")).to_be_visible()

    await visit.press("Cancel", rows.first)
    await visit.page.keyboard.press("Escape")  # which leaves no time to undo it
    await visit.page.get_by_role("button", name=re.compile(r"Check-in in (39|40)m \+1")).click()
    await expect(rows).to_have_count(2)
    await visit.press("Cancel all")
    await expect(visit.page.get_by_role("button", name="Check-in in")).to_be_hidden()
    assert (await visit.api.get(f"{chat}/check-ins"))["check_ins"] == []

    model.queue("Still going.\n\nState: waiting")
    await visit.api.post(f"{chat}/messages", text="and now?")
    await visit.page.get_by_role("button", name="Check-in in").click()
    await visit.sees("“and now?”", visit.sheet)


@on_a_phone
async def test_a_silent_turn_is_counted_down_asked_twice_and_then_called_stuck(start, model):
    visit = await start(model)
    chat = await visit.open()
    await visit.press("Options")
    await visit.press("Settings for this chat")
    await visit.sheet.get_by_label("Minutes of silence").fill("0.005")
    await visit.sheet.get_by_label("What to ask").fill("Still there?")
    await visit.press("Save")
    await expect(visit.sheet).to_be_hidden()
    assert sorted((await visit.api.get(f"{chat}/preferences"))["chosen"]) == [
        "message",
        "quiet_time",
    ]

    model.queue(Reply("Let me see.", hold=asyncio.Event()))
    await visit.say("think hard")
    await visit.sees("Let me see.")
    await expect(visit.page.get_by_role("timer")).to_contain_text("Still there?")

    async def choose(choice):
        """A countdown that began before the agent's first words is withdrawn, and another comes."""
        button = await visit.button(choice).element_handle()
        with suppress(Error):
            await button.click()
            await button.wait_for_element_state("hidden")
            return True

    labelled = visit.message("Automatic check-in")
    for choice, sent in (("Don't check in", 0), ("Send now", 1), ("Send now", 2)):
        await until(partial(choose, choice))
        await expect(labelled).to_have_count(sent)

    bar = visit.page.get_by_role("alert").filter(has_text="may be stuck")
    await expect(bar).to_be_visible()
    await visit.go("history")
    await visit.sees("Possibly stuck")
    await visit.open(chat)
    await visit.press("Stop", bar)
    await expect(bar).to_be_hidden()
    await expect(visit.writing).to_be_hidden()


async def test_settings_follow_changes_made_elsewhere_and_save_what_was_edited(start):
    visit = await start()
    api = visit.api
    await visit.go("settings")
    running, silence = (visit.page.get_by_label(f"Minutes of {s}") for s in ("running", "silence"))
    await running.fill("1")
    await running.fill("15")  # as the tab first showed it
    await visit.page.get_by_label("Notify me when it is asked").check()
    await api.patch("/api/preferences", run_time=120, quiet_time=180)
    await expect(silence).to_have_value("3")
    await expect(running).to_have_value("15")

    await visit.page.get_by_label("What to ask").fill(" ")
    await visit.press("Save")
    await visit.sees(re.compile(r"^The message is empty\.$"))
    await visit.page.get_by_label("What to ask").fill("Still there?")
    await visit.press("Save")
    await visit.sees("Saved", visit.page)
    saved = (await api.get("/api/preferences"))["preferences"]
    assert (saved["run_time"], saved["quiet_time"], saved["notify"]) == (900, 180, True)
    await visit.press("Save")
    await visit.sees("Nothing was changed", visit.page)

    await visit.press("Use the defaults")
    await expect(silence).to_have_value("5")


async def test_home_shows_another_platforms_wait_and_it_can_be_continued(start, model, stack):
    chat = await stack.enter_async_context(telegram.StandIn())
    visit = await start(model, CHECKBACK_ALLOW="telegram:*", **chat.env(""))
    await visit.api.post(
        f"{await visit.api.new_chat()}/schedules", text="stretch", when="in 2 hours"
    )
    model.queue(look_at("the deploy", 20), "I will look again.", "Noted.")
    await chat.connected()
    thread = await chat.thread()
    await chat.say(thread, chat.person("Ada"), "how is the deploy?")

    timeline = visit.page.get_by_role("region", name="Waiting on").get_by_role("listitem")
    await expect(timeline).to_have_text([re.compile("the deploy.*Telegram"), re.compile("stretch")])
    await visit.page.reload()
    await visit.sees(re.compile("^Connected$"), visit.page.get_by_role("region", name="Bridges"))
    assert not await visit.spills_sideways()

    await timeline.first.get_by_role("link", name="Telegram").click()
    await expect(visit.page.get_by_role("article", name="Ada")).to_contain_text(
        "how is the deploy?"
    )
    await visit.say("written on the page")
    await chat.expect(thread, "written on the page")
    await chat.expect(thread, "Noted.")
