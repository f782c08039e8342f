"""The page and the API behind nginx, over HTTPS."""

import asyncio
import random
import ssl

import aiohttp
from playwright.async_api import expect

from core.ports.bridge import MAX_FILE_BYTES
from tests.browser.visiting import in_the_browsers_loop
from tests.support.model import Reply
from tests.support.nginx import NAME
from tests.support.ports import own_port
from tests.support.service import TOKEN, serving
from tests.support.waiting import until

pytestmark = in_the_browsers_loop


async def test_a_device_signs_in_streams_uploads_20_mb_and_outlasts_a_restart(
    nginx, device, model, tmp_path
):
    visit = await device(service_workers="allow")
    page = visit.page
    largest = tmp_path / "core.dump"
    largest.write_bytes(random.Random(1).randbytes(MAX_FILE_BYTES))
    settings = {"CHECKBACK_PUBLIC_URL": nginx.url, "CHECKBACK_PORT": own_port()}

    async with serving(tmp_path, model, **settings) as api:
        await nginx.pass_to(api.url)
        await visit.sign_in(api)
        assert page.url == f"{nginx.url}/"
        [cookie] = await page.context.cookies()
        assert (cookie["domain"], cookie["secure"], cookie["httpOnly"]) == (NAME, True, True)

        # A proxy that buffered the stream would show nothing of a reply that has not ended.
        chat = await visit.open()
        hold = asyncio.Event()
        model.queue(Reply("Reading the dump.", hold=hold))
        await visit.attach("Files", largest)
        await visit.say("why did it crash?")
        await visit.sees("Reading the dump.", visit.writing)
        hold.set()
        await expect(visit.message("Reading the dump.")).to_be_visible()
        async with page.expect_download() as download:
            await visit.main.get_by_role("link", name="core.dump").click()
        assert (await (await download.value).path()).read_bytes() == largest.read_bytes()

        link = (await api.post("/api/links"))["url"]
        await until(lambda: page.evaluate("navigator.serviceWorker.controller !== null"))

    # Now nginx answers in the service's place, with 502 Bad Gateway.
    await visit.say("still there?")
    await visit.sees("Waiting to send")
    model.queue("Back again.")
    async with serving(tmp_path, model, **settings) as api:
        await expect(visit.message("Back again.")).to_be_visible()
        said = (await api.get(f"{chat}/messages"))["messages"]
        assert [m["text"] for m in said].count("still there?") == 1

    await page.context.clear_cookies()
    await page.goto("about:blank")
    await page.goto(link)
    await visit.sees("Checkback cannot be reached")
    async with serving(tmp_path, model, **settings):
        await expect(page.get_by_role("heading", name="Home")).to_be_visible()


async def test_programs_get_through_and_a_stranger_cannot_lock_the_sign_in(nginx, stack, tmp_path):
    api = await stack.enter_async_context(serving(tmp_path, CHECKBACK_PUBLIC_URL=nginx.url))
    await nginx.pass_to(api.url)
    trust = ssl.create_default_context(cafile=nginx.certificate)
    trust.check_hostname = False

    async def client(address="127.0.0.1", **headers):
        session = aiohttp.ClientSession(
            f"https://127.0.0.1:{nginx.port}",
            connector=aiohttp.TCPConnector(ssl=trust, local_addr=(address, 0)),
            headers={"Host": f"{NAME}:{nginx.port}", "Origin": nginx.url, **headers},
        )
        return await stack.enter_async_context(session)

    program = await client(Authorization=f"Bearer {TOKEN}")
    async with program.ws_connect("/ws/events") as events:
        chat = await api.new_chat()
        assert (await events.receive_json())["payload"]["conversation_id"] in chat
    callback = await api.post(f"{chat}/callbacks", waiting_on="the backup")
    assert callback["url"].startswith(f"{nginx.url}/")
    stranger = await client("127.0.0.2")
    assert (await stranger.post(callback["url"].removeprefix(nginx.url))).ok

    async def guess(number):
        claim = {"X-Forwarded-For": f"192.0.2.{number}"}
        answer = await stranger.post("/api/session", json={"code": "wrong"}, headers=claim)
        return answer.status

    assert 429 in await asyncio.gather(*map(guess, range(30)))
    code = (await api.post("/api/links"))["url"].partition("#code=")[2]
    assert (await (await client()).post("/api/session", json={"code": code})).status == 201
