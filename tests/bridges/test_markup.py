"""Reading Markdown, placing pings and splitting, apart from any platform."""

import pytest

from bridges.markup import Dialect, Link, compose, parse, split
from core.ports.bridge import Mention, Post, Section

ADA, LOVELACE = Mention("1", "Ada"), Mention("2", "Ada Lovelace")


class Tagged(Dialect):
    def escape(self, text):
        return text

    def emphasis(self, style, markup):
        return f"<{style.name[0]} {markup}>"

    def code(self, text):
        return f"<C {text}>"

    def fence(self, text, language):
        return f"<<{language}\n{text}\n>>"

    def link(self, link):
        return f"<L {link.text}|{link.url}>"

    def ping(self, ping):
        return f"<@{ping.person}>"

    def moment(self, moment):
        return f"<T {moment.at}>"


def parts(text, limit=10_000, **more):
    write = Tagged().write
    runs = split(compose(Post(text, **more)), lambda run: len(write(run)) <= limit)
    return [write(run) for run in runs]


@pytest.mark.parametrize(
    ("markdown", "written"),
    [
        ("**a *b*\nc**", "<B a <I b>>\n<B c>"),
        ("- a\n  - b\n\n7. c\n9. d", "• a\n\u2003• b\n\n7. c\n9. d"),
        ("> a\n>\n> > b\n\nc", "> a\n> \n> b\n\nc"),
        ("<b>raw</b> &lt; \\*", "<b>raw</b> < *"),
        ("[ERROR]: timeout", "[ERROR]: timeout"),
        ("[the file](src/é.py)", "the file (src/é.py)"),
        ("[x](!channel) [y](time:soon)", "x (!channel) y (time:soon)"),
        ('[a](https://a.example "b")', "<L a|https://a.example> (b)"),
        ("[![ci](https://a.example/i)](https://b.example)", "<L ci|https://b.example>"),
        ("[14:32](time:90)", "<T 90>"),
        ("```py title\nx\n```", "<<\npy title\nx\n>>"),
        ("````\n```\n\tx \n````", "<<\n```\n\tx \n>>"),
        ("```sh\nnever closed", "<<sh\nnever closed\n>>"),
        ("a\r\nb \ud83d", "a\nb ?"),
        (" \n", "…"),
    ],
)
def test_markdown_is_read_without_loss(markdown, written):
    assert parts(markdown) == [written]


@pytest.mark.parametrize("nesting", ["> " * 300, "- " * 300, "[" * 300, "*a _b " * 300])
def test_deep_nesting_loses_nothing(nesting):
    assert "needle" in parts(f"{nesting}needle{' b_ a*' * 300}")[0]


@pytest.mark.parametrize(
    ("sentence", "url"),
    [
        ("See {}.", "https://a.example/__init__.py"),
        ("(at {})", "https://a.example/Set_(maths)"),
        ("**{}**, then", "http://a.example:8080/?q=a*b*c&copy=1"),
        ("见{}。", "https://a.example/日本"),
    ],
)
def test_a_bare_address_is_taken_whole(sentence, url):
    (block,) = parse(sentence.format(url))
    assert [span.url for span in block.spans if isinstance(span, Link)] == [url]


def test_a_narrow_table_is_aligned_by_the_width_of_its_letters():
    assert parts("|job|min|\n|-|-:|\n|日本|7|") == ["<<\njob   min\n----  ---\n日本    7\n>>"]


def test_a_table_that_is_wide_or_has_links_becomes_a_list():
    long = "x" * 60
    assert parts(f"|a|b|\n|-|-|\n|1|{long}|\n|2||") == [
        f"<B a>: 1\n<B b>: {long}\n\n<B a>: 2\n<B b>: –"
    ]
    assert parts("|a|\n|-|\n|[b](https://c.example)|") == ["<B a>: <L b|https://c.example>"]


def test_a_row_with_too_many_cells_keeps_them():
    table = "|command|\n|-|\n|`ps | wc`|"
    assert parts(table) == [f"<<\n{table}\n>>"]


@pytest.mark.parametrize(
    ("markdown", "pings", "written"),
    [
        ("Done.", (ADA, ADA), "<@1> Done."),
        ("Ask @ada, or @Ada.", (ADA,), "Ask <@1>, or @Ada."),
        ("@Ada Lovelace and @Ada", (ADA, LOVELACE), "<@2> and <@1>"),
        ("@Adam x@Ada `@Ada`", (ADA,), "<@1> @Adam x@Ada <C @Ada>"),
        ("> @Ada", (ADA,), "<@1>\n\n> @Ada"),
        ("", (ADA, LOVELACE), "<@1> <@2>"),
    ],
)
def test_each_ping_is_placed_once(markdown, pings, written):
    assert parts(markdown, pings=pings) == [written]


def test_a_fence_that_fits_a_message_is_never_cut():
    assert parts("some words first\n\n```\none\ntwo\n```", 20) == [
        "some words first",
        "<<\none\ntwo\n>>",
    ]


def test_a_long_fence_is_cut_between_lines_and_opened_again():
    assert parts("```c\n  one;\n  two;\n  three;\n```", 22) == [
        "<<c\n  one;\n  two;\n>>",
        "<<c\n  three;\n>>",
    ]


def test_emphasis_is_closed_at_a_cut_and_links_stay_whole():
    assert parts("**one two three four**", 14) == ["<B one two>", "<B three four>"]
    assert parts("see [a b c](http://a.b)", 21) == ["see", "<L a b c|http://a.b>"]


def test_a_link_longer_than_a_message_is_spelled_out():
    url = "https://a.example/" + "x" * 50
    assert "".join(parts(f"[log]({url})", 30)) == f"log({url})"


@pytest.mark.parametrize("symbol", ["👨‍👩‍👧", "🇳🇴", "👍🏽", "e\u0301", "1️⃣"])
def test_no_emoji_or_accented_letter_is_cut(symbol):
    pieces = parts(symbol * 20, 17)
    assert "".join(pieces) == symbol * 20
    assert {piece.replace(symbol, "") for piece in pieces} == {""}


def test_a_title_moves_with_its_section():
    folded = (Section("Details", "all of the rest"),)
    assert parts("The summary.", 30, folded=folded) == [
        "The summary.",
        "<B Details>\nall of the rest",
    ]
