import pytest

from core.parsing.budgets import Budget, read_budget, say_dollars


@pytest.mark.parametrize(
    ("budget", "wordings"),
    [
        (Budget(5), ["5", "$5", "5$", " $ 5.00 ", "5 USD", "5 dollars a day", "$5/day", "＄５"]),
        (Budget(2.5), ["2.50", "2,50", "“$2.5”", "2.5."]),
        (Budget(1500), ["1,500", "$1.5k", "1 500"]),
        (Budget(0), ["0"]),
        (
            Budget(2e6, "tokens"),
            ["2M tokens", "2,000,000 tokens", "2000k Tokens", "2_000_000tokens"],
        ),
        (Budget(None), ["off", "None", "no limit"]),
        (None, ["", "-5", "nan", "inf", "1e9", "5€", "2M", "$5 tokens", "1.5 tokens", "0,500"]),
    ],
)
def test_budgets(budget, wordings):
    assert {text: read_budget(text) for text in wordings} == dict.fromkeys(wordings, budget)


def test_small_amounts_keep_their_digits():
    said = [say_dollars(amount) for amount in (0, 1e-6, 0.0042, 0.125, 0.5, 1234.567)]
    assert said == ["$0.00", "under $0.0001", "$0.0042", "$0.125", "$0.50", "$1,234.57"]
