"""Reads how far a program has come from what it printed."""

import re
from dataclasses import dataclass

_LINES_READ = 60
_LONGEST_LINE = 400

_NUMBER = r"\d{1,3}(?:,\d{3}){1,4}|\d{1,15}"
_COUNT = re.compile(
    rf"(?<![\w/\\-])(?<!\d[.,:])"
    rf"(?P<done>{_NUMBER})(?P<joint> ?/ *| of | out of )(?P<total>{_NUMBER})"
    r"(?![\w/%-]|[.,]\w|:\d)"
)
_UNITS = "bkmgt"
_AMOUNT, _UNIT = r"(\d{1,9}(?:\.\d+)?) ?", r"(b|[kmgt]i?b?)\b"
_SIZES = re.compile(rf"(?<![\w/.]){_AMOUNT}(?:{_UNIT})? ?(?:/|of) ?{_AMOUNT}{_UNIT}", re.I | re.A)
_PERCENT = re.compile(r"(?<![\w+/%-])(?<!\d[.,])(\d{1,3}(?:[.,]\d+)?) ?%(?!\w)")
_CURL = re.compile(r"\s*(\d{1,3}) +[\d.]+[kMGT]? +(?:\d{1,3} +[\d.]+[kMGT]? +){2}.*[\d-]:[\d-]{2}:")
# These forms are always progress, whatever words stand beside them. A test named `test_cpu` must
# not make its line look like a CPU reading.
_METER = re.compile(
    r"^\[ *(?P<done>\d{1,15}) ?/ ?(?P<total>\d{1,15})\]"
    r"|(?<!\w)\[ *(\d{1,3})%\]|(?<![\d.])(\d{1,3})%(?:\||\[| +[\d.]+[kMG]?B/s)"
)
_EPOCH = re.compile(r"\bepoch:? \[?(\d{1,6}) ?(?:/|of) ?(\d{1,6})", re.I)

_MEASURES = (
    r"cpu\d*|gpu\d*|mem|memory|ram|heap|swap|disk|load|usage|util\w*|battery|cover\w*|acc|accuracy"
    r"|precision|recall|f1|score|loss|rate|ratio|confidence|humidity|idle|capacity|quota|threshold"
)
_MEASURE_BEFORE = re.compile(
    rf"(?:\b|_)(?:{_MEASURES}|attempt|retry\w*|try|worker|shard|port|version|date|on|since|by"
    r"|deflated|stored)(?:\(s\))?(?: (?:is|at|of|was|used))?[\s:=(\[#]*$",
    re.I,
)
_MEASURE_AFTER = re.compile(
    rf" ?(?:of )?(?:{_MEASURES}|packet|used|free|full|faster|slower|smaller|larger|more|less|off"
    r"|failed|attempts|retries|tries)\b(?! ?[:=]| \d)",
    re.I,
)
_REMAINING = re.compile(r" (?:left|remaining|to go)\b(?!:)", re.I)
# These lines only look like progress: rows of `df`, of a coverage report and of `kubectl get`, and
# CTest's summary.
_TABLE_ROW = re.compile(r"^\S+(?: +[\d.]+[KMGT]?i?){2,} +\d+%|^\S+ {2,}\d+/\d+ {2,}|% tests passed")
_TIME_OF_DAY = re.compile(r",? (?:at )?\d\d?:\d\d")


@dataclass(frozen=True, slots=True)
class Progress:
    fraction: float
    words: str  # "31 of 40", "78%"


def read_progress(text: str) -> Progress | None:
    """The latest progress that the output shows, if any."""
    lines = [line[:_LONGEST_LINE] for line in text.splitlines()[-_LINES_READ:]]
    inner = None
    for line in reversed(lines):
        if epoch := _EPOCH.search(line):
            inner = inner or _read_line(line[epoch.end() :])
            number, total = int(epoch[1]), int(epoch[2])
            if 0 < total >= number:
                done = max(number - 1 + (inner.fraction if inner else 0), 0)
                return Progress(done / total, f"epoch {number} of {total}")
        inner = inner or _read_line(line)
    return inner


def _read_line(line: str) -> Progress | None:
    if meter := _METER.search(line):
        if meter["done"]:
            return _from_count(meter["done"], meter["total"])
        percent = _from_percent(meter[3] or meter[4])
        return _count_or_percent(_find_count(line), percent)
    if curl := _CURL.match(line):
        return _from_percent(curl[1])
    if _TABLE_ROW.search(line):
        return None
    return _count_or_percent(_find_count(line) or _find_sizes(line), _find_percent(line))


def _count_or_percent(count: Progress | None, percent: Progress | None) -> Progress | None:
    """Prefer the count, which is more exact, unless the percentage contradicts it."""
    if count and percent and abs(count.fraction - percent.fraction) > 0.011:
        return percent
    return count or percent


def _find_count(line: str) -> Progress | None:
    for match in _COUNT.finditer(line):
        if _is_measure(match) or _is_date(match):
            continue
        if progress := _from_count(match["done"], match["total"], _counts_down(match)):
            return progress
    return None


def _find_sizes(line: str) -> Progress | None:
    match = _SIZES.search(line)
    if not match or _is_measure(match):
        return None
    done, total = (
        float(number) * 1024 ** _UNITS.index((unit or match[4])[0].lower())
        for number, unit in (match.group(1, 2), match.group(3, 4))
    )
    return Progress(done / total, f"{done / total:.0%}") if 0 < total >= done else None


def _find_percent(line: str) -> Progress | None:
    for match in _PERCENT.finditer(line):
        if not _is_measure(match):
            return _from_percent(match[1], _counts_down(match))
    return None


def _from_count(done_text: str, total_text: str, down: bool = False) -> Progress | None:
    done, total = (int(number.replace(",", "")) for number in (done_text, total_text))
    if total < 2 or done > total:
        return None
    done = total - done if down else done
    return Progress(done / total, f"{done:,} of {total:,}")


def _from_percent(number: str, down: bool = False) -> Progress | None:
    value = float(number.replace(",", "."))
    if value > 100:
        return None
    value = 100 - value if down else value
    return Progress(value / 100, f"{int(value)}%")


def _is_measure(match: re.Match[str]) -> bool:
    line = match.string
    return bool(
        _MEASURE_BEFORE.search(line[: match.start()]) or _MEASURE_AFTER.match(line, match.end())
    )


def _is_date(match: re.Match[str]) -> bool:
    short = match["joint"] == "/" and len(match["done"]) <= 2
    if not short or not 0 < int(match["done"]) <= 12:
        return False
    if len(match["total"]) == 4:
        return match["done"].startswith("0") and match["total"].startswith("20")
    return len(match["total"]) == 2 and bool(_TIME_OF_DAY.match(match.string, match.end()))


def _counts_down(match: re.Match[str]) -> bool:
    return bool(_REMAINING.match(match.string, match.end()))
