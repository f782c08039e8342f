"""A limit on the work of reading one text.

markdown-it takes quadratic time on some input, such as a wide table of short rows, and is slow on
much else. Steps are counted, not seconds, so that a text is read the same way every time.
"""

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline

MAX_STEPS = 10_000
_STEPS_PER_CHARACTER = 8


class OverBudget(Exception):
    pass


class Budget:
    """A step is one look at a line or at a piece of one, or one token or span that is made."""

    def __init__(self, text: str) -> None:
        self._left = min(MAX_STEPS, _STEPS_PER_CHARACTER * (len(text) + 10))
        self.tokens_paid_for = 0

    def spend(self, steps: int) -> None:
        self._left -= steps
        if self._left < 0:
            raise OverBudget


def count_steps(parser: MarkdownIt) -> None:
    """A plugin. Each parse then spends from the `Budget` that it is given as `env["budget"]`."""
    # These rule chains run at each line and table row to see whether a block ends there.
    chains = ["paragraph", "blockquote", "list"]
    block, inline = parser.block.ruler, parser.inline.ruler
    block.before(block.get_all_rules()[0], "count_steps", _block_step, {"alt": chains})
    inline.before(inline.get_all_rules()[0], "count_steps", _inline_step)


def _block_step(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    budget: Budget = state.env["budget"]
    budget.spend(1 + len(state.tokens) - budget.tokens_paid_for)
    budget.tokens_paid_for = len(state.tokens)
    return False


def _inline_step(state: StateInline, silent: bool) -> bool:
    state.env["budget"].spend(1)
    return False
