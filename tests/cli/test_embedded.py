"""A service inside a command may lack the settings that `checkback serve` has."""

import os
import signal
from contextlib import chdir
from unittest import mock

from sqlmodel import select

from checkback.discovery import Mode
from checkback.service import running
from checkback.wiring import configure
from storage.tables import Turn
from tests.support.clock import FakeClock
from tests.support.model import ScriptedModel, call
from tests.support.service import Api, environment, serving
from tests.support.waiting import until

UNPLAYED = select(Turn.cause).where(Turn.claims == 0, Turn.status == "queued").order_by(Turn.id)


async def test_it_leaves_other_conversations_and_other_agents_to_serve(tmp_path):
    clock = FakeClock()
    async with ScriptedModel() as model:
        async with serving(tmp_path, model, clock) as api:
            followed, other = await api.new_chat(), await api.new_chat(agent="checkback")
            check_in = call("schedule_check_in", delay_seconds=60, waiting_on="it", reason="r")
            model.queue(check_in, "On it.\n\nState: waiting")
            await api.post(f"{followed}/messages", text="watch it")
            await api.message(followed, "On it.")
        clock.advance(61)

        with mock.patch.dict(os.environ, environment(tmp_path), clear=True), chdir(tmp_path):
            without_the_model = configure()
        async with running(without_the_model, clock, Mode.SEND) as service:
            api, db = Api(service.url), service.engine.ctx.db

            def unplayed():
                return db.read(lambda tx: tx.all(UNPLAYED))

            following = {"conversation_id": followed.rpartition("/")[2]}
            async with api.http, api.http.ws_connect("/ws/events", params=following):
                await until(unplayed)
                await api.post(f"{other}/messages", text="hello")
                await api.post(f"{followed}/jobs", command="exit 3")
                await api.message(followed, "exit 3 after")
                assert await unplayed() == ["check_in", "person"]

        model.queue("It is through.\n\nState: done")
        async with serving(tmp_path, model, clock) as api:
            await api.message(followed, "It is through.")
            await api.message(other, "built-in agent")


async def test_it_knows_the_people_whom_serve_allowed(terminal, telegram):
    ada = telegram.person("Ada")
    direct = await telegram.direct(ada)
    serve = await terminal.serve(CHECKBACK_OPERATORS=f"telegram:{ada.id}")
    await serve.end(signal.SIGTERM)
    assert (await terminal.run("run", "--to", "me", "exit 4")).code == 4
    (result,) = telegram.shown(direct, "exit 4 after")
    assert result.pinged == [ada.id]
