import re
from contextlib import asynccontextmanager

from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client

from core.turns.tools.toolbox import TOOLS
from tests.cli.terminal import WAITS_FOR_GO
from tests.support.service import CHATS, CHECKBACK, TOKEN, Api
from tests.support.waiting import until


class Agent:
    def __init__(self, session):
        self.session = session

    async def call(self, tool, /, *, fails=False, **arguments):
        result = await self.session.call_tool(tool, arguments)
        assert result.is_error == fails, result.content
        return result.content[0].text


@asynccontextmanager
async def agent_in(terminal, folder):
    server = StdioServerParameters(command=CHECKBACK, args=["mcp"], env=terminal.env, cwd=folder)
    with (folder / "mcp.log").open("w") as log:
        async with stdio_client(server, log) as streams, ClientSession(*streams) as session:
            await session.initialize()
            yield Agent(session)


async def test_nothing_is_accepted_until_the_service_runs_and_then_it_goes_to_the_page(terminal):
    async with agent_in(terminal, terminal.folder) as agent:
        tools = {tool.name: tool for tool in (await agent.session.list_tools()).tools}
        for name, tool in tools.items():
            if name != "post_message":
                assert set(tool.input_schema["properties"]) - {"to"} == set(
                    TOOLS[name].arguments.model_fields
                ) - {"host"}  # which is offered only if there are hosts
            assert "not running" in await agent.call(name, fails=True)

        api = Api((await terminal.serve(CHECKBACK_API_TOKEN=TOKEN)).url)
        async with api.http:
            assert "page" in await agent.call("post_message", text="All **done**.")
            made = await agent.call("create_schedule", text="stretch", when="tomorrow at 9am")
            schedule_id = re.search(r"(\S+) \(words\)", made)[1]
            assert "stretch" in await agent.call("list_schedules")
            await agent.call("cancel_schedule", id=schedule_id)
            assert "no schedules" in await agent.call("list_schedules")

            assert "Owner: stop stretch" in await agent.call("read_audit")
            assert "0 tokens used in all" in await agent.call("read_usage")

            assert "when" in await agent.call(
                "create_schedule", fails=True, text="x", when="soonish"
            )
            assert "too" in await agent.call("post_message", fails=True, text="x", too="me")
            assert "no operator" in await agent.call("post_message", fails=True, text="x", to="me")
            (only,) = (await api.get(CHATS))["conversations"]
            post = await api.message(f"{CHATS}/{only['id']}", "All **done**.")
            assert post["pings"] == ["web:owner"]

            (terminal.folder / "loss é.csv").write_text("1,0.5\n")
            await agent.call("send_file", path="loss é.csv", text="The losses.")
            [file] = (await api.message(f"{CHATS}/{only['id']}", "The losses."))["files"]
            assert (file["name"], file["media_type"]) == ("loss é.csv", "text/csv")
            ours = str(terminal.home / "service.json")
            assert "off limits" in await agent.call("send_file", fails=True, path=ours)


async def test_jobs_and_watches_outlive_the_agent_and_ping_the_operator(
    terminal, telegram, tmp_path
):
    ada = telegram.person("Ada")
    direct = await telegram.direct(ada)
    await terminal.serve(CHECKBACK_OPERATORS=f"telegram:{ada.id}")
    project = tmp_path / "project"
    project.mkdir()
    async with agent_in(terminal, project) as agent:

        async def start(command):
            return (await agent.call("start_job", command=command)).split()[1]

        waits = WAITS_FOR_GO.replace("go", str(terminal.folder / "go"))
        job_id, doomed = await start(f"pwd; {waits}; touch built; exit 5"), await start(waits)

        async def has_printed():
            return str(project) in await agent.call("job_output", job_id=job_id)

        await until(has_printed)
        assert "running for" in await agent.call("job_status", job_id=job_id)
        assert doomed in await agent.call("job_status")
        assert "stop_job" in await agent.call("cancel_check_in", fails=True, id=doomed)
        assert "Stopped" in await agent.call("stop_job", job_id=doomed)

        await agent.call("watch", kind="file", target="built")
        unwanted = (await agent.call("watch", kind="command", target="test -e never")).split()[1]
        await agent.call("cancel_check_in", id=unwanted)
        listed = await agent.call("list_check_ins")
        assert (str(project / "built") in listed, unwanted in listed) == (True, False)
    terminal.let_jobs_end()
    assert (await telegram.expect(direct, "exit 5 after", within=60)).pinged == [ada.id]
