"""Slack's Home tab."""

from core.ports.bridge import Button, Post
from tests.support.waiting import until


def waits(count):
    return [Post(f"Build {n}", buttons=(Button("Cancel", f"cancel:{n}"),)) for n in range(count)]


async def test_a_press_there_counts_and_the_tab_then_shows_its_outcome(chat, bot, ada):
    bot.inbox.home_posts = waits(2)
    await chat.open_home(ada, tab="messages")
    await chat.open_home(ada)
    home = await until(lambda: chat.homes.get(ada.id))
    assert home.text == "Build 0\nBuild 1"

    bot.inbox.answer, bot.inbox.home_posts = "Stopped.", waits(2)[1:]
    await chat.press(home, "Cancel", ada)
    assert (await bot.inbox.event()).action == "cancel:0"
    await until(lambda: chat.homes[ada.id].text == "Stopped.\nBuild 1")
    assert (chat.calls["views.publish"], chat.posts) == (2, [])


async def test_it_counts_the_waits_that_do_not_fit(chat, bot, ada):
    bot.inbox.home_posts = waits(50)
    await chat.open_home(ada)
    home = await until(lambda: chat.homes.get(ada.id))
    assert len(home.raw["buttons"]) == 33
    assert "And 17 more" in home.text
