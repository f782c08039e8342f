"""Slack's settings, manifest and doctor."""

from urllib.parse import parse_qs, urlsplit

import pytest
import yaml
from pydantic import ValidationError

from bridges.manifests import read_manifest
from bridges.slack import PLATFORM
from bridges.slack.app import CLOSURES, SHORTCUT_ID
from bridges.slack.doctor import SCOPES
from bridges.slack.inbound import SHORTCUT
from tests.support.bridge import settings_from

MANIFEST = yaml.safe_load(read_manifest("slack.yaml"))
TOKENS = {"SLACK_BOT_TOKEN": "xoxb-hidden", "SLACK_APP_TOKEN": "xapp-hidden"}


async def faults(chat, **env):
    findings = await PLATFORM.diagnose(settings_from(PLATFORM, chat.env("") | env), False)
    return [f"{finding.text} / {finding.fix}" for finding in findings if finding.fix]


@pytest.mark.parametrize(
    ("env", "named"),
    [
        ({"SLACK_BOT_TOKEN": "xoxb-hidden"}, "SLACK_APP_TOKEN"),
        ({"SLACK_APP_TOKEN": "xapp-hidden"}, "SLACK_BOT_TOKEN"),
        (TOKENS | {"SLACK_BOT_TOKEN": "xapp-hidden"}, "SLACK_BOT_TOKEN"),
        (TOKENS | {"SLACK_APP_TOKEN": "xapp-hidden\nmore"}, "SLACK_APP_TOKEN"),
        (TOKENS | {"SLACK_API_URL": "slack.com"}, "SLACK_API_URL"),
    ],
)
def test_a_wrong_setting_is_named_and_no_token_is_shown(env, named):
    with pytest.raises(ValidationError, match=named) as caught:
        settings_from(PLATFORM, env)
    assert "hidden" not in str(caught.value)


def test_blank_settings_are_unset_and_pasted_ones_are_trimmed():
    assert not settings_from(PLATFORM, {"SLACK_BOT_TOKEN": ""}).configured
    pasted = settings_from(PLATFORM, TOKENS | {"SLACK_BOT_TOKEN": " xoxb-hidden\n"})
    assert pasted.bot_token.get_secret_value() == "xoxb-hidden"


def test_the_manifest_asks_for_what_the_code_uses():
    messages = {f"message.{kind}" for kind in ("channels", "groups", "im", "mpim")}
    events = MANIFEST["settings"]["event_subscriptions"]["bot_events"]
    others = {"app_home_opened", "app_mention", "channel_id_changed", "member_joined_channel"}
    assert set(events) == {*others, *messages, *CLOSURES}
    (shortcut,) = MANIFEST["features"]["shortcuts"]
    assert (shortcut["name"], shortcut["callback_id"]) == (SHORTCUT, SHORTCUT_ID)
    assert MANIFEST["features"]["app_home"]["home_tab_enabled"]
    assert MANIFEST["oauth_config"]["scopes"]["bot"] == list(SCOPES)
    assert [each["command"] for each in MANIFEST["features"]["slash_commands"]] == ["/checkin"]
    assert MANIFEST["settings"]["interactivity"]["is_enabled"]


def test_the_first_step_links_to_the_whole_manifest():
    link = urlsplit(PLATFORM.steps()[0].split()[-1])
    assert yaml.safe_load(parse_qs(link.query)["manifest_yaml"][0]) == MANIFEST


async def test_the_doctor_passes_a_sound_app_without_opening_a_socket(chat):
    assert await faults(chat) == []
    assert chat.link.opened == 0


async def test_the_doctor_names_each_missing_scope(chat):
    chat.scopes -= {"files:write", "im:history", "users:read"}
    files, direct, profiles = await faults(chat)
    assert "Add files:write" in files
    assert "Add im:history" in direct
    assert "Add users:read" in profiles


async def test_the_doctor_names_each_refused_token(chat):
    bot, app = await faults(chat, **TOKENS)
    assert "refused SLACK_BOT_TOKEN" in bot
    assert "refused SLACK_APP_TOKEN" in app
    assert "hidden" not in bot + app


async def test_the_doctor_does_not_blame_a_token_for_an_outage(chat):
    chat.down = True
    (fault,) = await faults(chat)
    assert "HTTP 503" in fault
    assert "TOKEN" not in fault
