"""What holds for any Markdown on every platform, as the stand-ins read it."""

import itertools
import re

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from bridges.discord import render as discord
from bridges.google_chat import render as google_chat
from bridges.markup import utf16_length
from bridges.slack import render as slack
from bridges.telegram import render as telegram
from core.ports.bridge import Button, Mention, Post, Section
from tests.support import google_chat_reading
from tests.support.chat import GROUP, PLATFORMS
from tests.support.discord_api import readable
from tests.support.slack_blocks import Reading
from tests.support.telegram_html import read_html

# Each reader fails on a part that its service would refuse, and gives its text and who is pinged.


def read_slack(part):
    reading = Reading(part.text, list(part.blocks), {})
    return reading.text, reading.pinged


def read_telegram(part):
    reading = read_html(part.html)
    return reading.text, reading.ids * part.notify + [GROUP] * len(reading.handles)


def read_discord(part):
    assert 0 < utf16_length(part.content.strip()) <= utf16_length(part.content) <= 2000
    # Discord acts only on the mentions that a send allows, and those are the part's.
    allowed = [who for who in re.findall(r"<@[!&]?(\d+)>", part.content) if who in part.pings]
    return readable(part.content, {}), allowed


def read_google_chat(part):
    message = part.message("https://bot.example/google-chat/events")
    google_chat_reading.check(message)
    return google_chat_reading.read(message, {}), google_chat_reading.mentioned(message)


RENDERERS = {
    "slack": (slack.render, read_slack, "U{}"),
    "telegram": (telegram.render, read_telegram, "{}"),
    "discord": (discord.render, read_discord, "{}"),
    "google_chat": (google_chat.render, read_google_chat, "users/{}"),
}

WORD = "\0"  # stands for a numbered word, which has to be found again
MARKS = [*"*_~`[]()<>|\\&#!-@:\"' \t\n", "**", "__", "~~", "||", "```", "](", "&amp;", "&#64;"]
BLOCKS = [
    *("\n\n", "\n# ", "\n> ", "\n- ", "\n  - ", "\n1. ", "\n    ", "\n---\n", "\r\n"),
    *("\n```\n", "\n```py\n", "\n> ```\n> ", "\n\n|a|b|\n|-|-|\n|", "\n[a]: "),
]
LINKS = [
    *("](https://a.example/x_(y))", "](tg://user?id=9)", "](!channel)", "](users/all)"),
    *(" https://a.example/@a_b?c=1&d=2 ", " http://localhost/@everyone ", "<a@b.example>"),
    " [14:32 UTC](time:1798209120) ",
]
SHOUTS = [
    *("@everyone", "@here", "@channel", "<!channel>", "<!subteam^S1>", "<@U9>", "<@9>", "<@&9>"),
    *("<users/all>", "users/all", '<chat-user data-user="users/all">', "&lt;users/all&gt;"),
    *('<a href="tg://user?id=9">x</a>', "@**everyone**", "@Ada", "@Ben"),
]
SYMBOLS = ["👨‍👩‍👧", "🇳🇴", "日本語", "e\u0301", "\u202e", "\ud83d", "x" * 40]
PAST_THE_CAP = "- a\n" * 1500 + f" {WORD} ".join([*MARKS, *BLOCKS, *LINKS, *SHOUTS, *SYMBOLS])

pieces = st.one_of(
    st.just(f" {WORD} "),
    *map(st.sampled_from, (MARKS, BLOCKS, LINKS, SHOUTS, SYMBOLS)),
    st.text(st.characters(exclude_characters=f"{WORD}ж"), max_size=3),
)
short = st.lists(pieces, max_size=25).map("".join)
repeated = st.builds(str.__mul__, short, st.sampled_from([1, 1, 3, 60]))
markdown = st.lists(repeated, max_size=3).map("".join)
posts = st.builds(
    Post,
    text=markdown,
    folded=st.lists(st.builds(Section, short, repeated), max_size=2).map(tuple),
    footer=short,
    buttons=st.sampled_from([(), tuple(Button(f"{n:075}", f"{n:064}") for n in range(25))]),
    pings=st.sets(st.sampled_from(["Ada", "Ben", "<!here> @all *x*"])).map(
        lambda names: tuple(Mention(str(n), name) for n, name in enumerate(sorted(names), 1))
    ),
)


def filled_in(post, id_form):
    """The post with numbered words and one platform's kind of ids, and those words."""
    numbers = itertools.count()

    def fill(text):
        return re.sub(WORD, lambda _: f"ж{next(numbers)}ж", text)

    filled = Post(
        fill(post.text),
        tuple(Section(fill(section.title), fill(section.text)) for section in post.folded),
        fill(post.footer),
        post.buttons,
        tuple(Mention(id_form.format(person.id), person.name) for person in post.pings),
    )
    return filled, {f"ж{number}ж" for number in range(next(numbers))}


@pytest.mark.parametrize("platform", PLATFORMS)
@settings(max_examples=60, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(post=posts)
@example(post=Post(f"```\n{f'{WORD} <&> 🙂' * 2500}\n```"))
@example(post=Post(f"**{WORD}** " * 400, pings=(Mention("1", "Ada"),)))
@example(post=Post(f"[{WORD}](https://a.example/{'x' * 33_000}) {WORD}"))
@example(post=Post("", (Section(f"{WORD} " * 900, f"> {WORD}\n" * 900),), f"{WORD} " * 900))
@example(post=Post(PAST_THE_CAP, (Section("Log", PAST_THE_CAP),), pings=(Mention("1", "Ada"),)))
def test_any_post_fits_loses_no_words_and_pings_only_its_people_once(platform, post):
    render, read, id_form = RENDERERS[platform]
    post, words = filled_in(post, id_form)
    parts = render(post)
    texts, pinged = zip(*map(read, parts), strict=True)
    assert set(re.findall(r"ж\d+ж", " ".join(texts))) == words
    assert sorted(itertools.chain(*pinged)) == [person.id for person in post.pings]
    assert repr(render(post)) == repr(parts)


code_lines = st.lists(st.sampled_from([*MARKS, *SYMBOLS[:4], "a"]), max_size=12).map(
    lambda pieces: "x" + re.sub("[\n`]+", "`x", "".join(pieces)) + ";"
)


@pytest.mark.parametrize("platform", PLATFORMS)
@settings(max_examples=20, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(lines=st.lists(code_lines, min_size=1, max_size=8), times=st.sampled_from([1, 150]))
def test_code_arrives_line_for_line(platform, lines, times):
    render, read, _ = RENDERERS[platform]
    parts = render(Post("\n".join(["````sh", *lines * times, "````"])))
    shown = [line for part in parts for line in read(part)[0].split("\n") if line]
    assert shown == lines * times
