"""Posting to Telegram: in topics, in its own markup, within its limits."""

import pytest

from bridges.telegram.render import render, toast
from core.ports.bridge import (
    BadRequest,
    Button,
    Closed,
    Gone,
    Mention,
    Post,
    Section,
    TokenRefused,
)
from tests.support.telegram import FORUM, Refusal


async def test_only_the_part_with_the_ping_makes_a_sound(chat, bot, ada, place):
    await bot.post(place, Post("Still running."))
    await bot.post(place, Post("word " * 1000 + "over to @Ada", pings=(Mention(ada.id, "Ada"),)))
    silent = [call["disable_notification"] for call in chat.calls["sendMessage"]]
    assert silent == ["true", "true", "false"]
    assert chat.posts[-1].pinged == [ada.id]


@pytest.mark.parametrize(
    ("markdown", "html"),
    [
        ("# Done\n**a _b_** ~~c~~ <br>", "<b>Done</b>\n\n<b>a <i>b</i></b> <s>c</s> &lt;br&gt;"),
        ("```sh\na && b\n```", '<pre><code class="language-sh">a &amp;&amp; b</code></pre>'),
        ("[log](http://localhost:8765/a)", "log (http://localhost:8765/a)"),
        ("[Ben](tg://user?id=7)", "Ben (tg://user?id=7)"),
        ("https://a.example/@b", '<a href="https://a.example/@b">https://a.example/@b</a>'),
        ("@ben_b @**ben_b** a@b.example", "@\u2060ben_b @\u2060<b>ben_b</b> a@b.example"),
        ("[14:32 UTC](time:90)", '<tg-time unix="90" format="t">14:32 UTC</tg-time>'),
        ("[Fri 1 Jan 09:00](time:90)", '<tg-time unix="90" format="wDt">Fri 1 Jan 09:00</tg-time>'),
        ("[in 2100](time:4102444800)", "in 2100"),
    ],
)
def test_markdown_is_written_as_telegram_html(markdown, html):
    assert [part.html for part in render(Post(markdown))] == [html]


def test_a_folded_section_is_an_expandable_quote_with_no_quote_inside():
    (part,) = render(Post("Green.", (Section("Details", "It said:\n\n> ok"),), "Done"))
    assert part.html == (
        "Green.\n\n<b>Details</b>\n"
        "<blockquote expandable>It said:\n\n<i>ok</i></blockquote>\n\nDone"
    )


def test_a_part_holds_no_more_formatting_than_telegram_reads():
    assert [part.html.count("<b>") for part in render(Post("**a** " * 150))] == [100, 50]


def test_short_buttons_share_a_row_and_long_ones_do_not():
    labels = ["Check now", "Snooze", "Cancel", "Deploy to staging first", "Skip"]
    (part,) = render(Post("?", buttons=tuple(Button(label, label) for label in labels)))
    assert [len(row) for row in part.keyboard] == [3, 1, 1]


def test_a_toast_is_plain_and_short():
    assert toast("**Stopped** until [14:32](time:90).") == "Stopped until 14:32."
    assert toast("🙂" * 150) == "🙂" * 99 + "…"


async def test_a_server_that_knows_no_times_gets_their_labels(chat, bot, place):
    unknown = Refusal(400, 'Bad Request: can\'t parse entities: Unsupported start tag "tg-time"')
    chat.refusals["sendMessage"] = [unknown, unknown]
    with pytest.raises(BadRequest):
        await bot.post(place, Post("No time here"))
    await bot.post(place, Post("Next look [14:32 UTC](time:90)"))
    assert [post.raw["html"] for post in chat.posts] == ["Next look 14:32 UTC"]


@pytest.mark.parametrize(
    ("status", "description", "kind"),
    [
        (403, "Forbidden: bot was blocked by the user", Closed),
        (400, "Bad Request: TOPIC_CLOSED", Closed),
        (400, "Bad Request: not enough rights to send text messages to the chat", Closed),
        (400, "Bad Request: message is too long", BadRequest),
        (401, "Unauthorized", TokenRefused),
        (400, "Bad Request: chat not found", Closed),
        (403, "Forbidden: bot was kicked from the supergroup chat", Closed),
        (400, "Bad Request: TOPIC_DELETED", Gone),
        (403, "Forbidden: the group chat was deleted", Gone),
        (403, "Forbidden: user is deactivated", Gone),
    ],
)
async def test_refusals_are_told_apart(chat, bot, place, status, description, kind):
    chat.refusals["sendMessage"].append(Refusal(status, description))
    with pytest.raises(kind) as caught:
        await bot.post(place, Post("Anyone?"))
    assert caught.type is kind


async def test_a_topic_is_not_gone_while_topics_are_switched_off(chat, bot, place):
    chat.turn_topics_off()
    with pytest.raises(Closed) as caught:
        await bot.post(place, Post("Anyone?"))
    assert not isinstance(caught.value, Gone)


async def test_topics_are_located_and_share_their_groups_limit(bot, room, place):
    found = await bot.bridge.locate(f" {FORUM}:{room.thread} ")
    assert (found.address, found.channel) == (place.address, FORUM)
    assert (await bot.bridge.locate(f"{FORUM}:1")).address == FORUM
    assert any(w.calls <= 20 and w.seconds >= 60 for w in bot.bridge.windows(found))
    with pytest.raises(BadRequest, match="must have written to it"):
        await bot.bridge.locate("42")
