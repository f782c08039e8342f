"""Records this version's database: `python -m tests.storage.releases.record`."""

import asyncio
import sqlite3
from contextlib import chdir, closing
from pathlib import Path
from tempfile import TemporaryDirectory

from core.actions.preferences import choose_everywhere
from core.api import devices
from core.api.operations import owner
from core.ports.bridge import Place
from storage.schema import revisions
from storage.tables import Node, PendingPing, ProgressCurve, Report
from tests.support.cast import check_in, done, job, waiting
from tests.support.world import BEN, EVE, OTHER_THREAD, World


async def live(world):
    """Ends with a check-in on "the deploy" and a reminder open."""
    script = [job("echo built"), check_in(3600, "the job"), waiting("Started."), done("Built.")]
    await world.start(*script, check_in(600, "the deploy"), waiting("Deploying."))
    await world.say("build it", place=OTHER_THREAD)
    await world.press("Keep allowing")
    await world.expect("Built.")
    await world.say("/checkin expect the export", place=OTHER_THREAD)
    await world.press("Cancel")
    await world.say("deploy it")
    await world.say("remind me in 2 hours to stretch 🙂", who=BEN)
    await world.say("hello", who=EVE, place=Place("eve", "eve", direct=True))
    await devices.mint(world.ctx)

    def fill_the_rest(tx):
        choose_everywhere(world.ctx, tx, owner(tx), {"steer": True})
        tx.add(
            PendingPing(
                conversation_id=tx.conversations.at("chat", OTHER_THREAD.address),
                message_number=1,
                person_id="chat:ben",
                kind="held",
                due_at=world.clock.now() + 86400,
            )
        )
        deploy = tx.waits.open_anywhere(1)[0]
        tx.add(
            ProgressCurve(
                subject_id=deploy.id,
                conversation_id=deploy.conversation_id,
                started_at=deploy.created_at,
                points=[[30.0, 0.25]],
            )
        )
        tx.add(Report(id="r1", reply="Built.", reason="wrong", version="0.1.0"))
        tx.uploads.add("f1", b"\x89PNG\0", world.clock.now())
        tx.add(Node(id="n1", host="there", lease_until=0))  # only PostgreSQL ever has one

    await world.ctx.db.write(fill_the_rest)
    await world.go_down()


def main():
    destination = Path(__file__).with_name(f"{revisions()[-1]}.sql")
    with TemporaryDirectory() as folder, chdir(folder):
        asyncio.run(live(World(Path(), "sqlite:///checkback.db")))
        with closing(sqlite3.connect("checkback.db")) as database:
            destination.write_text("\n".join(database.iterdump()) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
