"""How long each platform takes to render 100 kB: `python -m benchmarks.rendering`."""

import json
import os
import platform
import time
from collections.abc import Callable, Iterator, Mapping
from importlib.metadata import version
from itertools import count
from random import Random
from statistics import median

from bridges.discord import render as discord
from bridges.google_chat import render as google_chat
from bridges.slack import render as slack
from bridges.telegram import render as telegram
from core.ports.bridge import Mention, Post

SIZE = 100_000
TARGET_MS = 300
ROUNDS = 5

Render = Callable[[Post], object]
PLATFORMS: Mapping[str, Render] = {
    "Slack": slack.render,
    "Google Chat": google_chat.render,
    "Telegram": telegram.render,
    "Discord": discord.render,
}


def log(random: Random) -> Iterator[str]:
    for n in count():
        level = random.choice(["INFO", "INFO", "DEBUG", "WARNING"])
        said = random.choice(
            [
                f"train_step={n} loss={random.random():.4f} lr=3e-4",
                f"GET https://ci.example/api/builds/{n}?page=2 -> 200",
                f"wrote /data/run_{n}/*.ckpt in <module> __main__",
            ]
        )
        yield f"2026-03-01 14:{n // 60 % 60:02}:{n % 60:02} [{level}] worker-{n % 8}: {said}\n"


def records(random: Random, indent: int | None) -> Iterator[str]:
    yield "["
    for n in count():
        record = {"job_id": n, "tags": ["gpu", "a_b"], "usage": {"load": [random.random(), 0.5]}}
        yield json.dumps(record, indent=indent) + (",\n" if indent else ", ")


def table(random: Random) -> Iterator[str]:
    yield "| job | host | state | minutes | note |\n| --- | --- | --- | ---: | --- |\n"
    for n in count():
        state = random.choice(["done", "**failed**", "running"])
        yield f"| `job_{n}` | node-{n % 40} | {state} | {random.randrange(900)} | try {n % 3} |\n"


def sparse_table() -> Iterator[str]:
    yield "|h" * 60 + "|\n" + "|-" * 60 + "|\n"
    while True:
        yield "x\n"


def filled(pieces: Iterator[str]) -> str:
    text = ""
    while len(text) < SIZE:
        text += next(pieces)
    return text


def texts() -> dict[str, str]:
    random = Random(1)
    lines, indented = filled(log(random)), filled(records(random, 2))
    return {
        "Log": lines,
        "Log in a code block": f"```\n{lines}```",
        "JSON on one line": filled(records(random, None)),
        "JSON, indented": indented,
        "JSON in a code block": f"```json\n{indented}```",
        "Table of 5 columns": filled(table(random)),
        "Table of 60 columns, with rows of one letter": filled(sparse_table()),
    }


def milliseconds(render: Render, post: Post) -> float:
    began = time.perf_counter()
    render(post)
    return 1000 * (time.perf_counter() - began)


def main() -> None:
    print(f"| 100 kB of, ms | {' | '.join(PLATFORMS)} | Under {TARGET_MS} ms |")
    print(f"| --- |{' ---: |' * len(PLATFORMS)} --- |")
    for name, text in texts().items():
        post = Post(text, pings=(Mention("1", "Ada"),))
        figures = [
            median(milliseconds(render, post) for _ in range(ROUNDS))
            for render in PLATFORMS.values()
        ]
        verdict = "met" if max(figures) < TARGET_MS else "**missed**"
        print(f"| {name} | {' | '.join(f'{figure:.0f}' for figure in figures)} | {verdict} |")
    print(
        f"\nRounds: {ROUNDS}. {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}. "
        f"Python {platform.python_version()}, markdown-it-py {version('markdown-it-py')}.\n"
    )


if __name__ == "__main__":
    main()
