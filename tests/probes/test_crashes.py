"""A watched command that says "not yet", and one that no longer works."""

import shlex
import sys

import pytest

from runners.probes.crashes import find_crash


def python(source):
    return f"{shlex.quote(sys.executable)} -IS -c {shlex.quote(source)}"


@pytest.fixture
def script(tmp_path):
    return (tmp_path / "check.sh").write_text


@pytest.mark.parametrize("until", ["", "exit 3", "contains done", "changes", "no longer says busy"])
async def test_a_script_that_starts_to_crash_is_broken_until_it_is_mended(watch, script, until):
    look = watch("command", "sh check.sh", until)
    for source, verdict in [
        ("print('busy')", "not_yet"),
        ("{}['done']", "broken"),
        ("print('busy')", "not_yet"),
    ]:
        script(python(source) + ("" if until else "; exit 1"))
        reading = await look()
        assert reading.verdict == verdict
        assert ("KeyError: 'done'" in reading.summary) == (verdict == "broken")


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (python("def"), "SyntaxError"),
        (f"{sys.executable} -IS missing.py", "can't open file"),
        ("if then", "yntax error"),
        ("set -u; echo $NOT_SET", "NOT_SET"),
        ("sh -c 'kill -9 $$'; exit $?", "SIGKILL"),
    ],
)
async def test_a_crash_is_named(watch, script, source, cause):
    script(source)
    reading = await watch("command", "sh check.sh")()
    assert (reading.verdict, cause in reading.summary) == ("broken", True)


@pytest.mark.parametrize("until", ["contains done", "changes", "stops changing for 1s"])
async def test_a_command_that_worked_and_now_fails_is_broken(watch, script, clock, until):
    look = watch("command", "sh check.sh", until)
    script("echo busy")
    await look()
    script("echo token expired >&2; exit 2")
    clock.advance(5)
    assert (await look()).summary == "The command fails with exit code 2: “token expired”."


@pytest.mark.parametrize(
    ("first", "then", "until"),
    [
        ("echo refused; exit 7", "echo done", "contains done"),
        ("echo job 7", "echo job 8", "no longer contains job 7"),
        ("echo active", "echo failed; exit 3", "says failed"),
        ("echo fine", python("1/0"), "contains Traceback"),
        ("true", python("1/0"), "fails"),
    ],
)
async def test_an_error_can_be_the_answer(watch, script, first, then, until):
    look = watch("command", "sh check.sh", until)
    script(first)
    assert (await look()).verdict == "not_yet"
    script(then)
    reading = await look()
    is_bad_news = until in ("says failed", "contains Traceback")
    assert reading.verdict == ("failed" if is_bad_news else "met")
    assert "“sh check.sh”" in reading.summary


async def test_a_failing_test_run_is_no_crash(watch):
    tests = "import unittest\nclass T(unittest.TestCase):\n def test(_): 1/0\nunittest.main()"
    assert (await watch("command", python(tests))()).summary == "It exits with 1."


@pytest.mark.parametrize(
    ("output", "cause"),
    [
        ("/a.js:1\nx()\n^\n\nReferenceError: x\n    at a.js:1:1\n\nNode.js v22.1.0", "Reference"),
        ('Exception in thread "main" java.lang.Error\n\tat A.main(A.java:3)', "java.lang.Error"),
        ("panic: no\n\ngoroutine 1 [running]:\nmain.main()\n\t/a.go:4 +0x25", "panic: no"),
        ("thread 'main' panicked at a.rs:2:5:\nno value\nnote: run with a backtrace", "no value"),
        ("a.rb:1:in 'f': no (RuntimeError)\n\tfrom a.rb:2:in '<main>'", "RuntimeError"),
        ("Illegal division by zero at a.pl line 3.", "division"),
    ],
)
def test_other_languages_crash_too(output, cause):
    assert cause in find_crash(1, f"starting\n{output}").cause
    assert find_crash(0, output) is None
