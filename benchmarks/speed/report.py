"""The medians, as a Markdown table and as a chart."""

from collections.abc import Iterator, Sequence
from statistics import median

from benchmarks.speed.rows import NAMES, Results, Row, Target

_WIDTH, _LINE, _LABELS, _LONGEST_BAR = 560, 22, 110, 380


def table(rows: Sequence[Row], results: Results) -> str:
    names = [name for name in NAMES if any(name in row.contestants for row in rows)]
    lines = [
        ["Work", *(NAMES[name] for name in names), "Target"],
        ["---", *["---:"] * len(names), "---"],
    ]
    for row in rows:
        figures = _figures(row, results)
        cells = [number(figures[name]) if name in figures else "" for name in names]
        verdicts = [_verdict(row, target, results) for target in row.targets]
        if row.most is not None:
            verdicts.append(f"≤ {row.most:g}: {_say(figures['checkback'] <= row.most)}")
        lines.append([row.title, *cells, "; ".join(verdicts)])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def chart(rows: Sequence[Row], results: Results) -> str:
    lines = [line for row in rows if row.charted for line in _panel(row, results)]
    placed = (
        f'<g transform="translate(12 {_LINE * (n + 1)})">{line}</g>' for n, line in enumerate(lines)
    )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{_LINE * len(lines)}" '
        'font-family="sans-serif" font-size="13" fill="#1f2328">\n'
        '<rect width="100%" height="100%" rx="6" fill="#fff"/>\n' + "\n".join(placed) + "\n</svg>\n"
    )


def number(figure: float) -> str:
    return f"{figure:,.0f}" if figure >= 100 else f"{figure:.1f}"


def _figures(row: Row, results: Results) -> dict[str, float]:
    return {name: median(results[row.trial, name, row.figure]) for name in row.contestants}


def _verdict(row: Row, target: Target, results: Results) -> str:
    base = median(results[target.trial or row.trial, target.contestant, row.figure])
    ratio = _figures(row, results)["checkback"] / base
    met = ratio >= target.times if row.more_is_better else ratio <= target.times
    bound = f"{'≥' if row.more_is_better else '≤'} {target.times:g}×"
    against = target.trial if target.contestant == "checkback" else NAMES[target.contestant]
    return f"{bound} {against}: {_say(met)} ({ratio:.2f}×)"


def _say(met: bool) -> str:
    return "met" if met else "**missed**"


def _panel(row: Row, results: Results) -> Iterator[str]:
    better = "more" if row.more_is_better else "less"
    yield f'<text font-weight="bold">{row.title} ({better} is better)</text>'
    figures = _figures(row, results)
    for name, figure in figures.items():
        length = max(1, round(_LONGEST_BAR * figure / max(figures.values())))
        colour = "#0969da" if name == "checkback" else "#afb8c1"
        yield (
            f"<text>{NAMES[name]}</text>"
            f'<rect x="{_LABELS}" y="-12" width="{length}" height="15" fill="{colour}"/>'
            f'<text x="{_LABELS + length + 6}">{number(figure)}</text>'
        )
    yield ""
