"""Signing in, what a cookie may do, and what is never served as a page."""

import io

import aiohttp
import pytest

from bridges.web import page, streams
from core.api.devices import LINK_LASTS
from tests.support.clock import FakeClock
from tests.support.service import CHATS, serving


async def new_code(api):
    return {"code": (await api.post("/api/links"))["url"].partition("/#code=")[2]}


async def test_a_link_signs_in_once_and_only_hashes_are_stored(api, browser, tmp_path):
    code, first = await new_code(api), await browser(api, signed_in=False)
    as_cookie = await first.get(CHATS, cookies={"checkback_device": code["code"]})
    assert as_cookie.status == 401
    cookie = (await first.post("/api/session", json=code)).cookies["checkback_device"]
    assert (cookie["httponly"], cookie["samesite"], cookie["secure"]) == (True, "Strict", "")
    assert (await first.post(CHATS)).status == 201

    second = await browser(api, signed_in=False)
    assert (await second.post("/api/session", json=code)).status == 401
    stored = b"".join(path.read_bytes() for path in (tmp_path / "home").glob("checkback.db*"))
    assert code["code"].encode() not in stored
    assert cookie.value.encode() not in stored
    await first.delete("/api/session")
    assert (await first.get(CHATS, cookies={cookie.key: cookie.value})).status == 401


async def test_links_expire_and_failed_sign_ins_are_limited(tmp_path, browser):
    clock = FakeClock()
    async with serving(tmp_path, clock=clock) as api:
        old, http = await new_code(api), await browser(api, signed_in=False)
        clock.advance(LINK_LASTS)
        for _ in range(12):
            await browser(api)
        statuses = [(await http.post("/api/session", json=old)).status for _ in range(11)]
        assert statuses == [401] * 10 + [429]
        clock.advance(6)
        assert (await http.post("/api/session", json=await new_code(api))).status == 201


async def test_revoking_a_device_ends_its_streams_and_no_others(api, browser):
    lost, kept = await browser(api), await browser(api)
    device_id = (await (await lost.get("/api/session")).json())["device_id"]
    async with (
        lost.ws_connect("/ws/events") as socket,
        lost.get("/api/events") as sent,
        kept.ws_connect("/ws/events") as other,
    ):
        await api.delete(f"/api/devices/{device_id}")
        assert (await socket.receive()).data == streams.SIGNED_OUT
        assert b"data:" not in await sent.read()
        assert (await other.receive_json())["type"] == "devices.changed"
    assert (await lost.get(CHATS)).status == 401
    assert len((await api.get("/api/devices"))["devices"]) == 1
    await api.delete("/api/devices")
    assert (await kept.get(CHATS)).status == 401


async def test_a_cookie_works_only_from_our_own_page(api, browser):
    http = await browser(api)
    rebound = {"Host": "rebound.example", "Origin": "http://rebound.example"}
    origins = ("http://127.0.0.1:1", "https://other.example", "null", "http://[", "")
    for headers in (rebound, *({"Origin": origin} for origin in origins)):
        assert (await http.post(CHATS, headers=headers)).status == 403
        assert (await http.post("/api/session", json={"code": "x"}, headers=headers)).status == 403
        with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
            await http.ws_connect("/ws/events", headers=headers)

    del http.headers["Origin"]
    assert (await http.get(CHATS)).status == 200
    assert (await http.get(CHATS, headers={"Sec-Fetch-Site": "same-site"})).status == 403
    assert (await http.post(CHATS)).status == 403
    assert await api.request("GET", "/api/session", headers=rebound) == (200, {"device_id": None})
    with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
        await api.http.ws_connect("/ws/events", origin="https://other.example")


async def test_behind_a_proxy_the_public_url_is_ours(tmp_path, browser):
    public = "https://chat.example"
    async with serving(tmp_path, CHECKBACK_PUBLIC_URL=public) as api:
        assert (await api.service.sign_in_link()).startswith(f"{public}/#code=")
        http = await browser(api, signed_in=False)
        for host in ({"Host": "chat.example"}, {}):
            headers = {"Origin": public, **host}
            answer = await http.post("/api/session", json=await new_code(api), headers=headers)
            assert answer.cookies["checkback_device"]["secure"]
        plain = {"Origin": "http://chat.example", "Host": "chat.example"}
        assert (await http.post("/api/session", json={"code": "x"}, headers=plain)).status == 403


async def test_the_page_is_open_and_has_a_strict_policy(api, browser, tmp_path, monkeypatch):
    static = tmp_path / "static"
    (static / "lib").mkdir(parents=True)
    for name in ("index.html", "sw.js", "manifest.webmanifest", "lib/a.min.js", "../private.js"):
        (static / name).write_text(name)
    monkeypatch.setattr(page, "STATIC", static)
    http = await browser(api, signed_in=False)
    for path, media_type in {
        "/": "text/html",
        "/sw.js": "text/javascript",
        "/manifest.webmanifest": "application/manifest+json",
        "/static/lib/a.min.js": "text/javascript",
    }.items():
        response = await http.get(path)
        policy = response.headers["Content-Security-Policy"]
        assert (response.status, response.content_type) == (200, media_type)
        assert "default-src 'none'" in policy
        assert "unsafe" not in policy
    for path in ("/static/..%2Fprivate.js", "/static/lib", "/static/", "/static/missing.js"):
        assert (await http.get(path)).status == 404


async def test_an_upload_is_attached_and_never_served_as_a_page(api, chat):
    html = {"data": b"<script>1</script>", "headers": {"Content-Type": "text/html"}}
    _, file = await api.request("POST", "/api/uploads", params={"name": 'a"\r\né.html'}, **html)
    message = (await api.post(f"{chat}/messages", files=[file]))["message"]
    assert message["files"] == [file]
    for claimed, served, disposition in (
        ("text/html", "application/octet-stream", "attachment"),
        ("image/svg+xml", "application/octet-stream", "attachment"),
        ("image/png", "image/png", "inline"),
    ):
        query = {"name": file["name"], "media_type": claimed}
        response = await api.http.get(f"/api/uploads/{file['id']}", params=query)
        assert await response.read() == html["data"]
        assert (response.content_type, response.content_disposition.type) == (served, disposition)
        assert response.headers["X-Content-Type-Options"] == "nosniff"
        assert "sandbox" in response.headers["Content-Security-Policy"]

    outside = {"files": [file | {"id": "../checkback.db"}]}
    assert (await api.request("POST", f"{chat}/messages", json=outside))[0] == 404
    status, answer = await api.request("POST", "/api/uploads", data=io.BytesIO(bytes(21 * 2**20)))
    assert (status, "20 MB" in answer["error"]) == (413, True)


async def test_a_signed_out_devices_unused_links_are_void(api, browser):
    lost, thief = await browser(api), await browser(api, signed_in=False)
    made = await (await lost.post("/api/links")).json()
    others = await new_code(api)
    device_id = (await (await lost.get("/api/session")).json())["device_id"]
    assert (await api.patch(f"/api/devices/{device_id}", name=" Old  phone"))["name"] == "Old phone"
    await api.delete(f"/api/devices/{device_id}")
    theirs = {"code": made["url"].partition("#code=")[2]}
    assert (await thief.post("/api/session", json=theirs)).status == 401
    assert (await thief.post("/api/session", json=others)).status == 201


async def test_two_services_on_one_host_keep_their_own_cookies(api, tmp_path):
    async with (
        serving(tmp_path / "other") as other,
        aiohttp.ClientSession(cookie_jar=aiohttp.CookieJar(unsafe=True)) as http,
    ):

        async def session(method, at, code=None):
            url, headers = f"{at.url}/api/session", {"Origin": at.url}
            return (await http.request(method, url, json=code, headers=headers)).status

        for at in (api, other, api):
            assert await session("POST", at, await new_code(at)) == 201
        assert [await session("GET", at) for at in (api, other)] == [200, 200]
        await session("DELETE", other)
        assert [await session("GET", at) for at in (api, other)] == [200, 401]


async def test_a_deleted_conversations_files_go_unless_another_has_them(api, chat, tmp_path):
    own, shared = [(await api.request("POST", "/api/uploads", data=b"text"))[1] for _ in range(2)]
    await api.post(f"{chat}/messages", files=[own, shared])
    await api.post(f"{await api.new_chat()}/messages", files=[shared])
    await api.delete(chat)
    uploads = tmp_path / "home/uploads"
    assert [path.name for path in uploads.iterdir()] == [shared["id"]]
    (uploads / own["id"]).write_text("as on another node's disk")
    answers = [await api.http.get(f"/api/uploads/{file['id']}") for file in (own, shared)]
    assert [answer.status for answer in answers] == [404, 200]
