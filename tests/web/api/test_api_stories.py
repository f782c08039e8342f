"""A wait's whole story, the search in messages, and what is unread."""

from itertools import pairwise

import aiohttp
import pytest

from core.api.excerpts import excerpt, readable
from core.model.curves import extended
from storage.folding import for_search
from tests.support.clock import FakeClock
from tests.support.model import call
from tests.support.service import CHATS, serving
from tests.support.waiting import until


async def test_a_job_and_its_check_in_are_one_story_that_outlasts_them(tmp_path, model):
    command = "echo 'step 1/4'; until [ -e go ]; do sleep 0.05; done; echo 'Größe: 4'"
    async with serving(tmp_path, model) as api:
        chat = await api.new_chat(title="Migration")
        look = call("schedule_check_in", delay_seconds=600, waiting_on="it", reason="40 tables")
        model.queue(call("start_job", command=command), look, "Started.\n\nState: waiting")
        await api.post(f"{chat}/messages", text="migrate staging")
        ask = await api.message(chat, "until [")
        keep = next(b for b in ask["buttons"] if b["label"] == "Keep allowing")
        await api.post("/api/chat/buttons", action=keep["action"])
        await api.message(chat, "Started.")
        (wait,) = (await api.get(f"{chat}/check-ins"))["check_ins"]
        path = f"/api/waits/{wait['id']}"

        async def measured():
            return (story := await api.get(path))["chart"] and story

        story = await until(measured)
        assert story == await api.get(f"/api/waits/{wait['job_id']}") | {"chart": story["chart"]}
        assert (story["state"], story["request"]) == ("open", "migrate staging")
        assert story["followers"] == [story["requester"]] == [{"id": "web:owner", "name": "Owner"}]
        assert story["chart"]["run"]["points"][0][1] == 0.25
        (allowed,) = (await api.get("/api/allowances"))["allowances"]
        assert (story["allowances"], allowed["request"]) == ([allowed], command)
        await api.delete(f"/api/allowances/{allowed['id']}")
        assert await api.get("/api/allowances") == {"allowances": []}

        model.queue("All migrated.\n\nState: done")
        (tmp_path / "work" / "go").touch()
        await api.message(chat, "All migrated.")
        story = await api.get(path)
        assert (story["state"], story["check_in"]) == ("done", None)
        assert story["outcome"].startswith("Finished: exit 0")
        kinds = [step["kind"] for step in story["steps"]]
        assert kinds == ["approval", "start", "armed", "message", "end", "message"]
        assert "Allowed by Owner" in story["steps"][0]["label"]
        assert story["steps"][-1]["detail"] == "Pinged Owner"
        assert story["chart"]["run"]["points"][-1] == [story["chart"]["run"]["seconds"], 1]
        assert (story["chart"]["earlier"], story["spent"]["turns"]) == ([], 1)
        assert await api.get(f"{path}/log") == {"text": "step 1/4\nGröße: 4", "note": ""}
        found = await api.get("/api/ended-waits", q="GROSSE")
        assert [each["id"] for each in found["waits"]] == [wait["id"]]

        await api.delete(chat)
        for gone in (path, f"/api/waits/{wait['job_id']}"):
            assert (await api.request("GET", gone))[0] == 404
        assert (await api.get("/api/ended-waits"))["waits"] == []


async def test_a_callback_is_charted_against_the_runs_before_it(tmp_path, database_url):
    clock = FakeClock()
    async with (
        serving(tmp_path, clock=clock, CHECKBACK_DATABASE_URL=database_url) as api,
        aiohttp.ClientSession() as http,
    ):
        chat = await api.new_chat()

        async def run(*reports):
            wait = await api.post(f"{chat}/callbacks", waiting_on="the export")
            for seconds, signal, body in ((0, "/start", ""), *reports):
                clock.advance(seconds)
                await http.post(wait["url"] + signal, data=body)
            return wait, await api.get(f"/api/waits/{wait['id']}")

        first, _ = await run((50, "/log", "50%"), (50, "", "written"))
        await api.message(chat, "finished")
        wait, story = await run((30, "/log", "20%"))
        chart = story["chart"]
        assert story["callback"]["url"] == wait["url"]
        assert (chart["run"]["points"], chart["first_estimate"]) == ([[30, 0.2]], 100)
        assert chart["estimate"] == 115
        assert chart["earlier"] == [
            {"id": first["id"], "seconds": 100, "points": [[50, 0.5], [100, 1]]}
        ]
        over = await api.get(f"/api/waits/{first['id']}")
        assert (over["state"], over["callback"], over["chart"]["earlier"]) == ("done", None, [])
        assert (await api.get(f"/api/waits/{first['id']}/log"))["text"] == "50%\nwritten"


async def test_messages_are_found_however_they_were_typed(tmp_path, database_url):
    async with serving(tmp_path, CHECKBACK_DATABASE_URL=database_url) as api:
        for title, text in {
            "Café": "L’ÉTÉ à Łódź, and we **don't** know the Größe",
            "Release": r"100% of build\_tools; ΟΔΌΣ; 東京の天気",
            "Other": "1000 of buildXtools",
        }.items():
            await api.post(f"{await api.new_chat(title=title)}/posts", text=text)

        async def search(words, **more):
            return (await api.get(CHATS, q=words, **{"messages": "true"} | more))["conversations"]

        for words, titles in {
            "l'ete": ["Café"],
            "LODZ dont": ["Café"],
            "don´t GROSSE": ["Café"],
            "cafe e\u0301te\u0301": ["Café"],
            "100%": ["Release"],
            "build_tools": ["Release"],
            "οδος 天気 release": ["Release"],
            "release lodz": [],
        }.items():
            assert [found["title"] for found in await search(words)] == titles, words
        assert await search("lodz", messages="false") == []
        (found,) = await search("lete dont")
        pieces = found["match"]["pieces"]
        assert pieces == [
            "",
            "L’ÉTÉ",
            " à Łódź, and we ",
            "don't",
            " know the Größe",
        ]


async def test_a_ping_is_unread_until_it_is_marked_or_answered(api, chat):
    async def unread():
        return [each["message_ids"] for each in (await api.get("/api/unread"))["conversations"]]

    await api.post(f"{chat}/callbacks", waiting_on="a card, which is routine")
    first, second = [(await api.post(f"{chat}/posts", text=t, ping=True))["id"] for t in "ab"]
    assert (await unread(), (await api.get(chat))["unread"]) == ([[first, second]], 2)
    await api.post(f"{chat}/read", message_id=first)
    assert await unread() == [[second]]
    await api.post(f"{chat}/messages", text="remind me in 2 hours to stretch")
    assert await unread() == []
    await api.post(f"{chat}/posts", text="c")
    await api.delete("/api/unread")
    assert await unread() == []


@pytest.mark.parametrize(
    ("text", "words", "pieces"),
    [
        ("cafe\u0301 noir", "café", ["", "cafe\u0301", " noir"]),
        ("Maß und Maß", "mass", ["", "Maß", " und ", "Maß", ""]),
        ("word " * 50 + "it’s here", "its", ["…" + "word " * 5, "it’s", " here"]),
        ("x" + "y" * 300, "x", ["", "x", "y" * 179 + "…"]),
        ("", "x", [""]),
    ],
)
def test_an_excerpt_marks_what_was_written(text, words, pieces):
    assert excerpt(text, for_search(words).split()) == pieces


def test_a_long_run_keeps_few_points_from_all_of_its_length():
    points = []
    for second in range(1000):
        points = extended(points, second, second / 1000)
    times = [time for time, _ in points]
    assert (len(points), times[0], times[-1]) == (120, 0, 999)
    assert max(b - a for a, b in pairwise(times)) <= 17


@pytest.mark.parametrize(
    ("markdown", "words", "shown"),
    [
        ("## At a glance\n**31** of *40* at [noon](time:1)", "", "At a glance\n31 of 40 at noon"),
        ("- [x] ~~old~~ _new_\n> ***quoted***\n\n---", "", "old new\nquoted\n"),
        ("| a | b |\n| --- | ---: |\n| 1 | `x` |", "", "a · b\n1 · x"),
        ("```sh\n# ls **/*.py\n```\n`a_*b*` `` ` ``", "", "# ls **/*.py\na_*b* `"),
        (r"a\_b \*c\* a_b_c 2 * 3 * 4 2*3*4", "", "a_b *c* a_b_c 2 * 3 * 4 2*3*4"),
        ("![a **chart**](a_(b).png) <https://a.example/_x_>", "", "a chart https://a.example/_x_"),
        ("the [runbook](https://a.example)", "runbook", "the runbook"),
        ("the [runbook](https://a.example)", "example", "the [runbook](https://a.example)"),
    ],
)  # fmt: skip
def test_an_excerpt_shows_markdown_as_it_reads(markdown, words, shown):
    assert readable(markdown, words.split()) == shown
