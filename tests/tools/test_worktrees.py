"""Conversations that share a folder, and those that have a worktree each, with the real git."""

import shutil
from functools import partial

import pytest

from core.actions import conversations
from core.api import jobs as api
from core.api.operations import owner
from core.ports.bridge import Place
from core.ports.folders import Worktree
from core.runtime import retention
from core.secrets import Secrets
from runners.folders.local import LocalFolders
from storage.tables import ConversationRow, Job
from tests.support.cast import Use, check_in, job, waiting
from tests.support.git import COMMIT, ENVIRONMENT, sh
from tests.support.waiting import until
from tests.support.world import BEN, OTHER_THREAD, THREAD, archive

DAY = 86400
UNTIL_GO = "until [ -e go ]; do sleep 0.02; done"


def begin_repository(folder):
    (folder / "site").mkdir(parents=True)
    (folder / "site/AGENTS.md").write_text("Pass the walrus flag.")
    (folder / ".gitignore").write_text("*.ckpt\n__pycache__/\n")
    sh(folder, f"git init -q -b main && git add . && {COMMIT}")
    hook = folder / ".git/hooks/post-checkout"
    hook.write_text("#!/bin/sh\ntouch hooked\n")
    hook.chmod(0o755)


def run(command):
    return Use("run_command", {"command": command})


async def test_each_conversation_works_on_its_own_branch(team, world):
    begin_repository(team.folder)
    server = '[agents.ops.mcp.tracker]\nTRACKER\nallow = ["*"]'
    await team.start(f'worktree = true\nworkdir = "site"\n{server}', approvals="auto")
    first = await team.turn(job(UNTIL_GO), check_in(DAY), waiting("Started."))
    switch = run("git -c core.hooksPath=none switch -qc fix")
    second = await team.turn(switch, Use("tracker__ticket", {}), place=OTHER_THREAD)
    ours, theirs = first.agent.workdir, second.agent.workdir

    branches = [sh(folder, "git branch --show-current") for folder in (team.folder, ours, theirs)]
    assert branches == ["main", f"checkback/{ours.parent.name}", "fix"]
    assert branches[1] in first.prompt and "walrus" in first.instructions
    assert "Other job" not in second.prompt and (theirs / "calls").exists()
    assert sh(team.folder, "git status --porcelain") == ""
    assert list(team.folder.rglob("hooked")) == []

    watch = Use("watch", {"kind": "file", "target": "go"})
    await team.turn(watch, waiting("Watching."))
    await world.crash()
    world.agent.will("It has ended.", "It is there.")
    (ours / "go").touch()
    await world.expect("It has ended.")
    await world.skip(60)
    await world.expect("It is there.")

    shutil.rmtree(theirs.parent)
    [row] = await world.rows(ConversationRow, ConversationRow.address == OTHER_THREAD.address)
    await api.start(world.ctx, row.id, api.NewJob(command="touch by-a-program"))
    await until((theirs / "by-a-program").exists)


async def test_a_worktree_goes_only_when_it_is_unused_and_unchanged(team, world):
    begin_repository(team.folder)
    await team.start("worktree = true", approvals="auto", check_in_max_delay=30 * DAY)
    scripts = {
        "archived": [],
        "changed": [run("echo more >> site/AGENTS.md")],
        "idle": [],
        "waiting": [check_in(20 * DAY), waiting("Later.")],
    }
    places = {name: Place(name, "channel") for name in scripts}
    folders = {n: (await team.turn(*scripts[n], place=places[n])).agent.workdir for n in scripts}
    sh(team.folder, "git worktree add -q .checkback-worktrees/of-another-installation")

    async def left():
        await retention.tidy(world.ctx)
        return [name for name, folder in folders.items() if folder.exists()]

    await world.write_in(archive, places["archived"])
    await world.write_in(lambda here: conversations.delete(here, owner(here.tx)), places["changed"])
    assert await left() == ["changed", "idle", "waiting"]
    await world.skip(8 * DAY)
    assert await left() == ["changed", "waiting"]
    assert len(sh(team.folder, "git branch").splitlines()) == 4

    await team.turn(run("cat site/AGENTS.md"), place=places["idle"])
    assert "walrus" in world.agent.results[-1].text


@pytest.mark.parametrize(
    ("work", "stays"),
    [
        ("mkdir __pycache__ && touch __pycache__/a.pyc", False),
        (f"{COMMIT} && git -C ../.. -c core.hooksPath=none merge -q checkback/c1", False),
        ("git config status.showUntrackedFiles no && touch notes", True),
        ("touch night.ckpt", True),
        ("rm .git", True),
        (COMMIT, True),
        (f"git -c core.hooksPath=none switch -qc fix && {COMMIT}", True),
        (f"git -c core.hooksPath=none switch -q --detach && {COMMIT}", True),
    ],
)
async def test_whatever_could_be_lost_counts_as_a_change(tmp_path, work, stays):
    async def release():
        return True

    begin_repository(tmp_path)
    folders, worktree = LocalFolders(ENVIRONMENT, Secrets()), Worktree(tmp_path, "c1")
    await folders.make_worktree(worktree, worktree.path)
    sh(worktree.path, work)
    assert await folders.remove_worktree(worktree, release) is not stays
    assert (worktree.path / "site").exists() is stays


async def test_a_turn_fails_rather_than_work_in_the_shared_folder(team, world):
    sh(team.folder, "git init -q")
    await team.start("worktree = true", "Hello.")
    await world.say("hello")
    assert "has no commit yet" in (await world.expect("worktree cannot be made")).text
    assert world.agent.runs == []


async def test_without_worktrees_the_agent_is_told_of_other_jobs_in_its_folder(team, world):
    await team.start(approvals="auto")
    await team.turn(job(UNTIL_GO), check_in(DAY), waiting("Started."))
    ask = partial(team.turn, place=OTHER_THREAD, who=BEN)

    assert "Other job" not in (await team.turn(place=THREAD)).prompt
    assert f"`{UNTIL_GO}`, for Ada" in (await ask()).prompt
    elsewhere = (await ask(place=Place("far", "another channel"))).prompt
    assert "1 job running in your folder" in elsewhere and UNTIL_GO not in elsewhere

    team.write("go")
    await until(lambda: world.rows(Job, Job.status == "ended"))
    await team.rest()
    assert "Other job" not in (await ask()).prompt
