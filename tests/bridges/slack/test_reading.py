"""What a Slack message shows besides its text, and the thread around it."""

import time
from dataclasses import replace

import pytest

from bridges.slack.quotes import whole
from bridges.slack.text import as_typed
from bridges.slack.wire import Message
from core.ports.bridge import Post, Quote, Reach, Relation
from tests.support.chat import File, Room
from tests.support.slack import BOT, CHANNEL

TOP_LEVEL = Room(CHANNEL)
RUN = "https://ci.example/run?id=7&try=2"


def section(text):
    return {"type": "section", "text": {"type": "mrkdwn", "text": text}}


def rich(*spans, kind="section"):
    return {"type": "rich_text", "elements": [{"type": f"rich_text_{kind}", "elements": [*spans]}]}


def text(words, **style):
    return {"type": "text", "text": words, "style": style}


def raw(words):
    return {"type": "raw_text", "text": words}


BUTTON = {"type": "button", "text": {"type": "plain_text", "text": "Logs"}, "url": RUN}
TABLE = {"type": "table", "rows": [[raw("job"), raw("state")], [raw("a<b>"), rich(text("red"))]]}
CARD = {
    "fallback": "Build failed",
    "title": "Build 7",
    "title_link": RUN,
    "text": "It failed &amp; stopped",
    "fields": [{"title": "Tries", "value": 2}],
    "footer": None,
    "ts": 1798209120,
}


@pytest.mark.parametrize(
    ("fields", "read"),
    [
        ({"attachments": [CARD]}, f"Build 7 ({RUN})\nIt failed & stopped\nTries: 2"),
        ({"attachments": [{"fallback": "Disk full"}]}, "Disk full"),
        ({"attachments": [{"blocks": [TABLE]}]}, "job | state\na<b> | red"),
        (
            {"text": "Failed", "blocks": [section("*Failed* on main") | {"accessory": BUTTON}]},
            f"*Failed* on main\nLogs ({RUN})",
        ),
        ({"text": "Alert", "blocks": [section("Disk full")]}, "Alert\nDisk full"),
        ({"text": "*Done*", "blocks": [rich(text("Done", bold=True))]}, "*Done*"),
        ({"blocks": [rich(text("run "), text("a && b", code=True))]}, "run `a && b`"),
        ({"blocks": [rich(text("x < 1"), kind="preformatted")]}, "```x < 1```"),
        ({"blocks": [rich({"type": "link", "url": RUN, "text": "here"})]}, f"here ({RUN})"),
        ({"blocks": [{"type": "not_invented_yet", "title": raw("News"), "size": 3}]}, "News"),
        ({"text": "See", "files": [{"name": "a.log"}]}, "See\n(attached: a.log)"),
    ],
)
def test_an_apps_message_is_read_wherever_it_keeps_its_words(fields, read):
    message = Message.model_validate({"ts": "1.0", "bot_id": "B1", "username": "CI"} | fields)
    quote = whole(CHANNEL, message, Relation.FOLLOWS)
    assert (quote.author, as_typed(quote.text, {})) == ("CI (bot)", read)


async def test_history_is_the_root_and_the_latest_without_the_bots_own(chat, bot, ada):
    hook = {"subtype": "bot_message", "user": None, "username": "CI", "attachments": [CARD]}
    root = chat.write(TOP_LEVEL, chat.person("Hook", is_bot=True), "", **hook)
    room = Room(CHANNEL, root["ts"])
    place = await bot.place_of(room, ada)
    said = [chat.write(room, ada, f"note {number}") for number in range(20)]
    chat.write(room, ada, "has joined", subtype="channel_join")
    await bot.post(place, Post("Mine."))

    first, *rest = await bot.bridge.history(place, None, 2)
    assert (first.author, first.text.splitlines()[0]) == ("CI (bot)", f"Build 7 ({RUN})")
    assert rest == [
        Quote(Relation.FOLLOWS, "Ada", m["text"], f"{CHANNEL}:{m['ts']}", float(m["ts"]))
        for m in said[-2:]
    ]
    assert await bot.bridge.history(place, rest[0].sent_at, 5) == rest[1:]


async def test_a_forward_brings_its_author_words_and_files(chat, bot, room, ada):
    await chat.say(room, ada, "", file=File("a.log", "text/plain", b"line"))
    await bot.inbox.event()
    share = {"is_share": True, "author_id": chat.person("Ben").id, "ts": "1798209120.000100"}
    share |= {"text": f"<@{ada.id}> it is stuck", "files": chat._last_events[0]["files"]}
    chat.write(room, ada, "follow this", attachments=[share], blocks=[rich(text("follow this"))])
    said = await bot.inbox.event(2)
    words = "@Ada it is stuck\n(attached: a.log)"
    assert said.quotes == (Quote(Relation.FORWARDS, "Ben", words, sent_at=1798209120.0001),)
    assert (said.text, said.is_piece, said.mentions_person) == ("follow this", False, False)
    assert await said.uploads[0].fetch() == b"line"


async def test_a_reply_in_a_direct_chat_brings_the_message_that_it_answers(chat, bot, ada):
    direct = await chat.direct(ada)
    (sent,) = await bot.post(await bot.place_of(direct, ada), Post("It failed."))
    chat.write(replace(direct, thread=sent.ref), ada, "why?")
    (quote,) = (await bot.inbox.event(2)).quotes
    assert (quote.relation, quote.author) == (Relation.REPLIES_TO, "Checkback (bot)")
    assert quote.text == "It failed."


@pytest.mark.parametrize(("lacking", "group"), [("", "@sre"), ("usergroups:read", "@S0SRE")])
async def test_channels_and_groups_are_named(chat, bot, room, ada, lacking, group):
    chat.scopes.discard(lacking)
    chat.write(room, ada, f"tell <!subteam^S0SRE> in <#{CHANNEL}|> or <#C0HIDDEN> about `a &gt; b`")
    assert (await bot.inbox.event()).text == f"tell {group} in #team or #C0HIDDEN about `a > b`"


async def test_the_rest_of_a_paste_follows_its_first_piece_into_the_thread(chat, bot, ada):
    chat.write(TOP_LEVEL, ada, f"<@{BOT.id}> " + "log line\n" * 440)
    chat.write(TOP_LEVEL, chat.person("Ben"), "talk among people")
    chat.write(TOP_LEVEL, ada, "much later", ts=f"{time.time() + 60:.6f}")
    chat.write(TOP_LEVEL, ada, "the last line")
    first, last = await bot.inbox.event(1), await bot.inbox.event(2)
    assert (first.is_piece, last.is_piece, last.reach) == (True, False, Reach.IN_THREAD)
    assert (last.text, last.place.address) == ("the last line", first.place.address)


async def test_what_cannot_be_read_is_named_and_the_rest_counts(chat, bot, room, ada):
    chat.write(room, ada, "see", files=[{"id": "F1", "mode": "list"}], blocks=[{"type": "call"}])
    said = await bot.inbox.event()
    assert (said.text, said.uploads, said.unreadable) == ("see", (), "a Slack list and a call")


async def test_an_edit_is_passed_on_but_a_links_preview_is_none(chat, bot, room, ada):
    message = chat.write(room, ada, f"<@{BOT.id}> run mkae")
    said = await bot.inbox.event()
    await chat.change(message, attachments=[CARD])
    await chat.change(message, text=f"<@{BOT.id}> run make")
    assert [(e.key, e.sender, e.text) for e in bot.inbox.edits] == [
        (said.key, said.sender, "run make")
    ]


async def test_only_the_bots_own_arrival_is_greeted(chat, bot, ada):
    await chat.invite(chat.person("Ben"), ada)
    await chat.invite(BOT, ada)
    (joined,) = bot.inbox.joins
    assert (joined.sender.name, joined.sender.external) == ("Ada", False)
    await bot.post(joined.place, Post("Hello."))
    assert chat.shown()[0].room.channel == CHANNEL


async def test_the_shortcut_is_a_request_in_that_messages_thread(chat, bot, ada):
    alert = chat.write(TOP_LEVEL, chat.person("CI", is_bot=True), "", attachments=[CARD])
    await chat.shortcut(TOP_LEVEL, ada, alert)
    said = await bot.inbox.event()
    assert (said.text, said.sender.id, said.reach) == (
        "Keep an eye on this",
        ada.id,
        Reach.ADDRESSED,
    )
    (quote,) = said.quotes
    assert (quote.relation, quote.author, RUN in quote.text) == (
        Relation.FORWARDS,
        "CI (bot)",
        True,
    )
    await bot.post(said.place, Post("Watching."))
    assert chat.shown()[0].room.thread == alert["ts"]

    chat.member = False
    await chat.shortcut(TOP_LEVEL, ada, alert)
    assert (await chat.expect(containing="/invite")).private
    assert len(bot.inbox.events) == 1
