"""Files that a program or a job sends, and the links to them."""

import sys

import aiohttp
import pytest
from yarl import URL

from core.model.file_links import LINK_LASTS
from tests.support.clock import FakeClock
from tests.support.service import TOKEN, serving

NAME = "é (1) & #2.html"


async def upload(api, content):
    return (await api.request("POST", "/api/uploads", params={"name": NAME}, data=content))[1]


async def content_of(api, file):
    return await (await api.http.get(f"/api/uploads/{file['id']}")).read()


async def test_a_post_takes_files_and_they_lose_their_secrets(api, chat):
    post = await api.post(f"{chat}/posts", files=[await upload(api, f"a {TOKEN}".encode())])
    [file] = post["files"]
    assert (file["name"], await content_of(api, file)) == (NAME, b"a [secret]")
    for body, status in [({}, 400), ({"files": [file | {"id": "f1"}]}, 404)]:
        assert (await api.request("POST", f"{chat}/posts", json=body))[0] == status


async def test_a_link_needs_no_sign_in_and_outlives_a_restart_but_not_its_time(tmp_path):
    clock, settings = FakeClock(), {"CHECKBACK_PUBLIC_URL": "https://example.com"}
    async with serving(tmp_path, clock=clock, **settings) as api:
        file, other = await upload(api, b"<script>"), await upload(api, b"other")
        expires_at = int(clock.now() + LINK_LASTS)
        url = api.service.engine.ctx.file_links.url(file, expires_at)
    link = url.removeprefix("https://example.com")
    async with serving(tmp_path, clock=clock, **settings) as api, aiohttp.ClientSession() as http:

        def get(path):
            return http.get(URL(api.url + path, encoded=True))

        response = await get(link)
        assert await response.read() == b"<script>"
        assert response.content_type == "application/octet-stream"
        assert response.content_disposition.type == "attachment"
        assert response.content_disposition.filename == NAME
        changes = [(file["id"], other["id"]), (str(expires_at), str(expires_at + 1))]
        for old, new in [*changes, (".html", ".exe"), ("?", "%C3%A9?")]:
            assert (await get(link.replace(old, new))).status == 404
        clock.advance(LINK_LASTS)
        assert "expired" in (await (await get(link)).json())["error"]


async def test_a_job_s_files_come_before_its_result_with_a_word_on_those_left_out(api, chat):
    command = "mkdir -p out/deep; echo 1 > out/deep/a.csv; echo 2 > out/b.pem; exit 1"
    await api.post(f"{chat}/jobs", command=command, attach=["out/**", "**/*.csv", "*.png"])
    result, post = await api.message(chat, "exit 1 after"), await api.message(chat, "1 file from")
    [file] = post["files"]
    assert (file["name"], await content_of(api, file)) == ("a.csv", b"1\n")
    assert "No file matches `*.png`" in post["text"] and "b.pem is off limits" in post["text"]
    assert post["id"] < result["id"]


@pytest.mark.skipif(sys.platform == "darwin", reason="its file names are always UTF-8")
async def test_names_that_are_not_utf_8_hold_up_no_result(api, chat):
    command = r"echo 1 > $(printf 'a\351.csv'); touch $(printf 'b\351.pem')"
    await api.post(f"{chat}/jobs", command=command, attach=["*"])
    await api.message(chat, "exit 0 after")
    assert [file["name"] for file in (await api.message(chat, "off limits"))["files"]] == ["a?.csv"]
