"""The audit trail: who did what, with whose approval, and without secrets."""

import logging

import pytest

from core.actions import roster
from core.api import audit, conversations, members
from core.api.operations import owner
from core.api.transitions import explain
from core.errors import Refused
from core.model.audit import without_credentials
from core.model.views import iso
from core.ports.bridge import Place
from core.runtime.retention import tidy
from storage.tables import Job, Person
from tests.support.cast import Use, check_in, job, waiting
from tests.support.world import BEN, EVE, SECRET


def run(command):
    return Use("run_command", {"command": command})


async def trail(world, **filters):
    return (await audit.search(world.ctx, audit.Search(**filters))).entries[::-1]


async def deeds(world, **filters):
    return [(e.who, e.action, e.detail, e.approval) for e in await trail(world, **filters)]


async def test_each_command_has_who_asked_and_who_approved(world, caplog):
    caplog.set_level(logging.INFO, "core")
    script = job("sleep 600"), run("rm -r x"), run("echo a"), run("true\necho b"), check_in(600)
    agent = world.model_agent("assistant", allow=("echo a",))
    await world.start(*script, Use("read_audit", {}), waiting("On."), agents=[agent])
    await world.say("see to it", BEN)
    assert "Only an operator" in await world.press("Approve", BEN)
    await world.press("Approve")
    await world.press("Reject")
    await world.expect("echo b")
    await world.press("Keep allowing")
    await world.expect("On.")
    await world.say("/checkin allowed clear all", BEN)
    await world.say("/checkin kill", BEN)
    await world.expect("Stopped the job")

    agent = "assistant for Ben"
    assert await deeds(world) == [
        ("Ada", "approve", "sleep 600", ""),
        (agent, "run", "sleep 600", "approved by Ada"),
        ("Ada", "reject", "rm -r x", ""),
        (agent, "run", "echo a", "allowed by a pattern in agents.toml"),
        ("Ada", "allow", "true\necho b", ""),
        (agent, "run", "true\necho b", "approved for the whole wait by Ada"),
        ("Ben", "disallow", "true\necho b", ""),
        ("Ben", "kill", "sleep 600", ""),
    ]
    assert "run sleep 600 (approved by Ada)" in world.agent.results[-1].text
    [sleeper] = await world.rows(Job, Job.command == "sleep 600")
    why = await world.ctx.db.read(lambda tx: explain(tx, sleeper.id, 0))
    assert why.started == "assistant for Ben, approved by Ada"
    assert [e.action for e in await trail(world, subject_id=sleeper.id)] == ["run", "kill"]
    assert len(await trail(world, person_id="@ada", action="RUN, kill")) == 2
    assert [len(await trail(world, q=text)) for text in ("SLEEP", "%")] == [3, 0]

    lines = [line for line in caplog.messages if line.startswith(("Audit: run", "Command:"))]
    assert len(lines) == 5
    assert lines[2].endswith(r"what='true\necho b'")
    assert lines[4].startswith("Command: kill by 'Ben' (chat:ben)")


async def test_changes_are_noted_with_their_deed_and_outlive_the_conversation(world, caplog):
    caplog.set_level(logging.INFO, "core")
    await world.start(check_in(600), waiting("On."), audit_days=2)
    await world.say("build it")
    await world.say("/checkin model openai:gpt-5", BEN)  # refused
    await world.say(f"/checkin settings message use {SECRET}", BEN)
    await world.press("Cancel", BEN)

    def undone(here):
        roster.set_model(here, owner(here.tx), "assistant", "openai:gpt-5")
        raise Refused("No.")

    with pytest.raises(Refused):
        await world.write_in(undone)
    assert "Ben · stop `the build`" in await world.slash("audit", BEN)
    assert "Only an operator" in await world.slash("audit all", BEN)

    await world.skip(86400)
    await world.say("hello", EVE, Place("eve", "eve", direct=True))
    [eve] = await world.rows(Person, Person.id == "chat:eve")
    await members.pair(world.ctx, members.Pairing(code=eve.pairing_code))
    await members.remove(world.ctx, "chat:eve")
    where = (await trail(world))[0]
    await conversations.remove(world.ctx, where.conversation_id)
    assert where.place == "chat:channel"
    assert [deed[:3] for deed in await deeds(world)] == [
        ("Ben", "settings", "message use [secret]"),
        ("Ben", "stop", "the build"),
        ("Owner", "pair", "Eve as member"),
        ("Owner", "unpair", "Eve"),
        ("Owner", "delete", "the conversation"),
    ]
    assert SECRET not in caplog.text
    assert "gpt-5" not in caplog.text
    assert len(await trail(world, until=iso(world.clock.now()))) == 2
    page = await audit.search(world.ctx, audit.Search(limit=3))
    assert await trail(world, before=page.next_before) == (await trail(world))[:2]

    await world.skip(86401)
    await tidy(world.ctx)
    assert [entry.action for entry in await trail(world)] == ["pair", "unpair", "delete"]


@pytest.mark.parametrize(
    ("command", "kept"),
    [
        ("psql postgresql://app:hunter2@db/x", "psql postgresql://app:[secret]@db/x"),
        ("git clone https://a:p$(x)@h/r", "git clone https://a:[secret]$(x)@h/r"),
        ("curl -H 'Authorization: Bearer ab.c-d' x", "curl -H 'Authorization: Bearer [secret]' x"),
        ("GH_TOKEN=abc123 gh pr list", "GH_TOKEN=[secret] gh pr list"),
        ('tool --password "abc" --api-key=def', 'tool --password "[secret]" --api-key=[secret]'),
        ('db.log_in {"password": "abc"}', 'db.log_in {"password": "[secret]"}'),
        ("curl h/ping/0b7e2f1c-1111-4222-8333-944455566677/$?", "curl h/ping/[secret]$?"),
        ("TOKEN=$(cat f); rm x", None),
        ("curl http://localhost:8080/a@b", None),
        ("train --max_tokens=50 --tokenizer=bpe", None),
    ],
)
def test_credentials_are_removed_but_nothing_that_runs(command, kept):
    assert without_credentials(command) == (kept or command)
