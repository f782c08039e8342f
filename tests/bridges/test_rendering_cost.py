"""Rendering takes work, and gives output, in proportion to the text."""

import cProfile
import pstats
import subprocess
import sys

import pytest

from bridges.markup import Fence, Prose, Text, compose, parse, split
from core.ports.bridge import Mention, Post
from tests.bridges.test_rendering import RENDERERS
from tests.support.chat import PLATFORMS


def table(columns, rows, name="h"):
    return f"|{name}" * columns + "|\n" + "|-" * columns + "|\n" + "x\n" * rows


# Each gives about `n` characters.
AWKWARD = {
    "sparse table": lambda n: table(n // 8, n // 4),
    "long header": lambda n: table(1, n // 20, "h" * n),
    "long cell": lambda n: table(2, n // 40) + "x" * n,
    "quotes that stop short": lambda n: "> # h\nx\n" * (n // 8),
    "deep quote": lambda n: "> " * 15 + "x\n" * (n // 2),
    "deep list": lambda n: "- " * (n // 2) + "x",
    "deep emphasis": lambda n: "*" * (n // 4) + "a `b` " * (n // 12) + "a" + "*" * (n // 4),
    "open emphasis": lambda n: "*a " * (n // 3),
    "open links": lambda n: "[a](" * (n // 4),
    "open images": lambda n: "![" * (n // 2),
    "backticks": lambda n: "".join("`" * length + "a" for length in range(int((2 * n) ** 0.5))),
    "references": lambda n: f"[a]: https://a.example/{'x' * (n // 2)}\n\n" + "[a] " * (n // 8),
    "one word": lambda n: "x" * n,
    "one link": lambda n: f"[a](https://a.example/{'x' * n})",
    "blank code": lambda n: "```\na" + "\n" * n + "b",
}


def calls(function, *arguments):
    profile = cProfile.Profile()
    profile.runcall(function, *arguments)
    return pstats.Stats(profile).total_calls


@pytest.mark.parametrize("shape", AWKWARD)
def test_four_times_the_text_takes_about_four_times_the_work(shape):
    render = RENDERERS["discord"][0]
    # Both are too long for one message, since cutting a post up doubles the work.
    small, large = (calls(render, Post(AWKWARD[shape](size))) for size in (5000, 20_000))
    assert large < 7 * small


def test_the_work_of_placing_pings_follows_their_number():
    def post(count):
        people = tuple(Mention(str(n), f"p{n:04}") for n in range(count))
        return Post("\n\n".join(f"@{person.name}" for person in people), pings=people)

    assert calls(compose, post(400)) < 5 * calls(compose, post(100))


@pytest.mark.parametrize("shape", AWKWARD)
def test_splitting_measures_each_character_a_few_times(shape):
    text, measured = AWKWARD[shape](40_000), []

    def fits(run):
        measured.append(sum(len(block.text) for block in run))
        return measured[-1] <= 2000

    runs = split(parse(text), fits)
    assert sum(len(block.text) for run in runs for block in run) < 2 * len(text)
    assert sum(measured) < 10 * len(text)


@pytest.mark.parametrize("platform", PLATFORMS)
def test_a_wide_table_of_short_rows_arrives_as_it_was_written(platform):
    render, read, _ = RENDERERS[platform]
    text = table(60, 1000)
    parts = render(Post(text))
    assert len(parts) <= 2
    assert " ".join(read(part)[0] for part in parts).split() == text.split()


def test_a_header_is_not_repeated_to_many_times_the_size_of_its_table():
    text = table(1, 50, "h" * 100)
    assert parse(text) == [Fence(text.strip())]


def test_long_markdown_keeps_its_markup_and_far_longer_is_plain_text():
    item = "- The **build** of `main` passed, and [its log](https://ci.example/1) says why.\n"
    assert len(parse(item * 300)) == 300
    assert parse(item * 1000) == [Prose((Text((item * 1000).strip()),))]


def test_a_code_block_of_any_length_leaves_the_markup_around_it():
    summary, log = parse("# Failed\n```\n" + "[a] *b* _c_\n" * 20_000 + "```")
    assert summary.heading == 1
    assert log.text.count("\n") == 19_999


def test_the_first_renders_of_a_process_agree_in_many_threads():
    script = """
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier
from bridges.markup import parse

def read(_):
    together.wait()
    return parse("> - **a** <https://a.example/é%20b>")

sys.setswitchinterval(1e-6)
together = Barrier(8)
with ThreadPoolExecutor(8) as threads:
    print(len({repr(blocks) for blocks in threads.map(read, range(8))}))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "1\n"
