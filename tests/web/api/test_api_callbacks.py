"""A callback's URL, with the clients that people already have."""

import asyncio

import aiohttp
import pytest
from healthchecks_decorator import healthcheck

from tests.support.service import serving


async def expect(api, chat, **more):
    return await api.post(f"{chat}/callbacks", waiting_on="the export", **more)


async def status(method, url, **options):
    async with aiohttp.request(method, url, **options) as response:
        return response.status


async def test_curl_reports_an_exit_code_and_the_end_of_a_long_log(api, chat):
    made = await expect(api, chat)
    assert (made["kind"], "loopback" in made["warning"]) == ("callback", True)
    log = r"seq 60000; printf '\033[31mdisk\0 \377 full\033[0m\n'"
    line = f"({log}) | curl -fsS --noproxy '*' --data-binary @- {made['url']}/3"
    curl = await asyncio.create_subprocess_shell(line, stdout=asyncio.subprocess.PIPE)
    assert (await curl.communicate())[0] == b"OK"
    result = await api.message(chat, "exit 3")
    assert result["text"].endswith("60000\ndisk \ufffd full\n```")
    assert result["pings"] == ["web:owner"]


async def test_client_of_healthchecks_works_unchanged(api, chat):
    export = healthcheck(lambda: 1 / 0, url=(await expect(api, chat))["url"], send_start=True)
    with pytest.raises(ZeroDivisionError):
        await asyncio.to_thread(export)
    assert await api.message(chat, "❌ The export failed after")


async def test_only_a_real_report_counts_and_logs_cannot_keep_it_out(api, chat):
    url = (await expect(api, chat))["url"]
    preview = {"User-Agent": "Slackbot-LinkExpanding 1.0 (+https://api.slack.com/robots)"}
    assert await status("GET", url, headers=preview) == 403
    assert await status("GET", url[:-12] + "0" * 12) == 404
    assert [await status("GET", f"{url}/{end}") for end in ("256", "$%3F", "-1")] == [400] * 3
    logs = await asyncio.gather(*(status("POST", f"{url}/log", data="x") for _ in range(200)))
    assert set(logs) == {200, 429}
    assert len((await api.get(f"{chat}/check-ins"))["check_ins"]) == 1
    assert await status("HEAD", f"{url}/?rid=1") == 200
    assert await api.message(chat, "✅ The export finished")


async def test_public_url_is_used_and_impossible_times_are_refused(tmp_path):
    async with serving(tmp_path, CHECKBACK_PUBLIC_URL="https://checkback.example") as api:
        chat = await api.new_chat()
        made = await expect(api, chat, every_seconds=60)
        assert made["url"].startswith("https://checkback.example/ping/")
        assert (made["kind"], made["warning"]) == ("heartbeat", None)
        for wrong in ({"grace_seconds": 5}, {"every_seconds": 5, "deadline_seconds": 9}):
            body = {"waiting_on": "it", **wrong}
            assert (await api.request("POST", f"{chat}/callbacks", json=body))[0] == 400
