import json
import signal
import socket
import subprocess
import sys

import pytest

from checkback.cli.job_log import JobLog
from checkback.cli.run import shell_line
from tests.cli.terminal import WAITS_FOR_GO
from tests.support.chat import PLATFORMS, stand_in
from tests.support.waiting import until


async def test_with_no_service_a_job_runs_here_and_its_code_is_the_commands(terminal):
    (terminal.folder / "core").mkdir()
    (terminal.folder / "core/__init__.py").write_text("raise SystemExit('the wrong core')")
    (terminal.folder / ".env").write_text("FROM_THE_FILE=leaked\nMY_TOKEN=very-secret\n")
    script = (
        r'pwd; echo "$MINE$FROM_THE_FILE"; printf "\033[31m[bold]red\033]0;title\a\n\n"; seq 200000'
    )
    with socket.create_server(("127.0.0.1", 0)) as stranger:
        stranger.setblocking(False)
        port = stranger.getsockname()[1]
        terminal.home.mkdir()
        left_by_a_crash = {"url": f"http://127.0.0.1:{port}", "key": "k", "pid": 1, "lasting": True}
        (terminal.home / "service.json").write_text(json.dumps(left_by_a_crash))
        terminal.env |= {"MINE": "mine", "CHECKBACK_PORT": str(port)}
        ran = await terminal.run(
            "run", "--attach", "core/*.py", "--", f"{script}; tail -1 .env; exit 7", installed=True
        )
        with pytest.raises(BlockingIOError):
            stranger.accept()
    assert ran.code == 7
    rest = [*map(str, range(1, 200_001)), "MY_TOKEN=[secret]"]
    assert ran.out.splitlines() == [str(terminal.folder), "mine", "[bold]red", "", *rest]
    assert "embedded service" in ran.err
    assert "1 file from" in ran.err
    assert "failed: exit 7" in ran.err


async def test_two_runs_share_an_embedded_service_and_the_longer_inherits_it(terminal):
    short = terminal.start("run", "echo up; until [ -e first ]; do sleep 0.05; done; kill -TERM $$")
    long = terminal.start("run", f"echo up; {WAITS_FOR_GO}; echo end")
    for command in (short, long):
        await command.expect(r"(?m)^up$")
    await long.expect("has been running for")
    (terminal.folder / "first").touch()
    assert (await short.end()).code == 128 + signal.SIGTERM
    terminal.let_jobs_end()
    await long.end()
    assert (long.code, long.out) == (0, "up\nend\n")
    assert long.err.count("finished: exit 0") == 1


async def test_a_run_follows_its_job_through_a_take_over_and_a_crash(terminal):
    run = terminal.start("run", f"echo up; {WAITS_FOR_GO}; exit 3")
    await run.expect(r"(?m)^up$")
    serve = await terminal.serve()
    await run.expect("takes over")
    await serve.end(signal.SIGKILL)
    terminal.let_jobs_end()
    assert (await run.end()).code == 3


async def test_ctrl_c_leaves_the_job_running_and_says_how_to_kill_it(terminal):
    script = f"trap 'touch killed; exit' TERM; echo up; {WAITS_FOR_GO}"
    run = terminal.start("run", script)
    await run.expect(r"(?m)^up$")
    assert (await run.end(signal.SIGINT)).code == 130
    job_id = (await run.expect(r"keeps running\. To kill it: checkback cancel (\S+)"))[1]
    assert "checkback serve" in run.err

    listed = await terminal.run("list")
    assert job_id in listed.out
    assert "not running" in listed.err
    assert not (terminal.folder / "killed").exists()
    assert "Stopped" in (await terminal.run("cancel", job_id)).out
    await until((terminal.folder / "killed").exists)


@pytest.mark.parametrize("name", PLATFORMS)
async def test_an_embedded_service_delivers_the_ping_and_takes_no_message(terminal, name):
    async with stand_in(name) as chat:
        ada = chat.person("Ada")
        direct = await chat.direct(ada)
        terminal.env |= chat.env("http://127.0.0.1:0") | {"CHECKBACK_OPERATORS": f"{name}:{ada.id}"}
        if name == "telegram":
            await chat.say(direct, ada, "remind me in 2 hours to stretch")
        ran = await terminal.run("run", "--to", "me", "--", "sh", "-c", "exit 4")
        assert ran.code == 4, ran.err
        (result,) = chat.shown(direct, "exit 4 after")
        assert result.pinged == [ada.id]
        assert not chat.shown(containing="stretch")
        if name == "telegram":
            await terminal.serve()
            await chat.expect(direct, "stretch")
        await terminal.close()


async def test_a_chat_that_cannot_be_reached_starts_no_job(terminal, telegram):
    ran = await terminal.run("run", "--to", "slack:C1", "--", "touch", "ran")
    assert ran.code == 1
    assert "The platforms set up are: telegram" in ran.err
    assert not (terminal.folder / "ran").exists()


def test_arguments_reach_the_program_unchanged():
    words = ["", "a b", "$HOME", "*", "it's", '"', "x;y", "line\nbreak", "--to", "é", "\udcff'"]
    echo = "import json, sys; print(json.dumps(sys.argv[1:]))"
    line = shell_line([sys.executable, "-c", echo, *words])
    assert json.loads(subprocess.check_output(["sh", "-c", line.encode()])) == words


def test_one_argument_is_a_line_unless_it_names_a_program(tmp_path):
    program = tmp_path / "my script"
    program.touch(mode=0o700)
    assert shell_line(["make && make test"]) == "make && make test"
    assert shell_line([str(program)]) == f"'{program}'"


def test_a_log_is_followed_as_it_turns_over(tmp_path):
    def turn_over(text):
        (tmp_path / "output").replace(tmp_path / "output.old")
        (tmp_path / "output").write_text(text)

    log = JobLog(tmp_path)
    assert log.read() == ""
    (tmp_path / "output").write_text("one\n10%\r50%\rtw")
    assert log.read() == "one\n"
    turn_over("o\n")
    assert log.read() == "two\n"
    turn_over("three\n")
    turn_over("four")
    assert log.read(last=True) == "three\nfour\n"
    log.close()
