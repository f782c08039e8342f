"""Conversations, messages, the running turn, agents and preferences."""

import asyncio

from core.model.conversation import write_in
from core.turns.live import LiveTurn
from tests.support.model import Reply, call
from tests.support.service import CHATS, serving
from tests.support.waiting import until


async def titles(api, **query):
    return [found["title"] for found in (await api.get(CHATS, **query))["conversations"]]


async def turn_when(api, chat, holds):
    async def look():
        snapshot = await api.get(f"{chat}/turn")
        return holds(snapshot) and snapshot

    return await until(look)


async def test_conversations_are_searched_paged_archived_and_deleted(api):
    first = await api.new_chat(title="Überprüfung 100%")
    second = await api.new_chat(title="Deploy", model="openai:gpt-large")
    third = await api.new_chat(title="Lunch")
    await api.post(f"{first}/schedules", text="look", when="in 2 hours")

    assert await titles(api) == ["Lunch", "Deploy", "Überprüfung 100%"]
    for query in ({"q": "überPRÜF"}, {"q": "%"}, {"view": "scheduled"}):
        assert await titles(api, **query) == ["Überprüfung 100%"]
    assert await titles(api, q="GPT") == ["Deploy"]
    assert await titles(api, q="checkback", offset=1, limit=1) == ["Deploy"]
    assert (await api.get(CHATS, limit=2))["next_offset"] == 2
    assert (await api.get(CHATS, limit=2, offset=2))["next_offset"] is None
    assert (await api.get(second))["model"] == "openai:gpt-large"

    archived = await api.patch(first, title="Old", archived=True)
    assert archived["next_schedule_at"] is None
    await api.delete(third)
    assert (await titles(api), await titles(api, view="archived")) == (["Deploy"], ["Old"])
    assert (await api.request("GET", f"{third}/messages"))[0] == 404


async def test_messages_are_paged_backwards_without_progress_or_deleted_ones(api, chat):
    def fill(here):
        for number in range(7):
            here.post("notice", f"number {number}")
            here.post("progress", "working")
            here.edit(here.post("notice", "withdrawn").number, delete=True)

    await write_in(api.service.engine.ctx, chat.rpartition("/")[2], fill)
    pages = [await api.get(f"{chat}/messages", limit=3)]
    while before := pages[-1]["next_before"]:
        pages.append(await api.get(f"{chat}/messages", limit=3, before=before))
    numbers = [[message["text"][-1] for message in page["messages"]] for page in pages]
    assert numbers == [["4", "5", "6"], ["1", "2", "3"], ["0"]]


async def test_a_resend_with_the_same_key_is_heard_once(api, chat):
    body = {"text": "remind me in 2 hours to stretch", "key": "k1"}
    sent = await asyncio.gather(*(api.post(f"{chat}/messages", **body) for _ in range(3)))
    assert sum(answer["message"] is not None for answer in sent) == 1
    assert len((await api.get(f"{chat}/schedules"))["schedules"]) == 1


async def test_a_reply_has_its_sections_and_tools_and_can_be_reported(tmp_path, model):
    text = "## At a glance\nAll green.\n\n## Details\n40 tables."
    model.queue(call("list_check_ins"), f"{text}\n\nState: done")
    async with serving(tmp_path, model) as api:
        chat = await api.new_chat()
        asked = (await api.post(f"{chat}/messages", text="how is it?"))["message"]
        reply = await api.message(chat, "All green")
        assert reply["glance"] == {"summary": "All green.", "details": "40 tables.", "notes": ""}
        assert [tool["name"] for tool in reply["tools"]] == ["list_check_ins"]
        assert reply["state"] == "done"
        usage = await api.get("/api/usage", conversation_id=reply["conversation_id"])
        assert usage == await api.get("/api/usage")
        assert usage["by_people"]["turns"] == 1
        assert usage["by_people"]["tokens_in"] > 0

        await api.post(f"{chat}/reports", message_id=reply["id"], reason="misleading", note="39")
        own = {"message_id": asked["id"], "reason": "other"}
        assert (await api.request("POST", f"{chat}/reports", json=own))[0] == 404
        [report] = (await api.get("/api/reports"))["reports"]
        assert set(report) == {"id", "reply", "reason", "note", "version"}
        assert (report["reply"], report["note"]) == (text, "39")


async def test_a_snapshot_and_the_events_after_it_join_up(tmp_path, model):
    hold = asyncio.Event()
    model.queue(Reply("Looking.", [("list_check_ins", {})], "Hm."), Reply("None open.", hold=hold))
    async with serving(tmp_path, model) as api:
        chat = await api.new_chat()
        await api.post(f"{chat}/messages", text="any?")
        snapshot = await turn_when(api, chat, lambda s: s["turn"] and "None" in s["turn"]["text"])
        turn = snapshot["turn"]
        assert turn["thinking"] == "Hm."
        assert turn["tools"][0]["output"] == "You have no open check-ins."
        assert (await api.get(chat))["busy"]
        assert (await api.get("/api/agents"))["agents"][0]["busy"]

        hold.set()
        text = turn["text"]
        async with api.http.ws_connect(f"/ws/events?after={snapshot['seq']}") as socket:
            while (event := await socket.receive_json())["type"] != "message_complete":
                text += event["payload"]["text"] if event["type"] == "content_delta" else ""
        assert text == "Looking.\n\nNone open."


async def test_queued_messages_are_edited_and_cancelled_and_stop_lets_them_run(tmp_path, model):
    model.queue(Reply("Slowly", hold=asyncio.Event()), lambda prompt: "Next.")
    async with serving(tmp_path, model) as api:
        chat = await api.new_chat()
        await api.post(f"{chat}/messages", text="one")
        await until(lambda: model.prompts)
        for text in ("two", "three"):
            await api.post(f"{chat}/messages", text=text, steer=False)
        two, three = (await api.get(f"{chat}/queue"))["queue"]
        await api.patch(f"{chat}/queue/{two['turn_id']}", text="two, changed")
        left = await api.delete(f"{chat}/queue/{three['turn_id']}")
        assert [queued["text"] for queued in left["queue"]] == ["two, changed"]

        assert "Stopped the reply" in (await api.post(f"{chat}/stop"))["message"]
        await api.message(chat, "Next.")
        assert "two, changed" in model.prompts[1].text
        assert (await api.request("DELETE", f"{chat}/queue/{two['turn_id']}"))[0] == 404


async def test_questions_take_a_button_or_words(tmp_path, model):
    questions = [{"question": q, "options": ["staging", "live"]} for q in ("Where?", "And then?")]
    model.queue(call("ask_questions", questions=questions), "Understood.", "Tidied.")
    async with serving(tmp_path, model) as api:
        chat = await api.new_chat()
        await api.post(f"{chat}/messages", text="deploy")
        first, second = (await turn_when(api, chat, lambda snapshot: snapshot["asks"]))["asks"]
        await api.post(f"{chat}/messages", text="then tidy up", steer=False)
        assert len((await api.get(f"{chat}/turn"))["asks"]) == 2
        await api.post(f"{chat}/asks/{second['id']}", text="the moon")
        await api.post("/api/chat/buttons", action=f"answer:{first['id']}:0")
        await api.message(chat, "Understood.")
        assert "the moon" in model.prompts[1].text
        again = await api.request("POST", f"{chat}/asks/{second['id']}", json={"text": "no"})
        assert again[0] == 404


async def test_the_roster_changes_and_a_model_override_is_taken_back(tmp_path):
    (tmp_path / "home").mkdir()
    both = "\n".join(f'[agents.{name}]\nbackend = "built-in"' for name in ("ada", "ben"))
    (tmp_path / "home/agents.toml").write_text(both)
    async with serving(tmp_path) as api:
        chat = await api.new_chat(agent="Ben")

        async def change(agent, **body):
            roster = (await api.patch(f"{chat}/agents/{agent}", **body))["agents"]
            return next((a["standing"], a["model"]) for a in roster if a["id"] == agent)

        assert await change("ada", standing="here", model="openai:x") == ("here", "openai:x")
        assert await change("ada", standing="muted") == ("muted", "openai:x")
        assert await change("ada", model=None) == ("muted", "built-in")
        status, answer = await api.request(
            "PATCH", f"{chat}/agents/ben", json={"standing": "absent"}
        )
        assert (status, "lead" in answer["error"]) == (400, True)
        assert await change("ada", standing="lead") == ("lead", "built-in")
        assert (await api.get(chat))["lead"] == "ada"


async def test_a_conversations_preferences_lie_over_the_global_ones(api, chat):
    await api.patch("/api/preferences", run_time=60, notify=True)
    here = await api.patch(f"{chat}/preferences", run_time=0)
    assert here["chosen"] == ["run_time"]
    assert (here["preferences"]["run_time"], here["preferences"]["notify"]) == (0, True)
    await api.patch(f"{chat}/preferences", run_time=None)
    assert (await api.get(f"{chat}/preferences"))["preferences"]["run_time"] == 60


async def test_the_browsers_zone_does_not_replace_a_chosen_one(api, chat):
    assert await api.put("/api/zone", zone="Asia/Tokyo") == {"zone": "Asia/Tokyo"}
    await api.post(f"{chat}/messages", text="/checkin tz Berlin")
    assert await api.put("/api/zone", zone="Asia/Tokyo") == {"zone": "Europe/Berlin"}
    await api.post(f"{chat}/messages", text="hello", zone="Asia/Tokyo")
    assert await api.get("/api/zone") == {"zone": "Europe/Berlin"}
    assert (await api.request("PUT", "/api/zone", json={"zone": "Moon/Base"}))[0] == 400


async def test_a_queued_message_has_an_entry_for_each_agent_and_is_read_in_its_own_zone(
    tmp_path, model
):
    (tmp_path / "home").mkdir()
    (tmp_path / "home/agents.toml").write_text("[agents.lead]\n[agents.ops]\n[agents.qa]\n")
    first, second = asyncio.Event(), asyncio.Event()
    remind = call("create_schedule", text="ship", when="tomorrow at 9am", kind="words")
    model.queue(Reply("One.", hold=first), remind, Reply("Two.", hold=second), "Three.")
    async with serving(tmp_path, model) as api:
        chat = await api.new_chat()

        async def queue():
            entries = (await api.get(f"{chat}/queue"))["queue"]
            return [(q["agent_id"], q["agent_ids"], q["heard_by"]) for q in entries]

        await api.post(f"{chat}/messages", text="begin", zone="Nowhere/Known")
        await until(lambda: model.prompts)
        await api.post(f"{chat}/messages", text="@ops plan it", zone="Europe/Berlin")
        await api.post(f"{chat}/messages", text="later", zone="Asia/Tokyo")
        edited = (await api.get(f"{chat}/queue"))["queue"][0]["turn_id"]
        await api.patch(f"{chat}/queue/{edited}", text="@qa @lead plan it")
        both, later = ["qa", "lead"], ("lead", ["lead"], [])
        assert await queue() == [("qa", both, []), ("lead", both, []), later]

        await api.post(f"{chat}/messages", text="@ops @qa never mind")
        for entry in (await api.get(f"{chat}/queue"))["queue"][3:]:
            left = await api.delete(f"{chat}/queue/{entry['turn_id']}")
            assert len(left["queue"]) == 3

        first.set()
        await until(lambda: len(model.prompts) == 3)
        assert await queue() == [("lead", ["lead"], ["qa"]), later]
        rest = (await api.get(f"{chat}/queue"))["queue"][0]["turn_id"]
        await api.delete(f"{chat}/queue/{rest}")
        second.set()
        await api.message(chat, "Three.")
        shown = {m["text"]: m for m in (await api.get(f"{chat}/messages"))["messages"]}
        assert shown["@qa @lead plan it"]["label"] == "Cancelled before it was sent to lead"
        heard = [shown[text]["heard_after"] for text in ("begin", "@qa @lead plan it", "later")]
        assert heard == [None, shown["One."]["id"], shown["Two."]["id"]]
        assert (await api.get(f"{chat}/schedules"))["schedules"][0]["zone"] == "Europe/Berlin"


async def test_a_stop_during_a_question_logs_no_error(tmp_path, model, caplog, monkeypatch):
    # The tool races this watcher to the news, and here it always wins.
    monkeypatch.setattr(LiveTurn, "until_taken_away", lambda _: asyncio.Event().wait())
    model.otherwise = call("ask_questions", questions=[{"question": "Where?"}])
    async with serving(tmp_path, model) as api:
        for method, path in (("POST", "/stop"), ("DELETE", "")):
            chat = await api.new_chat()
            await api.post(f"{chat}/messages", text="deploy")
            await turn_when(api, chat, lambda snapshot: snapshot["asks"])
            assert (await api.request(method, chat + path))[0] == 200
            name = f"conversation {chat.rpartition('/')[2]}"
            await asyncio.gather(*(t for t in asyncio.all_tasks() if t.get_name() == name))
    assert [record.message for record in caplog.records if record.levelname == "ERROR"] == []


async def test_a_model_that_cannot_work_is_refused_with_the_reason(api):
    for path, model, why in [
        (CHATS, "gpt5", "is not PROVIDER:NAME"),
        (CHATS, "opnai:gpt5", "names no known provider"),
        ("/api/models/check", "anthropic:keyless", "set ANTHROPIC_API_KEY"),
    ]:
        status, answer = await api.request("POST", path, json={"model": model})
        assert (status, why in answer["error"]) == (400, True)
    assert await titles(api) == []
    assert await api.post("/api/models/check", model="built-in") == {"message": ""}
