"""What the requests of one night add up to."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise, takewhile
from operator import eq

from tokenizers import Tokenizer

from benchmarks.night.model import answer
from tests.support.model_wire import Prompt

VOCABULARY = "openai-community/gpt2"

_PARTS = ("Tool definitions", "Instructions", "History", "This turn", "Output")


@dataclass(frozen=True, slots=True)
class Cost:
    requests: int
    tokens: Counter[str]  # for each of `_PARTS`
    input_bytes: int
    looks: Sequence[int]  # the tokens of each look's first request
    repeated: int  # input tokens that begin the previous request too

    @property
    def input(self) -> int:
        return self.tokens.total() - self.tokens["Output"]


def cost_of(prompts: Sequence[Prompt]) -> Cost:
    tokens = Counter(dict.fromkeys(_PARTS, 0))
    requests, input_bytes = [], 0
    for prompt in prompts:
        pieces = _pieces(prompt)
        for part, text in pieces:
            tokens[part] += len(_tokens(text))
            input_bytes += len(text.encode())
        requests.append([token for _, text in pieces for token in _tokens(text)])
        reply = answer(prompt)
        tokens["Output"] += len(_tokens(json.dumps(reply.calls) if reply.calls else reply.text))
    _, *looks = (len(r) for r, prompt in zip(requests, prompts, strict=True) if not prompt.results)
    repeated = sum(_common_length(*pair) for pair in pairwise(requests))
    return Cost(len(prompts), tokens, input_bytes, looks, repeated)


def _common_length(one: Sequence[int], other: Sequence[int]) -> int:
    return sum(takewhile(bool, map(eq, one, other)))


def _pieces(prompt: Prompt) -> list[tuple[str, str]]:
    """In the order in which a vendor caches them. The marks that ask for caching are left out."""
    tools = [
        json.dumps({key: tool[key] for key in ("name", "description", "input_schema")})
        for tool in prompt.body.get("tools", [])
    ]
    woke = max(n for n, (role, _) in enumerate(prompt.messages) if role == "user")
    said = [f"{role}: {text}" for role, text in prompt.messages]
    return [
        *(("Tool definitions", tool) for tool in tools),
        ("Instructions", prompt.system),
        *(("History" if n < woke else "This turn", text) for n, text in enumerate(said)),
    ]


@cache
def _tokens(text: str) -> list[int]:
    return _tokenizer().encode(text).ids


@cache
def _tokenizer() -> Tokenizer:
    return Tokenizer.from_pretrained(VOCABULARY)
