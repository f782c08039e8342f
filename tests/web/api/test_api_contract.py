"""What holds for every route: the description, the docs, and the answer to bad input."""

import gzip
import io
import re
import time
from pathlib import Path
from unittest import mock

import aiohttp
import pytest
from jsonschema import Draft202012Validator
from sqlalchemy import text

from bridges.web.routes import ROUTES
from core.api.forms import OpenForm
from core.model.views import iso
from storage.database import StorageError
from tests.support.clock import FakeClock
from tests.support.service import CHATS, TOKEN, serving
from tests.support.waiting import until

FUTURE = "2999-01-01T09:00:00+01:00"
ONE = CHATS + "/{conversation_id}"


def filled(path, chat, value="x1"):
    return re.sub(r"{\w+}", value, path.replace(ONE, chat))


@pytest.fixture
async def api_on_each_database(tmp_path, database_url):
    async with serving(tmp_path, CHECKBACK_DATABASE_URL=database_url) as api:
        yield api


async def test_the_description_has_every_route_and_the_answers_match_it(api_on_each_database):
    api = api_on_each_database
    chat = await api.new_chat()
    described = await api.get("/api/openapi.json")
    operations = {
        (m.upper(), p): op for p, ops in described["paths"].items() for m, op in ops.items()
    }
    served = {(route.method, route.path) for route in ROUTES}
    assert set(operations) == served
    assert all(op["summary"] for op in operations.values())
    assert len({op["operationId"] for op in operations.values()}) == len(operations)
    # Clients that were generated from an earlier description call the operations by these names.
    published = Path(__file__).with_name("published_operations.txt").read_text().splitlines()
    assert set(published) <= {f"{m} {p} {op['operationId']}" for (m, p), op in operations.items()}

    job = await api.post(f"{chat}/jobs", command="echo hello")
    await api.message(chat, "exit 0")
    await api.post(f"{chat}/schedules", text="stretch", due_at=FUTURE)
    await api.post(f"{chat}/watches", kind="file", target="/no/such/file")
    checked = 0
    for route in ROUTES:
        if route.method == "GET" and route.answer:
            content = operations["GET", route.path]["responses"]["200"]["content"]
            schema = content["application/json"]["schema"] | {"components": described["components"]}
            Draft202012Validator(schema).validate(
                await api.get(filled(route.path, chat, job["id"]))
            )
            checked += 1
    assert checked > 20


def test_the_docs_name_every_route():
    page = (Path(__file__).parents[3] / "docs/api.md").read_text()
    named = set(re.findall(r"`(GET|POST|PUT|PATCH|DELETE) (\S+)`", page))
    assert named == {(route.method, route.path.replace(ONE, "C")) for route in ROUTES}


async def test_all_but_three_routes_need_the_token(api, chat):
    assert {route.path for route in ROUTES if route.open} == {
        "/healthz",
        "/api/session",
        "/files/{ticket}",
    }
    async with aiohttp.ClientSession(api.url) as http:
        for route in (route for route in ROUTES if not route.open):
            for headers in (
                {},
                {"Authorization": "Bearer wröng"},
                {"Cookie": "checkback_device=x"},
            ):
                headers = headers | {"Origin": api.url}
                response = await http.request(
                    route.method, filled(route.path, chat), headers=headers
                )
                assert response.status == 401, route
                assert (await response.json())["error"]


async def test_any_bad_body_gets_a_json_refusal(api, chat):
    bodies = [b"not json", b"[]", b"null", b"\xff\xfe", b"[" * 100_000]
    odd = ["1e999", "9" * 5000, "-1", r'"a\u0000b"', r'"\ud800"', "[[1]]", '{"a": {"b": 1}}']
    for route in (route for route in ROUTES if route.takes_json and route.asked):
        fields = [f'{{"{name}": {value}}}' for name in route.asked.model_fields for value in odd]
        unknown = [] if issubclass(route.asked, OpenForm) else [b'{"nonsense": 1}']
        for body in [*bodies, *fields, *unknown]:
            status, answer = await api.request(route.method, filled(route.path, chat), data=body)
            assert status == 400, (route.path, body[:50])
            assert 0 < len(answer["error"]) <= 1000
            assert not re.search("should|validation|Value error|Field required", answer["error"])


async def test_any_bad_query_or_id_gets_a_json_refusal(api, chat):
    for route in ROUTES:
        if route.asked and not route.takes_json:
            for name in route.asked.model_fields:
                for value in ("\0", "9" * 300):
                    path = filled(route.path, chat)
                    status, answer = await api.request(route.method, path, params={name: value})
                    assert status == 400, (route.path, name)
                    assert name in answer["error"]
        if route.path_names and not route.takes_json:
            for unknown in ("nothing", "a%00b", "9" * 400, "%ff", "..%2F..%2Fcheckback.db"):
                for conversation in {f"{CHATS}/{unknown}", *[chat] * (len(route.path_names) > 1)}:
                    path = filled(route.path, conversation, unknown)
                    status, answer = await api.request(route.method, path)
                    assert status == 404, (route.method, path)
                    assert answer["error"]


async def test_what_clients_really_send_is_taken_like_the_clean_form(api, chat):
    for body in (b"", b"\r\n", b"\xef\xbb\xbf{}", b'{"client": "mine"}'):
        assert (await api.request("POST", CHATS, data=body))[0] == 201
    await api.post(f"{chat}/messages", text="hello", client="mine")
    await api.post(f"{chat}/schedules", text="later", due_at="2999-01-01t09:00:00z", client="mine")
    assert await api.get(f"{chat}/schedules", _=1, limit="") == await api.get(f"{chat}/schedules")
    assert (await api.http.head("/healthz")).status == 200


async def test_a_reminder_that_came_due_on_its_way_fires_at_once(api, chat):
    await api.post(f"{chat}/schedules", text="now", due_at=iso(time.time() - 1))
    assert (await api.message(chat, "⏰ now"))["pings"] == ["web:owner"]


async def test_a_refusal_names_its_cause(api, chat):
    for body, cause in [
        ({"text": "x", "due_at": "2999-01-01T09:00:00"}, "due_at: it needs an offset"),
        ({"text": "x", "due_at": "2001-01-01T09:00:00Z"}, "in the past"),
        ({"text": "x", "due_at": "0001-01-01T00:00:00+14:00"}, "in the past"),
        ({"text": "x", "due_at": "9999-12-31T23:59:59-12:00"}, "further away"),
        ({"text": "x", "due_at": "tomorrow"}, "ISO 8601"),
        ({"text": "x", "due_at": 4e9}, "due_at"),
        ({"text": "x"}, "due_at"),
        ({"text": "x", "due_at": FUTURE, "when": "in 1 hour"}, "not both"),
        ({"text": "x", "when": "at some point"}, "at some point"),
        ({"text": "x", "when": "tomorrow at 9"}, "zone"),
        ({"text": " ", "due_at": FUTURE}, "text: it is empty"),
        ({"text": "x", "when": "x" * 201}, "when: it can have 200 characters at the most."),
        ({"text": "a\0", "due_at": FUTURE}, "text: it holds a NUL"),
    ]:
        status, answer = await api.request("POST", f"{chat}/schedules", json=body)
        assert status == 400
        assert cause in answer["error"]
    assert await api.get(f"{chat}/schedules") == {"schedules": []}


async def test_what_is_too_large_is_refused_however_it_is_sent(api, chat):
    huge = b'{"text": "' + b"a" * 3_000_000 + b'"}'

    async def in_chunks():
        yield huge

    zipped = {"data": gzip.compress(huge), "headers": {"Content-Encoding": "gzip"}}
    for options in ({"data": io.BytesIO(huge)}, {"data": in_chunks()}, zipped):
        status, answer = await api.request("POST", f"{chat}/messages", **options)
        assert (status, "2 MB" in answer["error"]) == (413, True)
    status, answer = await api.request("POST", f"{chat}/messages", json={"text": "a" * 100_001})
    assert (status, "100,000" in answer["error"]) == (422, True)
    assert (await api.get(f"{chat}/messages"))["messages"] == []


async def test_unknown_routes_and_methods_get_json(api):
    assert await api.request("GET", "/api/nope") == (
        404,
        {"error": "There is nothing at /api/nope."},
    )
    assert await api.request("PUT", CHATS) == (405, {"error": "This route takes GET,POST."})
    assert (await api.request("GET", "/ws/events"))[0] == 426


async def test_a_database_that_is_away_gets_503(api, monkeypatch):
    async def away(_):
        raise StorageError("The database is unavailable: db.internal refused")

    with monkeypatch.context() as patch:
        patch.setattr(api.service.engine.ctx.db, "read", away)
        status, answer = await api.request("GET", CHATS)
        assert (status, "db.internal" in answer["error"]) == (503, True)
        status, answer = await api.request("GET", "/healthz")
        assert (status, "db.internal" in answer["error"]) == (503, False)
    assert await api.get("/healthz") == {"ok": True}


async def test_the_service_is_not_healthy_while_its_disk_is_full(tmp_path):
    def limit_disk(pages):
        limit = text(f"PRAGMA max_page_count = {pages}")
        return api.service.engine.ctx.db.write(lambda tx: tx.session.exec(limit).all())

    async with serving(tmp_path, clock=FakeClock()) as api:
        chat, long = await api.new_chat(), {"text": "long " * 10_000}
        await limit_disk(1)

        async def shows_it():  # a write of the engine's that still fits ends the fault
            assert (await api.request("POST", f"{chat}/posts", json=long))[0] == 503
            return (await api.request("GET", "/healthz"))[0] == 503

        await until(shows_it)
        await limit_disk(10**6)
        assert await api.get("/healthz") == {"ok": True}

        with mock.patch("shutil.disk_usage", return_value=mock.Mock(free=0)):
            assert (await api.request("GET", "/healthz"))[0] == 503  # before any write has failed


async def test_the_request_rate_is_limited_and_comes_back(tmp_path):
    clock = FakeClock()
    async with serving(tmp_path, clock=clock, CHECKBACK_MAX_REQUESTS_PER_MINUTE=3) as api:
        answers = [await api.http.get("/api/session") for _ in range(4)]
        assert [answer.status for answer in answers] == [200, 200, 200, 429]
        assert answers[-1].headers["Retry-After"] == "20"
        clock.advance(20)
        assert await api.get("/api/session") == {"device_id": None}


async def test_secrets_do_not_come_back(api, chat):
    job = await api.post(f"{chat}/jobs", command=f"echo {TOKEN}")
    await api.message(chat, "exit 0")
    for path in (chat, f"{chat}/messages", f"{chat}/jobs", f"/api/jobs/{job['id']}/output"):
        shown = str(await api.get(path))
        assert TOKEN not in shown
        assert "[secret]" in shown
