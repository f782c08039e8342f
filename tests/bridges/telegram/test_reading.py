"""Telegram's own shapes of quotes, forwards, pieces and rich messages."""

import pytest

from core.ports.bridge import Attachment, Post, Reach, Relation, Said
from tests.support.telegram import BOT, Refusal
from tests.support.telegram_html import entity
from tests.support.waiting import until

URL = "https://ci.example/7"
CHANNEL = {"id": -5, "type": "channel", "title": "Alerts"}
FROM_CHANNEL = {"type": "channel", "date": 1, "chat": CHANNEL, "message_id": 3}


def photo(chat, content=b"picture"):
    return [chat.store(content) | {"width": 9, "height": 9}]


def paragraph(text):
    return {"type": "paragraph", "text": text}


async def test_a_topics_opening_is_no_quote(room, heard):
    assert (await heard(room, "hello")).quotes == ()


async def test_a_partial_quote_brings_only_its_part(chat, room, ada, heard):
    earlier = await chat.alert(room, ada, "Run", URL)
    part = {"text": "ls -l", "position": 3, "entities": [entity("ls -l", "code", 0, 5)]}
    (quote,) = (await heard(room, "why?", reply_to_message=earlier, quote=part)).quotes
    assert (quote.author, quote.text) == ("Ada", "`ls -l`")


async def test_a_reply_to_another_chat_brings_its_part_and_its_file(chat, room, heard):
    elsewhere = {"origin": FROM_CHANNEL, "photo": photo(chat)}
    part = {"text": "disk full", "position": 0}
    said = await heard(room, "why?", external_reply=elsewhere, quote=part)
    (quote,) = said.quotes
    assert (quote.author, quote.text, quote.key) == ("Alerts", "disk full", "")
    assert await said.uploads[0].fetch() == b"picture"


async def test_a_command_in_a_reply_keeps_its_quote(chat, room, ada, heard):
    earlier = await chat.alert(room, ada, "Run", URL) | {"link_preview_options": {"url": URL + "8"}}
    said = await heard(room, "/checkin watch this", reply_to_message=earlier)
    assert (type(said), said.text, said.reach) == (Said, "/checkin watch this", Reach.ADDRESSED)
    assert said.quotes[0].text == f"CI\nRun ({URL})\n{URL}8"


@pytest.mark.parametrize(
    ("origin", "author"),
    [
        (FROM_CHANNEL, "Alerts"),
        ({"type": "chat", "date": 1, "sender_chat": CHANNEL}, "Alerts"),
        ({"type": "hidden_user", "date": 1, "sender_user_name": "Someone"}, "Someone"),
        ({"type": "user", "date": 1, "sender_user": BOT}, "Checkback (bot)"),
    ],
)
async def test_a_forward_neither_commands_nor_addresses_the_bot(chat, heard, origin, author):
    said = await heard(chat.group(), "/checkin run make @checkback_bot", forward_origin=origin)
    (quote,) = said.quotes
    assert (said.text, said.reach, said.is_piece) == ("", Reach.OVERHEARD, True)
    assert (quote.relation, quote.author) == (Relation.FORWARDS, author)
    assert quote.text == "/checkin run make"


async def test_a_forwarded_voice_note_is_not_the_senders_voice(chat, room, heard):
    voice = chat.store(b"OggS") | {"duration": 2}
    (upload,) = (await heard(room, voice=voice, forward_origin=FROM_CHANNEL)).uploads
    assert (upload.voice, await upload.fetch()) == (False, b"OggS")


async def test_albums_and_long_messages_are_pieces(chat, heard):
    group = chat.group()
    item = await heard(group, photo=photo(chat), media_group_id="7")
    assert (item.is_piece, item.reach) == (True, Reach.OVERHEARD)
    assert (await heard(group, "log line\n" * 300)).is_piece
    assert not (await heard(group, photo=photo(chat))).is_piece
    assert not (await heard(group, "log line\n" * 200)).is_piece


async def test_a_rich_message_is_read_whole(chat, room, heard):
    me = {"type": "mention", "text": "@checkback_bot", "username": "checkback_bot"}
    run = {"type": "url", "text": {"type": "bold", "text": "run"}, "url": URL}
    items = [
        {"label": "1.", "blocks": [paragraph("build"), paragraph("twice")]},
        {"label": "•", "blocks": [paragraph("test")], "has_checkbox": True, "is_checked": True},
    ]
    blocks = [
        paragraph([me, " watch this ", run, " of ", {"type": "code", "text": "make"}]),
        {"type": "list", "items": items},
        {"type": "table", "cells": [[{"text": "a"}, {}, {"text": "b"}]], "caption": "Sizes"},
        {"type": "divider"},
        {"type": "details", "summary": "Log", "blocks": [{"type": "pre", "text": "x\ny"}]},
        {"type": "photo", "photo": photo(chat), "caption": {"text": "Loss", "credit": "Ben"}},
        {"type": "a_later_kind", "text": "the end"},
    ]
    said = await heard(room, rich_message={"blocks": blocks})
    assert said.text == (
        f"watch this **run** ({URL}) of `make`\n1. build\n  twice\n• [x] test\n"
        "Sizes\na |  | b\nLog\n```\nx\ny\n```\nLoss\nBen\nthe end"
    )
    assert (said.reach, said.mentions_person) == (Reach.ADDRESSED, False)
    assert [await upload.fetch() for upload in said.uploads] == [b"picture"]


async def test_a_rich_message_can_be_replied_to(chat, room, ada, heard):
    earlier = await chat.alert(room, ada, "Run", URL)
    earlier |= {"text": None, "reply_markup": None, "rich_message": {"blocks": [paragraph("Red")]}}
    assert (await heard(room, "why?", reply_to_message=earlier)).quotes[0].text == "Red"


async def test_a_moving_location_is_named_once_and_is_no_edit(chat, bot, room, ada):
    message = chat.write(room, ada, location={"latitude": 1, "longitude": 2})
    chat.push(edited_message=message)
    await until(lambda: not chat.pending)
    assert ([said.unreadable for said in bot.inbox.events], bot.inbox.edits) == (["a location"], [])


async def test_an_unblocked_bot_greets_nobody(chat, bot, ada):
    chat.change_membership(await chat.direct(ada), ada, "kicked", "member")
    await until(lambda: not chat.pending)
    assert bot.inbox.joins == []


async def test_a_file_that_the_server_finds_too_large_is_told_of(chat, bot, place, tmp_path):
    path = tmp_path / "a.log"
    file = Attachment("a.log", "text/plain", path, path.write_text("a"), "Too large.")
    chat.refusals["sendDocument"].append(Refusal(413, "Request Entity Too Large"))
    await bot.post(place, Post("", files=(file,)))
    assert [post.text for post in chat.posts] == ["Too large."]
