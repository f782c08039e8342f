import asyncio
import stat

import pytest

from tests.support.chat import stand_in
from tests.support.model import Reply, ScriptedModel, call

ADDRESSES = ("_API_URL", "_GATEWAY_URL", "_CERTS_URL")


def split(chat):
    """What `setup` asks for, and what points at the stand-in."""
    env = {name: value for name, value in chat.env("https://bot.invalid").items() if value}
    addresses = {name: value for name, value in env.items() if name.endswith(ADDRESSES)}
    return {name: value for name, value in env.items() if name not in addresses}, addresses


@pytest.mark.parametrize("name", ["slack", "discord", "google_chat"])
async def test_flags_are_checked_and_saved_without_a_prompt(terminal, name):
    env_file = terminal.folder / ".env"
    env_file.write_text("# mine\nCHECKBACK_APPROVALS=auto\n")
    async with stand_in(name) as chat:
        answers, addresses = split(chat)
        flags = [
            f"--{variable[len(name) + 1 :].lower().replace('_', '-')}={value}"
            for variable, value in answers.items()
        ]
        setup = await terminal.run("setup", name.replace("_", "-"), *flags, **addresses)
    assert setup.code == 0, setup.out + setup.err
    saved = env_file.read_text().splitlines()
    assert saved[:2] == ["# mine", "CHECKBACK_APPROVALS=auto"]
    assert set(saved[2:]) == {f"{variable}={value}" for variable, value in answers.items()}
    assert stat.S_IMODE(env_file.stat().st_mode) == 0o600
    assert not any(v in setup.out for n, v in answers.items() if n.endswith("TOKEN"))


async def test_a_refused_token_writes_nothing(terminal):
    async with stand_in("slack") as chat:
        answers, addresses = split(chat)
        flags = ("--bot-token", answers["SLACK_BOT_TOKEN"], "--app-token", "xapp-wrong")
        setup = await terminal.run("setup", "slack", *flags, **addresses)
    assert (setup.code, "Nothing was written" in setup.err) == (1, True)
    assert "connections:write" in setup.out
    assert not (terminal.folder / ".env").exists()


async def test_setup_ends_by_pairing_on_a_service_of_its_own(terminal, telegram):
    telegram.me["can_read_all_group_messages"] = False  # a fault, but not the token's
    token = terminal.env.pop("TELEGRAM_BOT_TOKEN")
    setup = terminal.start("setup", "telegram")
    setup.type(f' "{token}" ')
    await setup.expect("It answers with a code")
    assert "/setprivacy" in setup.out.partition("Checking with")[2]
    ada = telegram.person("Ada")
    direct = await telegram.direct(ada)
    await telegram.say(direct, ada, "/start")
    offer = await telegram.expect(direct, "checkback pair")
    setup.type("WRONG")
    await setup.expect("wrong or has expired")
    setup.type(offer.text.splitlines()[-1])
    assert (await setup.end()).code == 0
    assert telegram.shown(direct, "You are in, as an operator")
    assert (terminal.folder / ".env").read_text() == f"TELEGRAM_BOT_TOKEN={token}\n"


async def test_doctor_passes_a_fresh_install_and_names_a_wrong_setting(terminal):
    fresh, wrong = await asyncio.gather(
        terminal.run("doctor"), terminal.run("doctor", CHECKBACK_PORT="eighty")
    )
    assert (fresh.code, "No faults" in fresh.out) == (0, True), fresh.out
    assert (wrong.code, "✗ Settings: CHECKBACK_PORT" in wrong.out) == (1, True)


async def test_doctor_names_every_fault_with_its_fix(terminal, telegram):
    terminal.env["TELEGRAM_BOT_TOKEN"] = "1:not-the-right-token"
    serve = await terminal.serve()
    await serve.expect("telegram is not connected")
    terminal.env |= {"CHECKBACK_MODEL": "anthropic:some-model", "CHECKBACK_OPERATOR": "telegram:1"}
    doctor = await terminal.run("doctor")
    assert doctor.code == 1
    for words in (
        "Rename it to CHECKBACK_OPERATORS",
        "the telegram bridge is down",
        "set ANTHROPIC_API_KEY",
        "Fix: Send /token to @BotFather",
        "Telegram: nobody is allowed",
    ):
        assert words in doctor.out
    assert "not-the-right-token" not in doctor.out


async def test_doctor_finds_a_refused_key_and_a_server_that_drops_tools(terminal):
    async with ScriptedModel() as model:
        check_in = call("schedule_check_in", delay_seconds=60)
        model.queue(check_in, Reply("invalid key", status=401), "I will check in then.")
        terminal.env |= model.env("openai") | {"CHECKBACK_MODEL": "openai-chat:scripted"}
        accepted, refused, toolless = [await terminal.run("doctor") for _ in range(3)]
    assert [prompt.tools for prompt in model.prompts] == [["schedule_check_in"]] * 3
    assert (accepted.code, "scripted answers, and calls tools" in accepted.out) == (0, True)
    assert (refused.code, "OPENAI_API_KEY" in refused.out) == (1, True), refused.out
    assert (toolless.code, "did not call the tool" in toolless.out) == (1, True), toolless.out


async def test_one_platforms_wrong_setting_leaves_the_others_running(terminal, telegram):
    terminal.env["DISCORD_BOT_TOKEN"] = "half-a-token"
    serve = await terminal.serve()
    await serve.expect("telegram is connected")
    status, doctor = await terminal.run("status"), await terminal.run("doctor")
    for shown in (serve.err, status.out, doctor.out):
        assert ("DISCORD_BOT_TOKEN" in shown, "half-a-token" in shown) == (True, False), shown
    job = await terminal.run("run", "echo token=$DISCORD_BOT_TOKEN")
    assert job.out == "token=\n"
