"""Reminders for other people than whoever asks."""

from dataclasses import replace

from core.model.people import Access
from core.ports.bridge import Commanded, Mentioned, Place, Reach, Sender
from storage.tables import Person, Schedule
from tests.support.cast import Use
from tests.support.world import ADA, BEN, CAL, THREAD

ZED = Sender("zed", "Zed")  # a stranger


def naming(*people):
    return tuple(Mentioned(f"@{person.name}", person) for person in people)


async def armed(world):
    return await world.rows(Schedule, Schedule.status == "armed")


async def test_person_who_never_wrote_is_pinged_alone_and_told_who_asked(world):
    await world.start("The model is not asked.")
    await world.say("remind @Ben in 3 hours to review", CAL, mentioned=naming(BEN))
    assert ("I will remind Ben: “review”" in world.last.text, world.pings) == (True, [])
    for person in (BEN, CAL):
        assert "pings Ben · asked by Cal" in await world.slash("list", person)
        assert "review" in (await world.inbox.home(person))[0].text
    assert "Nothing" in await world.slash("list", ADA)
    await world.crash(down_for=3 * 3600)
    assert (world.last.post.text, world.pings) == ("⏰ review (asked by Cal)", ["ben"])
    await world.press("Snooze", BEN)
    await world.skip(600)
    await world.press("Done", BEN)
    assert (world.pings, "Done by Ben" in world.last.text) == (["ben", "ben"], True)
    assert world.agent.runs == []


async def test_either_cancels_and_one_of_several_drops_only_themselves(world):
    await world.start()
    await world.say("remind @Ada and @Ben in 1 hour to vote", CAL, mentioned=naming(ADA, BEN))
    await world.press("Cancel", ADA)
    assert "for Ada. I still ping Ben." in world.last.text
    assert [each.followers for each in await armed(world)] == [["chat:ben"]]
    await world.say("cancel the vote reminder", BEN)
    assert ("as Ben asked" in world.last.text, await armed(world)) == (True, [])

    await world.say("remind Ada in 1 hour to sign", CAL)
    assert "Only" in await world.press("Cancel", BEN)
    await world.say("cancel the reminder for @Ada", CAL)
    assert (await armed(world), world.pings) == ([], [])


async def test_remind_us_can_be_joined_and_each_snoozes_alone(world):
    await world.start()
    await world.say("remind us in 1 hour to stand up", BEN)
    await world.press("Ping me too", CAL)
    await world.skip(3600)
    assert world.last.pinged == ["ben", "cal"]
    await world.press("Snooze", CAL)
    await world.press("Snooze", CAL)
    await world.skip(600)
    assert world.pings == ["ben", "cal", "cal"]


async def test_groups_strangers_and_people_who_cannot_see_the_chat_are_refused(world):
    world.access = Access(["chat:*"], [])
    outsider = replace(ZED, external=True)
    await world.start("The model is not asked.")
    direct = Place("direct-ada", "direct-ada", direct=True)
    for names, mentioned, place, why in [
        ("@Ben and @Zed", naming(BEN, outsider), THREAD, "@Zed is not let in"),
        ("@Ben", (Mentioned("@Ben", None),), THREAD, "never a group"),  # a role of that name
        ("@channel", (), THREAD, "never a group"),
        ("everyone", (), THREAD, "never a group"),
        ("@nobody", (), THREAD, "do not know who @nobody is"),
        ("@Ben", naming(BEN), direct, "Ben cannot see this chat"),
    ]:
        await world.say(f"remind {names} in 1 hour to vote", place=place, mentioned=mentioned)
        assert why in world.last.text
    assert (await armed(world), world.agent.runs) == ([], [])
    assert await world.rows(Person, Person.id == "chat:zed") == []


async def test_the_people_are_kept_while_a_time_and_a_zone_are_asked_for(world):
    await world.start()
    await world.say("remind @Ben and me to review", CAL, mentioned=naming(BEN))
    assert "When should I remind Ben and you?" in world.last.text
    await world.say("at 4pm", CAL)
    await world.crash()
    await world.say("Berlin", CAL)
    [reminder] = await armed(world)
    assert (reminder.text, reminder.followers) == ("review", ["chat:ben", "chat:cal"])


async def test_a_mention_or_a_handle_tells_two_of_one_name_apart(world):
    other = Sender("ben2", "Ben", handle="Ben_B")
    world.access = Access(["chat:*"], [])
    await world.start()
    assert await world.inbox.without_handle() == []
    for person in (BEN, other):
        await world.say("hello", person)
    await world.say("remind Ben in 1 hour to vote")
    assert "could be Ben (chat:ben), Ben (chat:ben2)" in world.last.text
    await world.say("remind @ben_b in 1 hour to vote")
    place = Place("new", THREAD.channel)
    text = "remind @Ben in 2 hours to sign"
    await world.receive(Commanded("typed", place, ADA, text, True, mentioned=naming(BEN)))
    await world.skip(3600)
    await world.skip(3600)
    assert world.pings == ["ben2", "ben"]


async def test_in_a_thread_it_needs_no_mention_of_the_bot(world):
    await world.start()
    await world.say("hello")
    assert await world.inbox.without_handle() == ["ben", "cal"]
    for text in ("remind @Ben about it when you see him", "remind @Ben in 1 hour to vote"):
        await world.say(text, reach=Reach.IN_THREAD, mentions_person=True, mentioned=naming(BEN))
    assert ([each.text for each in await armed(world)], world.posts("When should")) == (
        ["vote"],
        [],
    )


async def test_the_agent_names_people_under_the_same_rules(world):
    def remind(people, **more):
        arguments = {"text": "review", "when": "in 1 hour and in 2 hours", "people": people}
        return Use("create_schedule", arguments | more)

    calls = [remind(["@Zed"]), remind(["@here"]), remind(["@Ben"], kind="work")]
    await world.start(*calls, remind(["@Ben"]), remind(["Ben"]), "Set.")
    await world.say("after lunch, get @Ben and @Zed to review", mentioned=naming(BEN, ZED))
    assert len(await armed(world)) == len(world.posts("I will remind Ben")) == 2
    await world.press("Cancel", BEN)
    await world.skip(7200)
    assert world.pings == ["ben"]
