"""Check-ins, schedules, watches and jobs, here and in a platform's chat."""

import pytest

from tests.support.chat import stand_in
from tests.support.model import call
from tests.support.service import CHATS, ServeProcess, serving
from tests.support.waiting import until


async def test_check_ins_are_listed_soonest_first_and_cancelled(tmp_path, model):
    for seconds, subject in ((900, "later"), (300, "sooner"), (600, "between")):
        model.queue(
            call("schedule_check_in", delay_seconds=seconds, waiting_on=subject, reason="r")
        )
    model.queue("On it.\n\nState: waiting")
    async with serving(tmp_path, model) as api:
        chat, other = await api.new_chat(), await api.new_chat()
        await api.post(f"{chat}/messages", text="watch all three")
        await api.message(chat, "On it.")
        waits = (await api.get(f"{chat}/check-ins"))["check_ins"]
        assert [wait["waiting_on"] for wait in waits] == ["sooner", "between", "later"]
        assert (await api.get(chat))["next_check_in_at"] == waits[0]["due_at"]
        assert (await api.request("DELETE", f"{other}/check-ins/{waits[0]['id']}"))[0] == 404

        await api.delete(f"{chat}/check-ins/{waits[0]['id']}")
        await api.delete(f"/api/waits/{waits[1]['id']}")
        assert (await api.get("/api/waits"))["check_ins"] == waits[2:]
        confirmation = (await api.delete(f"{chat}/check-ins"))["message"]
        assert "Stopped" in confirmation
        assert "later" in confirmation
        assert await api.get(f"{chat}/check-ins") == {"check_ins": []}
        assert (await api.message(chat, confirmation))["pings"] == []


async def test_following_and_quiet_hours_are_the_owners_to_change(api, chat):
    made = await api.post(f"{chat}/schedules", text="call", due_at="2999-01-01T09:00:00Z")
    assert made["followers"] == ["web:owner"]
    await api.post(f"{chat}/following", action="unfollow", id=made["id"])
    assert [each["followers"] for each in (await api.get(f"{chat}/schedules"))["schedules"]] == [[]]
    await api.put("/api/zone", zone="Europe/Berlin")
    hours = {"start": "22:00", "end": "07:00", "everything": False}
    assert await api.put("/api/quiet-hours", **hours) == await api.get("/api/quiet-hours") == hours
    await api.delete("/api/quiet-hours")
    assert (await api.get("/api/quiet-hours"))["start"] is None


async def test_a_schedule_is_made_changed_and_cancelled(api, chat):
    made = await api.post(f"{chat}/schedules", text="call", due_at="2999-01-01T09:00:00+05:30")
    assert made["due_at"] == "2999-01-01T03:30:00.000+00:00"
    await api.put("/api/zone", zone="Europe/Berlin")
    daily = await api.post(f"{chat}/schedules", text="report", when="every day at 9", kind="work")
    assert (daily["zone"], daily["kind"], bool(daily["rule"])) == ("Europe/Berlin", "work", True)
    overview = await api.get("/api/waits", limit=1)
    assert (overview["schedules"], overview["more"]) == ([daily], True)

    await api.delete(f"/api/waits/{daily['id']}")
    await api.patch(f"{chat}/schedules/{made['id']}", text="call Ada", when="in 1 second")
    assert (await api.message(chat, "⏰ call Ada"))["pings"] == ["web:owner"]
    assert await api.get(f"{chat}/schedules") == {"schedules": []}


async def test_a_watch_reports_what_it_finds(api, chat, tmp_path):
    (tmp_path / "ready").touch()
    watch = await api.post(f"{chat}/watches", kind="file", target=str(tmp_path / "ready"))
    assert watch["watch"]
    assert (await api.message(chat, "✅"))["pings"] == ["web:owner"]


async def test_a_job_runs_where_and_how_the_caller_is_and_its_output_is_followed(
    api, chat, tmp_path
):
    command = (
        'echo "$WORD"; printf 10%%; until [ -e go ]; do sleep 0.02; done; echo "\r99%"; exit 3'
    )
    environment = {"WORD": "héllo", "PATH": "/usr/bin:/bin"}
    job = await api.post(
        f"{chat}/jobs", command=command, cwd=str(tmp_path), environment=environment
    )
    path = f"/api/jobs/{job['id']}"

    async def output(holds, **query):
        async def look():
            found = await api.get(f"{path}/output", **query)
            return holds(found) and found

        return await until(look)

    first = await output(lambda found: found["text"], offset=0)
    assert first == {"text": "héllo\n", "next_offset": 6, "ended": False}
    assert [running["id"] for running in (await api.get("/api/waits"))["jobs"]] == [job["id"]]
    (tmp_path / "go").touch()
    assert (await output(lambda found: found["ended"], offset=6))["text"] == "99%\n"
    assert (await api.get(f"{path}/output", tail=4))["text"] == "99%"
    assert (await api.get(path))["exit_code"] == 3
    assert (await api.message(chat, "exit 3"))["pings"] == ["web:owner"]
    assert (await api.request("DELETE", path))[0] == 400
    usage = await api.get("/api/usage")  # of the built-in agent
    assert usage["total"]["turns"] > 0
    assert usage["month"]["total"] == usage["total"]

    await api.delete(chat)
    assert await api.get(f"{path}/output") == {"text": "", "next_offset": None, "ended": True}
    assert (await api.get(f"{path}/output", offset=6))["next_offset"] == 6
    assert (await api.get(path))["exit_code"] == 3
    assert "héllo" not in str([await api.get(path), await api.get(f"{path}/story")])


async def test_a_job_is_killed_by_its_id_and_needs_a_real_folder(api, chat):
    for cwd in ("relative", "/no/such/folder", "/" + "x" * 300):
        status, answer = await api.request(
            "POST", f"{chat}/jobs", json={"command": "true", "cwd": cwd}
        )
        assert (status, answer["error"][:4]) == (400, "cwd:")
    job = await api.post(f"{chat}/jobs", command="sleep 60")
    await api.message(chat, "Started")
    assert "Stopped the job" in (await api.delete(f"/api/waits/{job['id']}"))["message"]

    async def ended():
        return (await api.get(f"/api/jobs/{job['id']}"))["ended_at"]

    await until(ended)
    assert await api.get(f"{chat}/check-ins") == {"check_ins": []}


async def test_what_was_acknowledged_survives_sigkill(tmp_path):
    async with ServeProcess(tmp_path) as serve:
        chat = await serve.api.new_chat()
        await serve.api.post(f"{chat}/schedules", text="stretch", when="in 1 second")
        await serve.kill()
        await serve.start()
        assert (await serve.api.message(chat, "stretch"))["kind"] == "reminder"


@pytest.fixture
async def telegram():
    async with stand_in("telegram") as telegram:
        yield telegram


async def test_a_paired_operator_is_reached_as_me(tmp_path, telegram):
    ada = telegram.person("Ada")
    direct, ada_id = await telegram.direct(ada), f"telegram:{ada.id}"
    async with serving(tmp_path, CHECKBACK_ALLOW="telegram:1", **telegram.env("")) as api:
        status, answer = await api.request("POST", "/api/locate", json={"to": "me"})
        assert (status, "checkback pair" in answer["error"]) == (400, True)
        await telegram.say(direct, ada, "hello")
        code = (await telegram.expect(direct, "checkback pair")).text.split()[-1]
        assert (await api.get(CHATS))["conversations"] == []
        [stranger] = (await api.get("/api/pairings"))["pending"]
        assert (stranger["name"], code in str(stranger)) == ("Ada", False)

        assert (await api.post("/api/pairings", code=code.lower(), operator=True))["id"] == ada_id
        me = await api.post("/api/locate", to="me")
        assert me == await api.post("/api/locate", to=f"Telegram: {ada.id}")
        chat = f"{CHATS}/{me['conversation_id']}"
        await api.post(f"{chat}/posts", text="Built.", ping=True, person_id=me["person_id"])
        assert (await telegram.expect(direct, "Built.")).pinged == [ada.id]
        await api.post(f"{chat}/messages", text="run exit 4", person_id=me["person_id"])
        assert (await telegram.expect(direct, "failed: exit 4")).pinged == [ada.id]

        people = (await api.get("/api/people"))["people"]
        assert [(p["id"], p["in_settings"]) for p in people] == [
            ("telegram:1", True),
            (ada_id, False),
        ]
        status, answer = await api.request("DELETE", "/api/people/telegram:1")
        assert (status, "CHECKBACK_ALLOW" in answer["error"]) == (400, True)
        await api.delete(f"/api/people/{ada_id}")
        for_ada = {"command": "true", "person_id": ada_id}
        assert (await api.request("POST", f"{chat}/jobs", json=for_ada))[0] == 404


async def test_a_group_shows_what_is_written_here_until_it_is_gone(tmp_path, telegram):
    ada, group = telegram.person("Ada"), telegram.group()
    settings = {"CHECKBACK_OPERATORS": f"telegram:{ada.id}", **telegram.env("")}
    async with serving(tmp_path, **settings) as api:
        for wrong in ("telegram:404", "slack:C1", "telegram", "#ops", "https://t.me/c/404/1"):
            assert (await api.request("POST", "/api/locate", json={"to": wrong}))[0] == 400
        found = await api.post("/api/locate", to=f"telegram:{group.channel}")
        assert found["person_id"] == f"telegram:{ada.id}"
        await api.post(f"{CHATS}/{found['conversation_id']}/messages", text="from the page")
        assert "Owner" in (await telegram.expect(group, "from the page")).text

        telegram.remove_bot(group, ada)

        async def at_rest_with_a_gone_chat():
            status = await api.get("/api/status")
            is_at_rest = status["bridges"][0]["connected"] and not status["outbox"]["depth"]
            return is_at_rest and status["gone"] and status

        status = await until(at_rest_with_a_gone_chat)
        assert status["gone"][0]["id"] == found["conversation_id"]
        assert [(b["platform"], b["connected"]) for b in status["bridges"]] == [("telegram", True)]
        assert status["outbox"] == {"depth": 0, "oldest_seconds": None}
