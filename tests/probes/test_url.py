import asyncio
import gzip
import hashlib

import pytest
from aiohttp import web

from core.ports.probe import Probe
from runners.probes.web import MAX_BYTES

HTML = {"content_type": "text/html"}


async def test_errors_and_refused_connections_mean_not_up_yet(site, watch):
    up, down = watch("url", site.url()), watch("url", site.url(), "down")
    for status in (503, 404, 401):
        site.serve("", status)
        assert ((await up()).verdict, (await down()).verdict) == ("not_yet", "met")
    site.serve("")
    assert (await up()).summary == f"{site.url()} answers 200 OK."
    assert (await down()).verdict == "not_yet"
    assert (await up()).verdict == "met"
    await site.server.close()
    assert ((await up()).verdict, (await down()).verdict) == ("not_yet", "met")
    assert (await up()).summary == "127.0.0.1 cannot be reached: connection refused."


@pytest.mark.parametrize("until", ["up", "down", "contains a"])
async def test_an_unknown_host_is_broken(watch, until):
    reading = await watch("url", "https://nowhere.test", until)()
    assert (reading.verdict, reading.summary) == ("broken", "The host nowhere.test is unknown.")


@pytest.mark.parametrize(
    ("body", "until", "verdict", "said"),
    [
        ("All READY", "contains ready", "met", "contains “ready”"),
        ("already", "says ready", "not_yet", "does not contain"),
        ("a+b", "contains a.b", "not_yet", "does not contain"),
        ("Sold out", "no longer says sold out", "not_yet", "contains"),
        ({"Status": "Done"}, "status is done", "met", "status is “Done”"),
        ({"status": "running"}, "status is done", "not_yet", "“running”"),
        ({"status": "failed"}, "status is done", "failed", "“failed”"),
        ({"status": "held"}, "status is done or held", "met", "/ says that status is “held”"),
        ({"status": "error"}, "status is done or error", "failed", "“error”"),
        ({"status": "queued"}, "status is not running or queued", "not_yet", "“queued”"),
        ({"v": "2.1"}, "v matches ^2", "met", "“2.1”"),
        ({"status": "error"}, "status is ok", "not_yet", "“error”"),
        ({"status": "\ud800\0"}, "status is ok", "not_yet", "“?”"),
        ({"a": {"b": [3.0]}}, "json .a.b[0] == 3", "met", "is 3.0"),
        ({"v": "1.10"}, "v is 1.1", "not_yet", "“1.10”"),
        ({"ready": True}, "ready is true", "met", "ready is true"),
        ([{"n": 11}], "[0].n > 10", "met", "11"),
        ({"n": None}, "n > 10", "not_yet", "null"),
        ({"n": "lots"}, "n > 10", "broken", "not a number"),
        ({"state": 1}, "status is done", "broken", "no field status. There are: state."),
        ("<p>done</p>", "status is done", "broken", "not JSON"),
    ],
)
async def test_a_body_is_held_against_the_condition(site, watch, body, until, verdict, said):
    site.serve(body)
    reading = await watch("url", site.url(), until)()
    assert reading.verdict == verdict
    assert said in reading.summary


@pytest.mark.parametrize("until", ["no longer says running", "changes"])
async def test_a_page_that_has_moved_on_is_quoted(site, watch, until):
    look = watch("url", site.url(), until)
    site.serve("<h1>Run 88</h1>running", **HTML)
    assert "It now reads" not in (await look()).summary
    site.serve(f"<h1>Run 88</h1>failed at step 5 {'<p>log</p>' * 500}", **HTML)
    summary = (await look()).summary
    assert "It now reads “Run 88 failed at step 5 log" in summary
    assert len(summary) < 400


@pytest.mark.parametrize(
    ("status", "verdict"), [(502, "not_yet"), (401, "broken"), (404, "broken")]
)
async def test_an_error_page_is_never_searched(site, watch, status, verdict):
    site.serve("ready", status)
    assert (await watch("url", site.url(), "contains ready")()).verdict == verdict


async def test_html_is_read_as_a_person_sees_it(site, watch):
    page = "<script>gone</script><b>Café</b>\n &amp; bar".encode("latin-1")
    site.serve(page, charset="latin-1", **HTML)
    assert (await watch("url", site.url(), "says café & bar")()).verdict == "met"
    assert (await watch("url", site.url(), "says gone")()).verdict == "not_yet"


async def test_a_finding_quotes_the_paragraph_and_hides_the_login(site, watch):
    site.serve("<h1>Shop</h1><p>Now <b>in</b> stock</p><p>Imprint</p>", **HTML)
    reading = await watch("url", site.url("me:pw@127.0.0.1"), "says in stock")()
    assert reading.summary == f"{site.url()} contains “in stock” in the line “Now in stock”."


async def test_from_now_on_a_page_s_old_lines_do_not_count(site, watch):
    look = watch("url", site.url(), "contains error from now on")
    for page, verdict in [("error 1\nerror 2", "not_yet"), ("error 2\nfine", "not_yet")]:
        site.serve(page)
        assert (await look()).verdict == verdict
    site.serve("error 2\nerror 3")
    assert (await look()).summary.endswith("in the line “error 3”.")


async def test_one_field_can_be_watched_until_it_stops_changing(site, watch, clock):
    look = watch("url", site.url(), "step stops changing for 1m")
    for step, verdict in [(1, "not_yet"), (2, "not_yet"), (2, "met")]:
        site.serve({"step": step, "now": clock.now()})
        assert (await look()).verdict == verdict
        clock.advance(60)


async def test_a_stored_digest_of_a_page_still_matches(site, probes, tmp_path):
    site.serve("<p>one</p>\n<p>two &amp;\n three</p>", **HTML)
    memory = {"digest": hashlib.sha256(b"one two & three").hexdigest()}
    probe = Probe("url", site.url(), "changes")
    assert (await probes.look(probe, memory, operator=True, workdir=tmp_path)).verdict == "not_yet"


async def test_neither_an_outage_nor_a_nonce_is_a_change(site, watch):
    look = watch("url", site.url(), "changes")
    for page, status, verdict in [
        ("<p nonce=1>one</p>", 200, "not_yet"),
        ("oops", 500, "not_yet"),
        ("<p nonce=2>one</p>", 200, "not_yet"),
        ("no", 403, "broken"),
        ("<p nonce=3>two</p>", 200, "met"),
    ]:
        site.serve(page, status, **HTML)
        assert (await look()).verdict == verdict


async def test_one_field_can_be_watched_for_a_change(site, watch):
    look = watch("url", site.url(), "version changes")
    for version, uptime, verdict in [(1, 1, "not_yet"), (1, 2, "not_yet"), (2, 3, "met")]:
        site.serve({"version": version, "uptime": uptime})
        assert (await look()).verdict == verdict


async def test_the_size_cap_counts_what_a_body_unpacks_to(site, watch):
    site.serve(gzip.compress(b"top" + bytes(4 * MAX_BYTES)), headers={"Content-Encoding": "gzip"})
    reading = await watch("url", site.url(), "contains end")()
    assert (reading.verdict, "2 MiB" in reading.summary) == ("broken", True)
    assert (await watch("url", site.url(), "contains top")()).verdict == "met"


async def test_an_endless_body_is_given_up_on_but_counts_as_up(site, watch, make_probes):
    released = asyncio.Event()

    async def drip(request):
        response = web.StreamResponse()
        await response.prepare(request)
        await released.wait()
        return response

    site.respond = drip
    reading = await watch("url", site.url(), "says a", probes=make_probes(time_limit=0.1))()
    assert (reading.verdict, "within 0.1 s" in reading.summary) == ("not_yet", True)
    assert (await watch("url", site.url())()).verdict == "met"
    released.set()


@pytest.mark.parametrize(("to", "said"), [("/", "more than 10"), ("mailto:a", "not a web address")])
async def test_a_redirect_that_leads_nowhere_is_broken(site, watch, to, said):
    site.serve("", 302, headers={"Location": to})
    reading = await watch("url", site.url())()
    assert (reading.verdict, said in reading.summary) == ("broken", True)
    assert (await watch("url", site.url(), "returns 302")()).verdict == "met"


async def test_https_to_a_plain_port_is_broken(site, watch):
    reading = await watch("url", site.url().replace("http", "https"))()
    assert (reading.verdict, "secure connection" in reading.summary) == ("broken", True)


async def test_a_server_that_asks_for_a_pause_gets_it(site, watch, clock):
    site.serve("", 429, headers={"Retry-After": "90"})
    assert (await watch("url", site.url())()).not_before == clock.now() + 90
