"""A daily budget, read from words such as "$5" or "2M tokens", and amounts put into words."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Literal

Unit = Literal["dollars", "tokens"]

HOW_TO_WRITE = "give US dollars or tokens, such as $5 or 2M tokens, or off"

_AMOUNT = re.compile(
    r"""(?P<sign>(?:us)?\$|usd)?\ ?
    (?: (?P<grouped>[1-9]\d{0,2}(?:[,_ ]\d{3}){1,4}(?:\.\d{1,9})?)
      | (?P<plain>\d{1,13}(?:\.\d{1,9}|,\d\d?)?|\.\d{1,9}) )\ ?
    (?P<scale>k|thousand|m|million)?\ ?
    (?P<unit>\$|usd|(?:us\ )?dollars?|tokens?)?
    (?:\ ?(?:/|a\ |per\ )\ ?day|\ daily)?""",
    re.VERBOSE | re.ASCII,
)
_SCALES = {None: 1, "k": 10**3, "thousand": 10**3, "m": 10**6, "million": 10**6}
_OFF = ("off", "none", "unlimited", "no limit")


@dataclass(frozen=True, slots=True)
class Budget:
    limit: float | None  # None is no limit
    unit: Unit = "dollars"

    def __str__(self) -> str:
        return "off" if self.limit is None else say_amount(self.limit, self.unit)


def read_budget(text: str) -> Budget | None:
    words = " ".join(unicodedata.normalize("NFKC", text).casefold().split()).strip("`\"'“”")
    words = words.rstrip(".!")
    if words in _OFF:
        return Budget(None)
    if not (match := _AMOUNT.fullmatch(words)):
        return None
    digits = re.sub("[,_ ]", "", match["grouped"] or "") or match["plain"].replace(",", ".")
    amount = round(float(digits) * _SCALES[match["scale"]], 9)
    if (match["unit"] or "").startswith("token"):
        return None if match["sign"] or amount % 1 else Budget(amount, "tokens")
    # A bare "2M" is refused. It probably means tokens, and as dollars it would limit nothing.
    return None if match["scale"] and not (match["sign"] or match["unit"]) else Budget(amount)


def say_amount(amount: float, unit: Unit) -> str:
    return say_dollars(amount) if unit == "dollars" else f"{amount:,.0f} tokens"


def say_dollars(amount: float) -> str:
    """Small amounts get up to four decimals, because one look often costs less than a cent."""
    if 0 < amount < 0.00005:
        return "under $0.0001"
    return f"${amount:,.2f}" if amount >= 1 else re.sub("0?0$", "", f"${amount:.4f}")
