"""Files that came with a message, on later turns."""

from core.ports.bridge import Upload
from tests.support.cast import Use
from tests.support.world import OTHER_THREAD, SECRET

PNG = b"\x89PNG\r\n\x1a\n"


def upload(name, content):
    async def fetch():
        return content

    return Upload(name, "image/jpeg", len(content), fetch)


def read(name, **more):
    return Use("read_attachment", {"name": name, **more})


async def is_offered(run):
    return await next(tool for tool in run.tools if tool.name == "read_attachment").is_of_use()


async def test_files_stay_within_the_history_s_budget_and_can_be_read_after_that(world):
    await world.start(*["Seen."] * 5, read("0-0.png"), "It is red.")
    await world.say("hello")
    assert not await is_offered(world.agent.runs[0])
    for album in range(3):
        photos = tuple(upload(f"{album}-{number}.png", PNG) for number in range(10))
        await world.say("look", uploads=photos)
    await world.say("and now?")
    await world.say("what of the first?")

    runs = world.agent.runs
    assert [sum(len(past.files) for past in run.history) for run in runs] == [0, 0, 10, 20, 10, 10]
    assert runs[5].history[:-1] == runs[4].history
    assert runs[5].secrets is world.ctx.secrets
    assert await is_offered(runs[5])
    [file] = world.agent.results[0].files
    assert (file.name, file.media_type) == ("0-0.png", "image/png")


async def test_text_is_read_by_name_a_page_at_a_time_and_only_in_its_conversation(world):
    log = f"began {SECRET}{'.' * 30_000}ended".encode()
    await world.start("Seen.", read("Build.log"), read("build.log", offset=-5), read("x"), "So.")
    await world.say("look", uploads=(upload("build.log", b"older"), upload("build.log", log)))
    await world.say("again")
    start, end, unknown = (result.text for result in world.agent.results)
    assert "began [secret]" in start and "offset=20000" in start and "ended" not in start
    assert "```\nended\n```" in end
    assert "There are: 'build.log'" in unknown

    older = world.agent.runs[0].files[0].path
    assert older.name in start
    world.agent.will(read(str(older)), "So.", read(older.name), "So.")
    await world.say("the other one")
    await world.say("read it", place=OTHER_THREAD)
    assert "older" in world.agent.results[3].text
    assert world.agent.results[4].failed


async def test_a_file_that_answers_a_question_can_be_read_in_the_same_turn(world):
    question = Use("ask_questions", {"questions": [{"question": "What does it show?"}]})
    await world.start(question, read("shot.png"), "It is red.")
    await world.say("it is broken")
    assert not await is_offered(world.agent.runs[0])
    await world.say("this", uploads=(upload("shot.png", PNG),))
    assert [file.name for file in world.agent.results[1].files] == ["shot.png"]
    assert await is_offered(world.agent.runs[0])
