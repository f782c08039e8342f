import pytest

from core.ports.runner import TokensUsed
from runners.prices import priced

MODEL = "claude-sonnet-4-5"  # a million cost $3 in, $15 out, $0.30 read, and $3.75 or $6 written


@pytest.mark.parametrize(
    ("used", "cost"),
    [
        (TokensUsed(1000, 100, 300, 200, 100, MODEL), (1500 + 1500 + 90 + 375 + 600) / 1e6),
        (TokensUsed(1000, 100, model=MODEL, cost=0.5), 0.5),
        (TokensUsed(1000, 100, model="one of our own"), None),
        (TokensUsed(10, 100, cached=500, model=MODEL), None),
        (TokensUsed(1000, 100), None),
    ],
)
async def test_each_kind_of_token_has_its_price_and_an_unknown_one_is_not_guessed(used, cost):
    assert (await priced(used)).cost == cost
