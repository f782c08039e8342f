"""A check-in that a program arms."""

from datetime import UTC, datetime, timedelta

from tests.support.service import serving


async def test_a_program_arms_and_moves_a_check_in_which_wakes_the_agent(tmp_path, model):
    model.queue("The import has finished.\n\nState: done")
    async with serving(tmp_path, model) as api:
        chat = await api.new_chat()
        path = f"{chat}/check-ins"
        for wrong, status, words in [
            ({}, 400, "either delay_seconds or due_at"),
            ({"delay_seconds": 60, "due_at": "2999-01-01T00:00Z"}, 400, "either"),
            ({"delay_seconds": 0}, 400, "from 1 to 86400"),
            ({"due_at": "2999-01-01T00:00Z"}, 400, "use a schedule"),
            ({"delay_seconds": 60, "waiting_on": " "}, 400, "waiting_on"),
            ({"delay_seconds": 60, "agent_id": "nobody"}, 404, "no agent nobody"),
            ({"delay_seconds": 60, "person_id": "slack:U1"}, 404, "not allowed"),
        ]:
            got, answer = await api.request("POST", path, json={"waiting_on": "x", **wrong})
            assert (got, words in answer["error"]) == (status, True), answer

        due_at = (datetime.now(UTC) + timedelta(hours=1)).replace(microsecond=0)
        armed = await api.post(path, waiting_on="the import", due_at=due_at.isoformat())
        assert datetime.fromisoformat(armed["due_at"]) == due_at
        assert await api.get(path) == {"check_ins": [armed]}
        [card] = (await api.get(f"{chat}/messages"))["messages"]
        assert ("Waiting on the import" in card["card"], model.prompts) == (True, [])

        moved = await api.post(path, waiting_on="The import", delay_seconds=1, reason="9 of 10")
        assert moved["id"] == armed["id"]
        assert (await api.message(chat, "has finished"))["pings"] == ["web:owner"]
        assert "the import" in model.prompts[0].last
        assert "9 of 10" in model.prompts[0].last
        assert await api.get(path) == {"check_ins": []}
