"""Which machine a typed command or watch is meant for."""

import pytest

from core.errors import Refused
from core.parsing.commands import TypedCommand, read_run
from core.parsing.watches import read_watch
from core.ports.probe import Probe

HOSTS = ["gpu", "gpu-2"]


@pytest.mark.parametrize(
    ("text", "command", "host"),
    [
        ("run on GPU: make", "make", "GPU"),
        ("run --on gpu -- make", "make", "gpu"),
        ("run —on=gpu — make", "make", "gpu"),
        ("run on me@gpu1.example.com:22 make", "make", "me@gpu1.example.com:22"),
        ("run `make test` on gpu.", "make test", "gpu"),
        ("run ```make``` on the `cpu`", "make", "cpu"),
        ("run `echo on gpu`", "echo on gpu", None),
        ("run echo hold on tight", "echo hold on tight", None),
        ("run on gpu-2 echo on gpu", "echo on gpu", "gpu-2"),
    ],
)
def test_a_command_for_a_host_is_never_taken_for_a_local_one(text, command, host):
    assert read_run(text, HOSTS) == TypedCommand(command, None, host)


@pytest.mark.parametrize(
    ("text", "probe"),
    [
        ("tell me when process 12 on GPU ends", ("process", "12", "ends", "gpu")),
        ("tell me when process 12 ends on gpu-2.", ("process", "12", "ends", "gpu-2")),
        ("watch on gpu `make -q`", ("command", "make -q", "", "gpu")),
        ("watch command squeue on gpu until it fails", ("command", "squeue", "it fails", "gpu")),
        ("watch `echo on gpu`", ("command", "echo on gpu", "")),
        ("watch ./a on the gpu box until it is gone", ("file", "./a", "it is gone", "gpu")),
        ("watch a.log on `gpu`", ("file", "a.log", "", "gpu")),
        ("watch ./a on cpu until it is gone", ("file", "./a", "it is gone", "cpu")),
        ("watch ./a on gpu.lan", ("file", "./a", "", "gpu.lan")),
        ("watch ./a every 5s on gpu until it says A", ("file", "./a", "it says A", "gpu")),
        ("watch gpu:~/a until it says A", ("file", "~/a", "it says A", "gpu")),
        ("watch ./a until it says gpu:A", ("file", "./a", "it says gpu:A")),
        ('watch ./a until it says "A" on gpu', ("file", "./a", 'it says "A"', "gpu")),
        ('watch ./a until it says "A on gpu"', ("file", "./a", 'it says "A on gpu"')),
        ("watch ./a until it says A on gpu 3", ("file", "./a", "it says A on gpu 3")),
        ("watch ./a on gpu until it says A on gpu", ("file", "./a", "it says A on gpu", "gpu")),
    ],
)
def test_a_watch_takes_its_host_wherever_that_is_not_text_to_look_for(text, probe):
    assert read_watch(text, HOSTS).probe == Probe(*probe)


@pytest.mark.parametrize(
    ("read", "text", "said"),
    [
        (read_run, "run make test on gpu", "say “run on gpu make test”"),
        (read_watch, "watch ./a until it says OOM on gpu", "could name the host"),
        (read_watch, "watch ./a until it says OOM on gpu from now on every 5s", "in quotes"),
    ],
)
def test_last_words_that_may_be_a_host_are_refused(read, text, said):
    with pytest.raises(Refused, match=said):
        read(text, HOSTS)


@pytest.mark.parametrize(
    "second",
    [
        "\nwatch ./b on gpu until it stops changing for 30m for 14h",
        " watch on gpu `make -q`",
        "\n/checkin watch gpu:runs/b",
        "\ntell me when https://example.com is up",
    ],
)
def test_two_watches_in_one_message_are_refused(second):
    with pytest.raises(Refused, match="more than one watch"):
        read_watch(f'watch ./a on gpu until it contains OOM or "no memory" for 14h{second}', HOSTS)
