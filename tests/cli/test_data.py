import re
import signal

from tests.support.service import TOKEN, Api


async def test_a_backup_taken_while_serving_brings_a_cancelled_reminder_back(terminal):
    serve = await terminal.serve(CHECKBACK_API_TOKEN=TOKEN)
    api = Api(serve.url)
    async with api.http:
        made = await api.post(f"{await api.new_chat()}/schedules", text="stretch", when="in 2h")
        saved = (await terminal.run("backup", "safe/")).out.strip()
        await api.delete(f"/api/waits/{made['id']}")
    assert re.fullmatch(r"safe/checkback-[\d-]+\.db", saved)
    life = await terminal.run("why", f" {made['id'].upper()} ")
    assert re.search(r"(?s)stretch.*armed +created.*cancelled +by Owner", life.out), life.out
    refused = await terminal.run("restore", saved)
    assert (refused.code, len(refused.err.splitlines())) == (1, 1)
    await serve.end(signal.SIGTERM)

    restored = await terminal.run("restore", saved)
    assert (restored.code, "before-restore" in restored.err) == (0, True)
    assert [plan["id"] for plan in (await terminal.json("list"))["schedules"]] == [made["id"]]


async def test_what_cannot_be_done_with_the_data_is_said_in_one_line(terminal):
    assert "There is no database" in (await terminal.run("backup")).err
    await terminal.run("list")
    (terminal.folder / "notes.db").write_text("mine")
    for words, why in [
        (("backup", "notes.db"), "exists already"),
        (("backup", "x" * 300), "too long"),
        (("restore", "notes.db"), "not a database"),
        (("why", "c404"), "no check-in, job or schedule c404"),
    ]:
        refused = await terminal.run(*words)
        (line,) = refused.err.splitlines()
        assert (refused.code, why in line) == (1, True), line
    assert (terminal.folder / "notes.db").read_text() == "mine"
