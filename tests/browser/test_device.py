"""What the page does with the device: its files, its microphone and its notifications."""

import asyncio
import base64
import json

from aiohttp import web
from playwright.async_api import expect

from core.ports.bridge import MAX_FILE_BYTES
from tests.browser.visiting import PIXEL, in_the_browsers_loop, on_a_phone
from tests.support.chat import serve
from tests.support.ports import own_port
from tests.support.service import serving
from tests.support.waiting import until

pytestmark = in_the_browsers_loop

NOTIFICATIONS = """navigator.serviceWorker.ready.then((worker) => worker.getNotifications())
    .then((all) => all.map(({ title, body, data }) => [title, body, data]))"""


async def test_attachments_are_previewed_limited_and_sent(start, model, tmp_path):
    visit = await start(model)
    await visit.open()
    photo, notes, big = (tmp_path / name for name in ("photo.png", "Notizen & mehr", "big.bin"))
    photo.write_bytes(base64.b64decode(PIXEL))
    notes.write_text("the port is 8080")
    big.write_bytes(bytes(MAX_FILE_BYTES + 1))
    await visit.attach("Camera", photo)
    await visit.attach("Files", [notes, big, photo])
    await visit.sees("Not attached: big.bin. A message takes up to 10 files of 20 MB each.")
    previews = visit.page.get_by_role("list", name="Attachments")
    await visit.button("Remove photo.png").last.click()
    await expect(previews.locator("img")).to_have_js_property("naturalWidth", 1)

    model.queue("Got them.")
    await visit.press("Send")
    await visit.sees("Got them.")
    await expect(previews).to_be_hidden()
    await expect(visit.main.get_by_alt_text("photo.png")).to_have_js_property("naturalWidth", 1)
    async with visit.page.expect_download() as download:
        await visit.main.get_by_role("link", name="Notizen & mehr").click()
    assert (await (await download.value).path()).read_text() == "the port is 8080"


@on_a_phone
async def test_a_recording_is_transcribed_and_sent_and_outlasts_a_failure(start, stack):
    recordings = []

    async def transcribe(request):
        recordings.append((await request.post())["file"].file.read())
        if len(recordings) == 1:
            return web.Response(status=503, text="warming up")
        return web.json_response({"text": "remind me in 20 minutes to stretch"})

    app = web.Application()
    app.router.add_post("/audio/transcriptions", transcribe)
    server, url = await serve(app)
    stack.push_async_callback(server.cleanup)
    visit = await start(CHECKBACK_TRANSCRIPTION_URL=url)
    chat = await visit.open()

    await visit.press("Record a voice message")
    await expect(visit.page.get_by_role("timer")).to_contain_text("Recording")
    await expect(visit.page.get_by_role("timer")).not_to_contain_text("0:00")
    await visit.press("Send the recording")
    await visit.sees("warming up")
    await visit.press("Send the recording")
    await expect(visit.messages.first).to_contain_text("remind me in 20 minutes to stretch")
    assert recordings[0] == recordings[1]
    assert b"webm" in recordings[0][:64]
    assert [s["text"] for s in (await visit.api.get(f"{chat}/schedules"))["schedules"]] == [
        "stretch"
    ]


async def test_the_installed_app_shows_a_push_and_keeps_a_link_while_cut_off(device, tmp_path):
    visit = await device(service_workers="allow", permissions=["notifications"])
    page, port = visit.page, own_port()
    async with serving(tmp_path, CHECKBACK_PORT=port) as api:
        await visit.sign_in(api)
        tools = await page.context.new_cdp_session(page)
        manifest = await tools.send("Page.getAppManifest")
        assert manifest["errors"] == []
        for icon in json.loads(manifest["data"])["icons"]:
            assert (await page.request.get(api.url + icon["src"])).ok

        workers = []
        tools.on(
            "ServiceWorker.workerRegistrationUpdated", lambda e: workers.extend(e["registrations"])
        )
        await tools.send("ServiceWorker.enable")
        await until(lambda: page.evaluate("navigator.serviceWorker.controller !== null"))
        await until(lambda: workers)
        push = {"title": "Deploy", "body": "It is done.", "conversation_id": "v1", "message_id": 3}
        to = {"origin": api.url, "registrationId": workers[0]["registrationId"]}

        async def shown_after_a_push():
            # Sent until it shows, since Chromium now and then drops the first. All share a tag.
            await tools.send("ServiceWorker.deliverPushMessage", {**to, "data": json.dumps(push)})
            await asyncio.sleep(0.2)
            return await page.evaluate(NOTIFICATIONS)

        assert await until(shown_after_a_push) == [["Deploy", "It is done.", "/#/chat/v1"]]

        link = (await api.post("/api/links"))["url"]

    await page.context.clear_cookies()
    await page.goto("about:blank")
    await page.goto(link)
    await visit.sees("Checkback cannot be reached")
    async with page.expect_navigation():
        await visit.press("Try again")
    async with serving(tmp_path, CHECKBACK_PORT=port):
        await visit.sees("Welcome to Checkback")
