"""One evening in Firefox, over HTTPS, through all that browsers do differently."""

import asyncio
import base64
from pathlib import Path

from aiohttp import web
from marionette_driver.keys import Keys

from tests.browser.firefox import firefox
from tests.browser.visiting import FILES_STORED, PIXEL, SPILLS, in_the_browsers_loop
from tests.support.chat import serve
from tests.support.model import Reply, call
from tests.support.service import CHATS, serving
from tests.support.waiting import until

pytestmark = in_the_browsers_loop

WIDE = f"It is **slow**.\n\n| table | rows |\n| --- | --- |\n| orders | {'9' * 200} |"
HAS_RECORDED = "!document.querySelector('.recording').innerText.includes('0:00')"
BACKGROUND = "getComputedStyle(document.body).backgroundColor"


async def test_the_page_works_in_firefox(nginx, model, stack, tmp_path):
    recordings = []

    async def transcribe(request):
        file = (await request.post())["file"]
        recordings.append((Path(file.filename).suffix, file.file.read(4)))
        return web.json_response({"text": "remind me in 20 minutes to stretch"})

    app = web.Application()
    app.router.add_post("/audio/transcriptions", transcribe)
    server, url = await serve(app)
    stack.push_async_callback(server.cleanup)
    tab = await stack.enter_async_context(firefox(tmp_path / "firefox"))
    settings = {"CHECKBACK_PUBLIC_URL": nginx.url, "CHECKBACK_TRANSCRIPTION_URL": url}
    api = await stack.enter_async_context(serving(tmp_path, model, **settings))
    await nginx.pass_to(api.url)
    await tab.go((await api.post("/api/links"))["url"])
    await tab.sees("Home", "h1")

    # A draft and its file outlast a reload.
    photo = tmp_path / "photo.png"
    photo.write_bytes(base64.b64decode(PIXEL))
    await tab.press("New chat")
    await tab.attach(photo)
    await tab.type("textarea", "migrate", Keys.SHIFT, Keys.ENTER)
    await tab.type("textarea", "staging")
    await until(lambda: tab.evaluate(f"{FILES_STORED}.then((count) => count === 1)"))
    await tab.reload()
    await tab.sees("photo.png", ".previews")

    hold = asyncio.Event()
    look = call("schedule_check_in", delay_seconds=600, waiting_on="the migration", reason="slow")
    model.queue(call("run_command", command="echo 40 tables"), look, Reply(WIDE, hold=hold))
    await tab.type("textarea", Keys.ENTER)
    await tab.press("Approve")
    await tab.sees("It is slow.", "[aria-label='Reply in progress']")
    assert not await tab.evaluate(SPILLS)
    hold.set()
    assert "migrate\nstaging" in model.prompts[0].last
    assert "40 tables" in model.prompts[1].last
    await until(lambda: tab.evaluate("document.querySelector('[alt=\"photo.png\"]').naturalWidth"))
    await tab.sees("It is slow.", ".messages")
    await tab.sees("Next look in")
    await tab.press("Copy")

    async def pasted():
        await tab.type("textarea", Keys.CONTROL, "v")
        return await tab.evaluate("document.querySelector('textarea').value")

    assert "It is **slow**." in await until(pasted)

    await tab.press("Record a voice message")
    await tab.sees("Recording", ".recording")
    await until(lambda: tab.evaluate(HAS_RECORDED))
    await tab.press("Send the recording")
    await tab.sees("stretch", ".messages")
    assert recordings == [(".ogg", b"OggS")]

    await tab.press("Options")
    await tab.press("Rename")
    await tab.type("dialog[open] input", Keys.CONTROL, "a")
    await tab.type("dialog[open] input", "Größe", Keys.ENTER)
    await tab.sees("Größe", "h1")
    await tab.press("History")
    await tab.type("[type=search]", "nothing like it")
    await tab.sees("Nothing matches")

    await tab.press("Settings")
    await tab.sees("Firefox on", "main")
    dark = await tab.evaluate(BACKGROUND)
    await tab.press("Light")
    assert await tab.evaluate(BACKGROUND) != dark
    await until(lambda: tab.evaluate("caches.match('/static/offline.html').then(Boolean)"))

    # Leaving the page leaves no time to undo, so the cancel has to get out on the way.
    await tab.press("Home")
    await tab.sees("stretch", "main")
    await tab.press("Cancel")
    await tab.sees("Cancell", ".cancel.begun")
    await tab.go("about:blank")
    [chat] = (await api.get(CHATS))["conversations"]

    async def is_cancelled():
        return (await api.get(f"{CHATS}/{chat['id']}/schedules"))["schedules"] == []

    await until(is_cancelled)
    assert tab.faults(nginx.url) == []
