"""Plays the night three ways, each in a process of its own, and prints what each cost."""

import asyncio
import json
import os
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.history import COMMIT, ROOT, export
from benchmarks.night.counting import VOCABULARY, Cost, cost_of
from benchmarks.night.model import answer
from tests.support.model import ScriptedModel

_MODEL = "anthropic:claude-sonnet-5-5"
_REQUEST = (
    "Run ./train.sh and look at it every 40 minutes. Kill it if grad_norm goes over 5. "
    "Going to bed."
)
_OURS, _EARLIER, _POLLING = "Checkback", f"Commit {COMMIT}", "Every five minutes"
_TARGETS = {_EARLIER: (1 / 3, "a third"), _POLLING: (1 / 10, "a tenth")}


@dataclass(frozen=True, slots=True)
class Night:
    cost: Cost
    thread: Mapping[str, int]


async def play(module: str, source: Path) -> Night:
    """The packages in `source` come first, and only this benchmark comes from the checkout."""
    async with ScriptedModel() as model:
        model.otherwise = answer
        kept = {name: os.environ[name] for name in ("PATH", "TMPDIR") if name in os.environ}
        path = {"PYTHONPATH": os.pathsep.join(map(str, [source, ROOT]))}
        done = await asyncio.to_thread(
            subprocess.run,
            [sys.executable, "-P", "-m", f"benchmarks.night.{module}", _MODEL, _REQUEST],
            env=kept | path | model.env("anthropic"),
            stdout=subprocess.PIPE,
            check=True,
        )
    return Night(cost_of(model.prompts), json.loads(done.stdout))


def figures(night: Night) -> dict[str, str]:
    cost = night.cost
    return {
        "Tokens": f"{cost.tokens.total():,}",
        **{f"… {part.lower()}": f"{count:,}" for part, count in cost.tokens.items()},
        "Input, kB": f"{cost.input_bytes / 1000:,.0f}",
        "Looks": str(len(cost.looks)),
        "Model requests": str(cost.requests),
        **{name.capitalize(): str(count) for name, count in night.thread.items()},
        "First look, tokens": f"{cost.looks[0]:,}",
        "Tenth look against the first": f"{cost.looks[9] / cost.looks[0]:.2f}×",
        "Input that is a prefix of the previous request": f"{cost.repeated / cost.input:.0%}",
        "Input that is not, tokens": f"{cost.input - cost.repeated:,}",
    }


def table(nights: Mapping[str, Night]) -> Iterator[Sequence[str]]:
    columns = [figures(night) for night in nights.values()]
    yield ["The night", *nights]
    yield ["---", *["---:"] * len(nights)]
    for title in columns[0]:
        yield [title, *(column.get(title, "") for column in columns)]


def verdicts(nights: Mapping[str, Night]) -> Iterator[str]:
    ours = nights[_OURS].cost
    for name, (most, in_words) in _TARGETS.items():
        theirs = nights[name].cost
        ratio = ours.tokens.total() / theirs.tokens.total()
        yield (
            f"{name}: at most {in_words} of its tokens: {'met' if ratio <= most else '**missed**'} "
            f"({ratio:.3f}×, or {ours.input_bytes / theirs.input_bytes:.3f}× by bytes)."
        )


async def main() -> None:
    with TemporaryDirectory() as earlier:
        export(COMMIT, Path(earlier))
        nights = {
            _OURS: await play("engine", ROOT),
            _EARLIER: await play("engine", Path(earlier)),
            _POLLING: await play("polling", ROOT),
        }
    print(*(f"| {' | '.join(line)} |" for line in table(nights)), sep="\n", end="\n\n")
    print(*verdicts(nights), f"Tokens are those of {VOCABULARY}.", sep="\n")


asyncio.run(main())
