"""What every bridge owes the engine, with its real SDK against a loopback server."""

import logging
import time

import pytest
from pydantic import SecretStr

from core.ports.bridge import (
    BadRequest,
    Button,
    Closed,
    Commanded,
    DeliveryError,
    Gone,
    Mention,
    OutcomeUnknown,
    Post,
    Pressed,
    Reach,
    RetryAfter,
    Section,
    TokenRefused,
)
from tests.support.chat import PLATFORMS, Fault, File, stand_in
from tests.support.waiting import until

CARD = Post("Started.", footer="Next look soon", buttons=(Button("Cancel", "cancel:7"),))
COMMAND = """cat *.log | grep -c "a_b_c" && echo `date` > <out> &amp; $HOME\\n ~x~ # 日本語 🙂"""


@pytest.fixture(params=PLATFORMS)
async def chat(request):
    async with stand_in(request.param) as chat:
        yield chat
    assert chat.violations == []


async def test_a_mention_arrives_as_it_was_typed(chat, bot, room, ada):
    typed = "run a && b > c <d> 'https://example.com/x?a=1&b=2' &amp; é 🙂\nsecond line"
    await chat.say(room, ada, typed)
    said = await bot.inbox.event()
    assert (said.text, said.reach, said.mentions_person) == (typed, Reach.ADDRESSED, False)
    assert (said.sender.id, said.sender.name) == (ada.id, "Ada")
    assert said.sender.zone in (None, ada.zone)
    assert said.sent_at == pytest.approx(time.time(), abs=60)


async def test_each_thread_and_direct_chat_is_a_place_of_its_own(chat, bot, room, ada):
    rooms = [room, await chat.thread(), await chat.direct(ada)]
    first, second, direct = places = [await bot.place_of(each, ada) for each in rooms]
    assert [place.direct for place in places] == [False, False, True]
    assert len({first.address, second.address, direct.address}) == 3
    for number, (each, place) in enumerate(zip(rooms, places, strict=True)):
        assert (await bot.place_of(each, ada)).address == place.address
        await bot.post(place, Post(f"Answer {number}"))
        assert [post.text for post in chat.shown(each)] == [f"Answer {number}"]


async def test_a_reply_in_a_thread_needs_no_mention(chat, bot, room, ada, place):
    if not chat.hears_unmentioned:
        assert bot.bridge.address_hint.startswith("@")
        return
    await chat.say(room, ada, "stop checking", mention=False)
    said = await bot.inbox.event(2)
    assert (said.text, said.reach) == ("stop checking", Reach.IN_THREAD)
    assert said.place.address == place.address


async def test_messages_keep_their_order_and_bots_are_dropped(chat, bot, room, ada, place):
    await bot.post(place, Post("The bot's own words"))
    await chat.say(room, chat.person("Other", is_bot=True), "another bot's words")
    for number in range(5):
        await chat.say(room, ada, f"message {number}")
    await bot.inbox.event(6)
    assert bot.inbox.texts == ["hello", *(f"message {number}" for number in range(5))]


async def test_a_repeated_delivery_has_the_same_key(chat, bot, room, ada, place):
    await chat.redeliver()
    await chat.say(room, ada, "and then")
    await until(lambda: "and then" in bot.inbox.texts)
    assert bot.inbox.texts == ["hello", "and then"]


async def test_a_message_that_could_not_be_stored_comes_again(chat, bot, room, ada, place, caplog):
    bot.inbox.failures = 2
    await chat.say(room, ada, "do not lose this")
    assert (await bot.inbox.event(2)).text == "do not lose this"
    assert [record.message for record in caplog.records if record.exc_info] == []


async def test_what_was_said_while_the_bot_was_down_arrives(chat, bot, room, ada, place):
    await bot.stop()
    await chat.say(room, ada, "stop checking")
    await bot.start_again()
    await bot.inbox.event(2)
    assert bot.inbox.texts == ["hello", "stop checking"]


async def test_a_cut_connection_is_made_again(chat, bot, room, ada, place):
    await chat.drop_connection()
    await chat.say(room, ada, "still there?")
    assert (await bot.inbox.event(2)).text == "still there?"
    await until(lambda: bot.inbox.is_ready)


async def test_a_file_can_be_fetched(chat, bot, room, ada):
    file = File("build log.txt", "text/plain", b"line one\n\xff\x00")
    await chat.say(room, ada, "look at this", file=file)
    said = await bot.inbox.event()
    (upload,) = said.uploads
    assert (said.text, upload.name, upload.media_type) == ("look at this", file.name, "text/plain")
    assert await upload.fetch() == file.content


async def test_a_command_arrives_and_its_answer_pings_nobody(chat, bot, room, ada, place):
    bot.inbox.answer = "**Nothing** is waiting, @everyone <!here> <users/all>"
    await chat.slash(room, ada, "run a && b > c")
    command = await bot.inbox.event(2)
    assert isinstance(command, Commanded)
    assert (command.text, command.sender.id) == ("run a && b > c", ada.id)
    # Slack does not say when a command was run, and never delivers one late.
    sent_at = None if chat.name == "slack" else pytest.approx(time.time(), abs=60)
    assert command.sent_at == sent_at
    assert command.place.channel == place.channel
    assert command.whole_channel or command.place.address == place.address
    assert (await chat.expect(containing="Nothing is waiting")).pinged == []


async def test_a_button_works_after_a_restart(chat, bot, room, ada, place):
    await bot.post(place, CARD)
    (card,) = chat.shown(room)
    await bot.stop()
    await bot.start_again()
    bot.inbox.answer = "That is not yours to cancel."
    await chat.press(card, "Cancel", ada)
    press = await bot.inbox.event(2)
    assert isinstance(press, Pressed)
    assert (press.action, press.sender.id) == ("cancel:7", ada.id)
    assert (await chat.expect(containing="not yours to cancel")).private
    assert card.buttons == ["Cancel"]
    await chat.press(card, "Cancel", ada)
    assert (await bot.inbox.event(3)).key != press.key


async def test_a_card_is_edited_in_place_and_deleted_without_listening(chat, bot, room, place):
    await bot.stop()
    bridge = bot.bridge = bot.platform.bridge(bot.settings, bot.clock)
    await bridge.show_working(place)
    (sent,) = await bot.post(place, CARD)
    (card,) = chat.shown(room)
    assert "Next look soon" in card.text
    (ended,) = bridge.render(Post("Started.", footer="Cancelled"))
    for _ in range(2):
        await bridge.edit(place, sent.ref, ended)
    assert chat.shown(room) == [card]
    assert (card.text.split(), card.buttons) == (["Started.", "Cancelled"], [])
    for _ in range(2):
        await bridge.delete(place, sent.ref)
    await bridge.edit(place, sent.ref, ended)
    assert chat.shown() == []


async def test_a_post_may_be_a_footer_with_twenty_five_buttons(chat, bot, room, place):
    buttons = tuple(Button(f"{n:02} <&> ".ljust(75, "x"), f"{n:064}") for n in range(25))
    await bot.post(place, Post("", footer="Pick one", buttons=buttons))
    (shown,) = chat.shown(room, "Pick one")
    assert shown.buttons == [button.label for button in buttons]


async def test_only_the_people_in_pings_are_pinged(chat, bot, room, ada, place):
    ben = chat.person("Ben")
    shouts = f"@everyone @here @all <!channel> <users/all> <@&1234567890> <@{ben.id}> <{ben.id}>"
    text = f"{shouts} `{shouts}` [{shouts}](https://example.com)\n\n```\n{shouts}\n```"
    await bot.post(place, Post(text, footer=shouts, pings=(Mention(ada.id, "Ada"),)))
    assert [who for post in chat.shown(room) for who in post.pinged] == [ada.id]


async def test_a_command_in_a_fence_is_shown_unchanged(chat, bot, room, place):
    folded = (Section("Details", "It reads the **logs**."),)
    await bot.post(place, Post(f"Run this?\n\n```sh\n{COMMAND}\n```", folded))
    shown = "\n".join(post.text for post in chat.shown(room))
    assert COMMAND in shown
    assert "Details" in shown
    assert "It reads the logs." in shown


async def test_a_long_post_arrives_whole_with_its_buttons_last(chat, bot, room, place):
    rows = [f"row_{n:03} = a[i] < b && c > *d  # 🙂" for n in range(150)]
    fence = "\n".join(["```c", *rows, "```"])
    await bot.post(place, Post(fence, buttons=CARD.buttons))
    *earlier, last = posts = chat.shown(room)
    lines = [line for post in posts for line in post.text.splitlines()]
    assert [line for line in lines if line.startswith("row_")] == rows
    assert last.buttons == ["Cancel"]
    assert not any(post.buttons for post in earlier)


@pytest.mark.parametrize("refused", [{"formatting"}, {"formatting", "buttons"}], ids=len)
async def test_refused_rich_content_goes_as_plain_text(
    chat, bot, room, ada, place, caplog, refused
):
    def post(word):
        folded = (
            Section("Details", "See [the log](https://example.com/7) & `@everyone <users/all>`"),
        )
        return Post(
            f"**{word}** a < b", folded, "Next look", CARD.buttons, (Mention(ada.id, "Ada"),)
        )

    chat.refuses = refused
    (sent,) = await bot.post(place, post("Started"))
    (shown,) = chat.shown(room)
    assert all(
        words in shown.text for words in ("Started a < b", "Details", "the log", "Next look")
    )
    assert "https://example.com/7" in str(shown.raw)
    assert shown.pinged == [ada.id]
    await bot.bridge.edit(place, sent.ref, *bot.bridge.render(post("Ended")))
    assert "Ended a < b" in shown.text
    assert shown.buttons == ([] if "buttons" in refused else ["Cancel"])
    reasons = ("invalid_blocks", "parse entities", "Invalid Form Body", "Invalid card")
    # Discord shows markup that it cannot read as text, and refuses none.
    was_refused = chat.name != "discord" or "buttons" in refused
    assert any(reason in caplog.text for reason in reasons) == was_refused


@pytest.mark.parametrize("fault", Fault)
async def test_a_failed_send_can_be_repeated_without_a_copy(chat, bot, room, place, fault):
    (part,) = bot.bridge.render(Post("The build is green."))
    chat.faults.append(fault)
    began, unsure_since = time.time(), None
    try:
        sent = await bot.bridge.send(place, part, "outbox-1", None)
    except (RetryAfter, OutcomeUnknown) as error:
        if isinstance(error, OutcomeUnknown):
            assert fault is not Fault.RATE_LIMIT
            unsure_since = began
        else:
            assert chat.shown() == []
            await bot.clock.sleep(error.seconds or 0)
        sent = await bot.bridge.send(place, part, "outbox-1", unsure_since)
    copies = 2 if fault is Fault.LOST_REPLY and not chat.finds_lost_posts else 1
    assert len(chat.shown(room)) == copies
    await bot.bridge.delete(place, sent.ref)
    assert len(chat.shown(room)) == copies - 1


async def test_an_unsure_send_is_not_mistaken_for_its_twin(chat, bot, room, place):
    (part,) = bot.bridge.render(Post("Still running."))
    await bot.bridge.send(place, part, "outbox-1", None)
    await bot.bridge.send(place, part, "outbox-2", time.time())
    assert len(chat.shown(room)) == 2


@pytest.mark.parametrize("direct", [False, True])
async def test_a_place_that_refuses_posts_is_closed_and_not_gone(chat, bot, room, ada, direct):
    room = await chat.direct(ada) if direct else room
    place = await bot.place_of(room, ada)
    room.closed = True
    with pytest.raises(Closed) as caught:
        await bot.post(place, Post("Anyone?"))
    assert not isinstance(caught.value, Gone)
    room.closed = False
    await bot.post(place, Post("Open again."))
    assert [post.text for post in chat.shown(room)] == ["Open again."]


async def test_a_deleted_thread_is_gone(chat, bot, room, place):
    chat.delete(room)
    with pytest.raises(Gone, match="deleted"):
        await bot.post(place, Post("Anyone?"))
    assert chat.shown() == []


async def test_a_revoked_token_is_named_by_posts_and_edits(chat, bot, place):
    (sent,) = await bot.post(place, CARD)
    (part,) = bot.bridge.render(Post("Ended."))
    chat.revoked = True
    with pytest.raises(TokenRefused):
        await bot.bridge.edit(place, sent.ref, part)
    with pytest.raises(TokenRefused):
        await bot.bridge.send(place, part, "outbox-1", None)
    chat.revoked = False
    await bot.bridge.send(place, part, "outbox-1", None)
    assert len(chat.shown()) == 2


async def test_an_outage_is_passing_and_shows_no_secret(chat, bot, place, caplog):
    caplog.set_level(logging.INFO)
    chat.down = True
    with pytest.raises(DeliveryError) as caught:
        await bot.post(place, Post("Anyone?"))
    assert isinstance(caught.value, RetryAfter | OutcomeUnknown)
    secrets = [value for _, value in bot.settings if isinstance(value, SecretStr)]
    assert not [s for s in secrets if s.get_secret_value() in f"{caught.value} {caplog.text}"]


async def test_a_thread_is_located_by_its_link(chat, bot, room, ada):
    known = await bot.place_of(room, ada)
    channel, thread = room.channel.rpartition("/")[2], room.thread.rpartition("/")[2]
    link = {
        "slack": f"https://a.slack.com/archives/{channel}/p1999999999000100?thread_ts={thread}",
        "telegram": f"https://t.me/c/{channel.removeprefix('-100')}/{thread}/77",
        "discord": f"https://discord.com/channels/1/{thread}/77",
        "google_chat": f"https://chat.google.com/room/{channel}/{thread}/77?cls=10",
    }[chat.name]
    assert (await bot.bridge.locate(link)).address == known.address
    for other in ("https://example.com/archives/C1", "#no-such-channel"):
        with pytest.raises(BadRequest):
            await bot.bridge.locate(other)
    if name := {"slack": "#Team", "discord": "#general"}.get(chat.name):
        named = await bot.bridge.locate(name)
        assert named.channel == (await bot.bridge.locate(room.channel)).channel


async def test_a_person_is_located_and_nonsense_is_refused(chat, bot, ada):
    direct = await chat.direct(ada)
    known = await bot.place_of(direct, ada)
    found = await bot.bridge.locate(ada.id)
    assert (found.address, found.direct) == (known.address, True)
    await bot.post(found, Post("Your job has ended."))
    assert len(chat.shown(direct)) == 1
    assert all(window.calls > 0 < window.seconds for window in bot.bridge.windows(found))
    with pytest.raises(BadRequest):
        await bot.bridge.locate("no such/chat")
