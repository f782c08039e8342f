"""Google Chat's settings, its doctor, and its manifest."""

import json

import pytest
from pydantic import ValidationError

from bridges.google_chat import PLATFORM
from bridges.google_chat.bridge import GoogleChatBridge
from bridges.google_chat.client import SCOPES
from bridges.google_chat.inbound import COMMAND
from bridges.google_chat.wire import ADD_ON_PAYLOADS
from bridges.manifests import read_manifest
from core.ports.bridge import Post
from tests.support.bridge import Bot, settings_from
from tests.support.google_chat import StandIn
from tests.support.google_chat_auth import ADD_ON_ACCOUNT, ApiError
from tests.support.google_pubsub import SUBSCRIPTION, TOPIC

KEY = {"CREDENTIALS": "key.json"}


def settings(**values):
    return settings_from(PLATFORM, {f"GOOGLE_CHAT_{name}": each for name, each in values.items()})


async def faults(chat, running=False, **changes):
    env = chat.env(chat.url) | {f"GOOGLE_CHAT_{name}": each for name, each in changes.items()}
    findings = await PLATFORM.diagnose(settings_from(PLATFORM, env), running)
    return " ".join(f"{finding.text} {finding.fix}" for finding in findings if finding.fix)


@pytest.mark.parametrize(
    ("values", "named"),
    [
        ({"AUDIENCE": "123"}, "CREDENTIALS"),
        ({"CREDENTIALS": '{"private_key": "hush"}', "AUDIENCE": "123"}, "CREDENTIALS"),
        (KEY, "SUBSCRIPTION"),
        (KEY | {"AUDIENCE": "my-project-id"}, "AUDIENCE"),
        (KEY | {"SUBSCRIPTION": TOPIC}, "SUBSCRIPTION"),
        (KEY | {"AUDIENCE": "123", "ADD_ON_ACCOUNT": ADD_ON_ACCOUNT}, "AUDIENCE"),
        (KEY | {"AUDIENCE": "https://example.com/x", "ADD_ON_ACCOUNT": "123"}, "ADD_ON_ACCOUNT"),
    ],
)
def test_a_wrong_setting_is_named(values, named):
    with pytest.raises(ValidationError, match=f"GOOGLE_CHAT_{named}") as raised:
        settings(**values)
    assert "hush" not in str(raised.value)


def test_only_pulling_is_kept_to_one_node():
    assert not settings().configured
    assert not settings(**KEY, AUDIENCE=" 123 ").single_connection
    assert settings(**KEY, SUBSCRIPTION=SUBSCRIPTION).single_connection


@pytest.mark.parametrize("app", [{}, {"add_on": True}, {"pull": True}])
async def test_the_doctor_passes_a_sound_set_up_and_takes_no_event(app):
    async with StandIn(**app) as chat:
        assert await faults(chat) == ""
        assert (chat.pubsub.pulls, chat.violations) == (0, [])


async def test_the_doctor_names_each_fault_of_the_key_and_the_project():
    async with StandIn() as chat:
        assert "cannot read" in await faults(chat, CREDENTIALS=f"{chat.key_path}.missing")
        chat.refusal = ApiError(404, "Google Chat app not found.")
        assert "Enable the Chat API" in await faults(chat)
        chat.down = True
        assert "network" in await faults(chat)
        chat.revoked = True
        assert "Invalid JWT Signature. Make a JSON key" in await faults(chat)
        for content in ('{"installed": {}}', "[]", "-----BEGIN"):
            chat.key_path.write_text(content)
            assert "is not a service account's JSON key" in await faults(chat)


@pytest.fixture
async def keyless(monkeypatch):
    """While this variable is set, google-auth reads that file and looks nowhere else."""
    async with StandIn(pull=True) as chat:
        monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", str(chat.key_path))
        yield chat


async def test_application_default_credentials_serve_in_place_of_a_key(keyless):
    env = {
        "GOOGLE_CHAT_CREDENTIALS": " Default ",
        "GOOGLE_APPLICATION_CREDENTIALS": str(keyless.key_path),
    }
    room = await keyless.thread()
    async with Bot(keyless, env) as bot:
        await bot.post(await bot.place_of(room, keyless.person("Ada")), Post("Hello."))
        assert (bot.settings.credentials, bot.settings.default_file) == (
            "default",
            keyless.key_path,
        )
    assert (len(keyless.shown(room)), keyless.violations) == (1, [])


async def test_the_doctor_names_default_credentials_that_will_not_do(keyless):
    assert await faults(keyless, CREDENTIALS="default") == ""
    person = dict.fromkeys(("client_id", "client_secret", "refresh_token"), "hush")
    keyless.key_path.write_text(json.dumps(person | {"type": "authorized_user"}))
    assert "are not a service account's" in await faults(keyless, CREDENTIALS="default")
    keyless.key_path.unlink()
    assert "No usable Application Default" in await faults(keyless, CREDENTIALS="default")


@pytest.mark.parametrize("missing", ["subscriber", "viewer"])
async def test_the_doctor_names_the_missing_role(missing):
    async with StandIn(pull=True) as chat:
        chat.pubsub.roles.remove(missing)
        assert (await faults(chat)).endswith(f"--role=roles/pubsub.{missing}")


async def test_the_doctor_names_an_audience_that_does_not_lead_to_checkback():
    async with StandIn(add_on=True) as chat, Bot(chat) as bot:
        assert await faults(chat, running=True, AUDIENCE=bot.settings.audience) == ""
        assert "does not lead to Checkback (HTTP 404)" in await faults(chat, running=True)
        assert "does not end in" in await faults(chat, AUDIENCE=bot.url)
        assert "only https" in await faults(chat, AUDIENCE="http://bot.invalid/google-chat/events")


def test_the_manifest_and_the_steps_match_the_code():
    app = json.loads(read_manifest("google-chat.json"))
    assert f"@{app['name']}" == GoogleChatBridge.address_hint
    assert [command["name"] for command in app["commands"]] == [COMMAND]
    assert set(app["events"]) == set(ADD_ON_PAYLOADS.values())
    assert set(app["scopes"]) == set(SCOPES.values())
    assert app["http"]["path"] == PLATFORM.webhook_path
    steps = "\n".join(PLATFORM.steps())
    assert all(
        each in steps
        for each in (
            COMMAND,
            "Application Default Credentials",
            *app["pubsub"]["subscriptionRoles"],
        )
    )
    asked = {each.variable.removeprefix("GOOGLE_CHAT_").lower() for each in PLATFORM.questions}
    unasked = {"api_url", "certs_url", "default_file", "read_threads"}
    assert asked == set(PLATFORM.settings.model_fields) - unasked
