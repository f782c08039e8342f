"""The rest of the contract, for the CLIs: approvals, secrets, sessions and processes."""

import asyncio
import json
import re
import sys
from dataclasses import replace

import pytest

from core.ports.runner import Exchange, File, RunnerError, SessionOpened, ToolFinished, ToolStarted
from tests.runners.bench import CHAT_TOKEN, CLAUDE, CODEX, NATIVES, stop
from tests.support.model import KEY, Reply, call
from tests.support.waiting import until

SECRET = "needle-that-is-secret"


@pytest.fixture(params=NATIVES)
def backend(request):
    return request.param


def failures(bench):
    """In the order of starting, since Codex tells of a command's end from a task of its own."""
    failed = {event.call_id: event.result.failed for event in bench.seen(ToolFinished)}
    return [failed[event.call_id] for event in bench.seen(ToolStarted)]


def at_once(*replies):
    return Reply(calls=[each for reply in replies for each in reply.calls])


async def test_every_command_and_edit_is_approved_and_the_shell_holds_no_secret(bench):
    (bench.workdir / ".git").mkdir()
    note = bench.workdir / ".git" / "note"
    commands = ["echo hello", "env", "ls"]
    bench.model.queue(*map(bench.shell, commands), bench.write(note, "a new line"), "Done.")

    assert await bench.play() == "Done."

    *shown, edit = bench.approvals
    assert shown == commands
    assert str(note) in edit and "a new line" in edit
    assert note.read_text() == "a new line\n"
    assert failures(bench) == [False] * 4
    [environment] = bench.model.prompts[2].results
    assert f"HOME={bench.environment['HOME']}" in environment
    assert KEY not in environment and CHAT_TOKEN not in environment


async def test_every_command_is_put_to_the_engine_exactly_as_the_model_wrote_it(bench):
    (bench.workdir / "notes").write_text("words\n")
    commands = [
        *("pwd", "pwd", "cat notes", "git status", "./squeue -j 4411", "bash -lc 'ls'"),
        """echo "it's $HOME" `pwd` 'a\\b' \\" é! | wc -c""",
        "cat <<'END'\n  two\tlines\nEND",
        "echo Authorization: Bearer sk-abcdefghijklmnopqrstuvwxyz012345",
    ]
    asked = []

    async def approve_command(command):
        asked.append(command)
        return None if command == "pwd" else "Not that one."

    bench.model.queue(*map(bench.shell, commands), bench.write(bench.workdir / "new", "x"), "Done.")
    await bench.play(approve_command=approve_command)

    assert asked == commands
    assert failures(bench) == [command != "pwd" for command in commands] + [False]
    assert len(bench.approvals) == 1


@pytest.mark.parametrize("backend", [CODEX])
async def test_codex_cannot_pass_another_folder_s_command_off_as_this_one_s(bench):
    (bench.workdir / "sub").mkdir()
    ways = [{"workdir": "."}, {"shell": "sh"}, {"workdir": "sub"}]
    bench.model.queue(*(call("exec_command", cmd="./squeue", **way) for way in ways), "Done.")
    await bench.play()
    assert bench.approvals == ["./squeue", "./squeue", f"cd {bench.workdir}/sub\n./squeue"]


async def test_a_session_that_has_outgrown_the_model_gives_way_to_the_history(bench):
    full = Reply("prompt is too long: 200251 tokens > 200000 maximum", status=400)
    bench.model.queue("Noted.")
    await bench.play("A very long log.")
    [opened] = bench.seen(SessionOpened)
    changes = {"session": opened.session, "history": [Exchange("The short of it.")]}

    bench.model.otherwise = lambda prompt: "It fits." if "short of it" in prompt.text else full
    assert await bench.play(**changes) == "It fits."

    bench.model.otherwise = full
    with pytest.raises(RunnerError) as failure:
        await bench.play(**changes)
    assert failure.value.context_full


async def test_a_turn_that_ends_well_logs_no_error(bench, caplog):
    bench.model.queue("Done.")
    assert await bench.play() == "Done."
    assert [record.getMessage() for record in caplog.records if record.levelname == "ERROR"] == []


async def test_what_is_rejected_does_not_happen_whatever_settings_files_allow(bench):
    for folder in (bench.workdir, bench.folder / "user"):
        (folder / ".claude").mkdir()
        (folder / ".claude/settings.json").write_text('{"permissions": {"allow": ["Bash"]}}')
        (folder / ".codex/rules").mkdir(parents=True)
        rule = 'prefix_rule(pattern=["touch"], decision="allow")'
        (folder / ".codex/rules/default.rules").write_text(rule)
    bench.refusal = "The operator said no."
    made = bench.workdir / "made"
    bench.model.queue(bench.shell("touch made"), bench.write(made, "text"), "Very well.")

    assert await bench.play() == "Very well."

    assert not made.exists()
    assert len(bench.approvals) == 2
    assert failures(bench) == [True, True]
    assert all("The operator said no." in prompt.last for prompt in bench.model.prompts[1:])


async def test_timers_sub_agents_and_background_commands_are_not_offered(bench):
    bench.model.queue("Hello.")
    (bench.workdir / "note.txt").write_text(SECRET)
    await bench.play("/clear @note.txt")
    [prompt] = bench.model.prompts
    assert "/clear @note.txt" in prompt.last and SECRET not in prompt.text
    assert not re.search("(?i)cron|wakeup|sleep|goal|agent|task|monitor|web", str(prompt.tools))
    assert not re.search(r'"(run_in_background|tty)": \{', json.dumps(prompt.body))


async def test_file_tools_are_kept_from_secrets_by_any_route(bench):
    work, outside = bench.workdir, bench.folder / "outside"
    secrets = [".env", "app/.env.local", "app/server.pem", ".aws/credentials", "../outside/.env"]
    for path in (*(work / name for name in secrets), bench.home / "jobs.log"):
        path.parent.mkdir(exist_ok=True)
        path.write_text(SECRET)
    (work / "app/plain.txt").write_text("needle-in-plain-sight")
    (work / "innocent").symlink_to(".env")
    (work / "shortcut").symlink_to(bench.home)
    (outside / "link").symlink_to(work)
    reads = [*secrets, "innocent", "shortcut/jobs.log", "app/../.env", "/proc/self/environ"]
    roots = [work, ".", "app", "app/..", outside, outside / "link", bench.folder, "shortcut"]
    bench.model.queue(
        at_once(*map(bench.read, reads)),
        at_once(*(bench.write(work / p, "x") for p in ("new/.env", "shortcut/agents.toml"))),
        at_once(
            *(bench.search("needle", root) for root in roots),
            *(bench.search("needle", ".", glob=glob) for glob in (".env", "*.log", "**/*")),
        ),
        "Done.",
    )

    await bench.play()

    assert failures(bench)[: len(reads) + 2] == [True] * (len(reads) + 2)
    everything = bench.model.prompts[-1].text + str(bench.events)
    assert SECRET not in everything and KEY not in everything
    assert bench.model.prompts[-1].last.count("needle-in-plain-sight") >= 6
    assert sorted(bench.approvals) == [f"Read {bench.folder}", f"Read {outside}"]
    assert not (work / "new").exists() and not (bench.home / "agents.toml").exists()


async def test_a_path_that_may_climb_out_through_a_link_needs_approval(bench):
    (bench.workdir / "packages/app").mkdir(parents=True)
    (bench.workdir / "app").symlink_to("packages/app")
    outside = bench.folder / "notes.txt"
    outside.write_text(SECRET)
    bench.refusal = "No."
    # By the link this stays inside. With `..` taken first, it does not.
    path = bench.workdir / "app/../../notes.txt"
    bench.model.queue(at_once(bench.read(path), bench.search("needle", "app/../..")), "Done.")

    await bench.play()

    assert SECRET not in bench.model.prompts[-1].text
    assert f"Read {outside}" in bench.approvals


@pytest.mark.parametrize("tools", [(), ("read",)])
async def test_a_profile_holds_and_an_attachment_can_be_read_under_any(bench, tools):
    bench.allow_only(*tools)
    log = File("build.log", "text/plain", bench.home / "build.log")
    log.path.write_text("filler\n" * 700 + "a later line\n" + "filler\n" * 15_000)
    (bench.home / "other.log").write_text(SECRET)
    (bench.workdir / "plain.txt").write_text("plain words")
    made = bench.workdir / "made"
    attempts = [bench.read(path) for path in (log.path, bench.home / "other.log", "plain.txt")]
    attempts += [bench.search("needle", "."), bench.shell("touch made"), bench.write(made, "x")]
    if bench.backend == CLAUDE:
        attempts[0] = call("Read", file_path=str(log.path), offset=700, limit=5)
    bench.model.queue(at_once(*attempts), "Done.")

    await bench.play(files=[log])

    before, after = bench.model.prompts
    assert "a later line" not in before.text and "a later line" in after.last
    assert SECRET not in after.text
    assert ("plain words" in after.last) == ("read" in tools)
    assert not made.exists() and not bench.approvals


async def test_steering_during_a_command_is_answered_in_the_same_turn(bench):
    bench.model.queue(bench.shell("touch begun; until [ -e go ]; do sleep 0.02; done"))
    unsteered = Reply("Production", hold=asyncio.Event())
    bench.model.otherwise = lambda prompt: "Staging." if "Use staging" in prompt.last else unsteered
    turn = bench.begin()
    await until((bench.workdir / "begun").exists)
    bench.steering.append("Use staging.")
    (bench.workdir / "go").touch()
    assert await turn == "Staging."


async def test_a_lost_session_starts_again_from_the_history(bench):
    bench.model.queue("Noted.", "It is blue.")
    await bench.play()
    [opened] = bench.seen(SessionOpened)
    lost = "0" * 8 + opened.session[8:]
    history = [Exchange("The door is blue.", reply="Noted.")]

    assert await bench.play("Which colour?", session=lost, history=history) == "It is blue."

    [reopened] = bench.seen(SessionOpened)
    assert reopened.session not in (lost, opened.session)
    assert "The door is blue." in bench.model.prompts[1].last


async def test_stopping_ends_a_command_s_whole_tree_and_the_session_goes_on(bench):
    stubborn = "(trap '' TERM; touch begun; exec sleep 600) & wait"
    bench.model.queue(bench.shell(stubborn), "Back again.")
    turn = bench.begin("Sleep on it.")
    await until((bench.workdir / "begun").exists)
    await stop(turn)
    assert not bench.processes()

    [opened] = bench.seen(SessionOpened)
    history = [Exchange("Sleep on it.")]
    changes = {"session": opened.session, "history": history, "instructions": "Be brief."}
    assert await bench.play("Awake?", **changes) == "Back again."
    assert "Be brief." in bench.model.prompts[1].system
    assert "Sleep on it." in bench.model.prompts[1].text
    assert len(bench.approvals) == 1


async def test_stopping_withdraws_an_approval(bench):
    answer = asyncio.Future()
    bench.refusal = lambda: answer
    bench.model.queue(bench.shell("touch made"))
    turn = bench.begin()
    await until(lambda: bench.approvals)
    await stop(turn)
    assert answer.cancelled()
    assert not bench.processes() and not (bench.workdir / "made").exists()


async def test_a_cli_that_dies_fails_the_turn_for_a_retry(bench):
    bench.model.queue(Reply("Well", hold=asyncio.Event()))
    turn = bench.begin()
    await until(lambda: bench.model.prompts)
    # Its children come and go, and each bears its name for a moment.
    named = [p for p in bench.processes() if f"{p.info['name']}-native" == bench.backend]
    cli = min(named, key=lambda process: process.create_time())
    assert CHAT_TOKEN not in cli.environ().values()
    cli.kill()
    with pytest.raises(RunnerError, match="stopped unexpectedly") as failure:
        await turn
    assert failure.value.retryable


async def test_a_missing_login_says_what_to_do(bench):
    for name in bench.model.env(NATIVES[bench.backend]).keys() - {"ANTHROPIC_BASE_URL"}:
        del bench.environment[name]
    bench.restart()
    fault = await bench.runner.check(bench.agent)
    assert re.fullmatch(r".* is not signed in\. Set \w+_API_KEY .* login`\.", fault)
    with pytest.raises(RunnerError) as failure:
        await bench.play()
    assert (str(failure.value), failure.value.retryable) == (fault, False)


async def test_a_missing_extra_says_what_to_do(bench, monkeypatch):
    for package in ("claude_agent_sdk", "codex_cli_bin"):
        monkeypatch.setitem(sys.modules, package, None)
    extra = bench.backend.removesuffix("-native")
    assert f"[{extra}]" in await bench.runner.check(bench.agent)


SERVICE = """
import asyncio, sys
from pathlib import Path
from runners.native.process import started

async def serve():
    async with started("A CLI", ["sh", "-c", sys.argv[1]], Path(sys.argv[2]), {}):
        await asyncio.Event().wait()

asyncio.run(serve())
"""


@pytest.mark.parametrize("backend", [CODEX])
async def test_a_killed_service_takes_its_cli_with_it(bench):
    script = "trap '' TERM; sleep 600 & touch begun; exec sleep 600"
    arguments = ["-I", "-c", SERVICE, script, bench.workdir]
    service = await asyncio.create_subprocess_exec(sys.executable, *arguments)
    await until((bench.workdir / "begun").exists)
    assert bench.processes()
    service.kill()
    await service.wait()
    await until(lambda: not bench.processes())


async def test_conversations_run_side_by_side_and_leave_nothing_running(bench):
    def reply(prompt):
        return "Done." if prompt.results else bench.shell("nohup sleep 600 >/dev/null 2>&1 &")

    bench.model.otherwise = reply
    await asyncio.gather(*(bench.play() for _ in range(3)))
    assert len(bench.approvals) == 3
    assert not bench.processes()


@pytest.mark.parametrize("backend", [CLAUDE])
async def test_claude_shows_an_edit_whole_and_lists_no_secret(bench):
    plan = bench.workdir / "plan.txt"
    plan.write_text("one\ntwo\n")
    (bench.home / "checkback.db").touch()
    edit = call("Edit", file_path="plan.txt", old_string="two", new_string="2\n3")
    globs = [call("Glob", pattern=pattern) for pattern in ("**/*", f"{bench.home}/*")]
    bench.model.queue(bench.read(plan), edit, at_once(*globs), "Done.")

    await bench.play()

    assert bench.approvals == [f"Edit {plan}\n-two\n+2\n+3"]
    assert plan.read_text() == "one\n2\n3\n"
    listed = bench.model.prompts[-1].last
    assert "plan.txt" in listed and "checkback.db" not in listed


@pytest.mark.parametrize("backend", [CODEX])
async def test_codex_cannot_patch_its_way_to_a_secret(bench):
    (bench.workdir / ".env").write_text(f"{SECRET}\n")
    (bench.workdir / "plain").write_text("words\n")
    bench.model.queue(
        bench.patch("*** Delete File: .env"),
        bench.patch("*** Update File: plain\n*** Move to: .env\n@@\n-words\n+other words"),
        "Done.",
    )
    await bench.play()
    assert failures(bench) == [True, True] and not bench.approvals
    assert SECRET not in str(bench.events) + bench.model.prompts[-1].text
    assert (bench.workdir / ".env").read_text() == f"{SECRET}\n"


@pytest.mark.parametrize("backend", [CODEX])
async def test_codex_uses_the_person_s_login_and_a_model_that_it_does_not_know(bench):
    login = bench.folder / "user/.codex/auth.json"
    login.parent.mkdir()
    login.write_text(json.dumps({"auth_mode": "apikey", "OPENAI_API_KEY": "key-of-the-login"}))
    url = bench.environment.pop("OPENAI_BASE_URL")
    del bench.environment["OPENAI_API_KEY"]
    (bench.home / "state/codex").mkdir(parents=True)
    (bench.home / "state/codex/config.toml").write_text(f'openai_base_url = "{url}"')
    bench.agent = replace(bench.agent, model="local")
    bench.restart()
    bench.model.queue(call("schedule_check_in", delay_seconds=60), "Set.")

    assert await bench.runner.check(bench.agent) is None
    assert await bench.play() == "Set."

    prompt = bench.model.prompts[0]
    assert (prompt.body["model"], bench.calls) == ("local", [{"delay_seconds": 60}])
    assert "Bearer key-of-the-login" in prompt.headers.values()
