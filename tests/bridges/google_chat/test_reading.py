"""What a Google Chat message shows besides its text, and the thread around it."""

import pytest

from bridges.google_chat import PLATFORM
from bridges.google_chat.text import spelled_out
from bridges.google_chat.wire import Annotation
from core.ports.bridge import Post, Quote, Relation
from tests.bridges.google_chat.helpers import both_shapes
from tests.support.bridge import Bot
from tests.support.chat import Room
from tests.support.google_chat import TEAM
from tests.support.waiting import until

RUN = "https://ci.example/7"
READING = {"GOOGLE_CHAT_READ_THREADS": "true"}


@pytest.mark.parametrize(
    ("plain", "formatted", "read"),
    [
        (" watch the run", f"<users/1> *watch* <{RUN}|the run>", f"watch the run ({RUN})"),
        ("this and this", f"this and <{RUN}|this>", f"this and this ({RUN})"),
        ("see it", f"see [it]({RUN})", f"see it ({RUN})"),
        (f"see {RUN}", f"see <{RUN}|{RUN}>", f"see {RUN}"),
        ("python setup.py", "python <http://setup.py|setup.py>", "python setup.py"),
        (" run run —x", "/checkin run `run —x`", "run `run —x`"),
        ("run `ls` and ls", "run `ls` and `ls`", "run `ls` and `ls`"),
        ("run\na\nb", "run\n```\na\nb\n```", "run\n```\na\nb\n```"),
        ("ls *.py *.md", "", "ls *.py *.md"),
    ],
)
def test_link_addresses_and_code_marks_are_put_back(plain, formatted, read):
    assert spelled_out(plain, formatted, ()) == read


def test_a_smart_chip_gives_its_address():
    chip = Annotation.model_validate({"richLinkMetadata": {"uri": RUN}})
    assert [spelled_out(text, "", [chip]) for text in ("Plan", RUN)] == [f"Plan ({RUN})", RUN]


@both_shapes
async def test_a_quote_a_forward_and_a_gif(chat, bot, room, ada):
    seen = {"sender": "Ben", "text": "it is stuck"}
    forward = seen | {
        "formattedText": f"<{RUN}|it> is stuck",
        "attachments": [{"contentName": "a"}],
    }
    for more in (
        {
            "quotedMessageMetadata": {
                "name": "spaces/team/messages/1",
                "quotedMessageSnapshot": seen,
            }
        },
        {"quotedMessageMetadata": {"quoteType": "FORWARD", "quotedMessageSnapshot": forward}},
        {"quotedMessageMetadata": {"name": "spaces/team/messages/1"}},
        {"attachedGifs": [{"uri": RUN}]},
    ):
        chat.deliver(chat.event("message", room, ada, chat.message(room, ada, "see") | more))
    await bot.inbox.event(4)
    reply, forwarded, bare, gif = bot.inbox.events
    assert reply.quotes == (
        Quote(Relation.REPLIES_TO, "Ben", "it is stuck", "spaces/team/messages/1"),
    )
    assert forwarded.quotes == (
        Quote(Relation.FORWARDS, "Ben", f"it ({RUN}) is stuck\n(attached: a)"),
    )
    assert [upload.name for upload in forwarded.uploads] == ["a"]
    assert (reply.unreadable, gif.unreadable) == ("", "a GIF")
    assert "quoted message" in bare.unreadable


async def test_history_is_the_root_and_the_latest_without_the_apps_own(chat, room, ada):
    chat.reading_approved = True
    alert = chat.message(room, chat.person("CI", is_bot=True), "", lead="")
    widgets = [{"textParagraph": {"text": f'<b>A &amp; B</b>: <a href="{RUN}">logs</a>'}}]
    alert["cardsV2"] = [
        {"card": {"header": {"title": "Failed"}, "sections": [{"widgets": widgets}]}}
    ]
    async with Bot(chat, READING) as bot:
        place = await bot.place_of(room, ada)
        for number in range(20):
            await chat.say(room, ada, f"note {number}", mention=False)
        await chat.say(await chat.thread(), ada, "elsewhere", mention=False)
        await bot.post(place, Post("Mine."))
        root, *rest = await bot.bridge.history(place, None, 17)
        assert (root.author, root.text) == ("CI (bot)", f"Failed\nA & B: logs ({RUN})")
        assert [quote.text for quote in rest] == [f"note {number}" for number in range(3, 20)]
        assert await bot.bridge.history(place, rest[-2].sent_at, 5) == rest[-1:]
        assert len(await bot.bridge.history(place, None, 50)) == 22


@pytest.mark.parametrize("env", [{}, READING])
async def test_there_is_no_history_without_the_scope(chat, room, ada, env):
    async with Bot(chat, env) as bot:
        assert await bot.bridge.history(await bot.place_of(room, ada), None, 5) is None
        fixes = [each.fix for each in await PLATFORM.diagnose(bot.settings, True) if each.fix]
        assert ["chat.app.messages.readonly" in fix for fix in fixes] == [True] * len(env)


@both_shapes
async def test_being_added_is_greeted_unless_a_request_came_with_it(chat, bot, room, ada):
    by_request = chat.event("addedToSpace", room, ada, chat.message(room, ada, "build it"))
    if chat.add_on:
        by_request["chat"]["addedToSpacePayload"] |= {"message": None, "interactionAdd": True}
    chat.deliver(by_request)
    chat.deliver(chat.event("addedToSpace", Room(TEAM), chat.person("Ben")))
    (joined,) = await until(lambda: bot.inbox.joins)
    (sent,) = await bot.post(joined.place, Post("Hello."))
    assert (joined.sender.name, sent.address) == ("Ben", chat.posts[0].raw["thread"]["name"])
