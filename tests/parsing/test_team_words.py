"""The cases are model-labelled."""

import pytest

from core.errors import Refused
from core.parsing.following import Following, read_following
from core.parsing.ping_settings import (
    Escalation,
    QuietRange,
    quiet_hours_asked_for,
    read_escalation,
    read_quiet_hours,
)

WISHES = {
    "ping me too": Following("follow"),
    "Ping me too, please! 🙏": Following("follow"),
    "can you ping me as well?": Following("follow"),
    "also let me know when it’s done": Following("follow"),
    "let me know too when the deploy finishes": Following("follow", "the deploy"),
    "keep me posted on the render": Following("follow", "the render"),
    "keep me in the loop": Following("follow"),
    "cc me": Following("follow"),
    "I'd like a ping too": Following("follow"),
    "ping me too, I'm taking over": Following("take"),
    "I’m taking over, ping me instead": Following("take"),
    "I'm taking over from Ada": Following("take"),
    "I'll take over the migration": Following("take", "the migration"),
    "I'll take this over": Following("take"),
    "I'll take it from here, thanks": Following("take"),
    "hand it over to me": Following("take"),
    "ping me too, off to bed": Following("follow"),
    "keep me posted, going to bed": Following("follow"),
    "heading home now, ping me too. Night all": Following("follow"),
    "ping me aswell": Following("follow"),
    "@Ada go to bed, I'm taking over": Following("take"),
    "Ada, get some sleep. I'll take it from here": Following("take"),
    "I’m taking over, go to sleep Ada": Following("take"),
    "Unfollow, good night": Following("unfollow"),
    "@Ada go to bed": None,
    "ping me too, going to restart it": None,
    "ping me too, go to staging": None,
    "ping me too, sleep 30": None,
    "ping me too if it fails": Following("follow"),
    "unfollow": Following("unfollow"),
    "stop pinging me": Following("unfollow"),
    "don't ping me about the render anymore": Following("unfollow", "the render"),
    "take me off this": Following("unfollow"),
    "also ping me": Following("follow"),
    "ping me too?": Following("follow"),
    "+1 ping me too when done": Following("follow"),
    "add me to this": Following("follow"),
    "I'm on call tonight, ping me too": Following("follow"),
    "Ada is going to bed, ping me instead of Ada": Following("follow"),
    "ping me too im taking over for Ada": Following("take"),
    "stop tagging me, Ben has it": Following("unfollow"),
    "take me off the deploy": Following("unfollow", "the deploy"),
    "I'm off to bed, stop pinging me": Following("unfollow"),
    "stop pinging me for now": Following("unfollow"),
    "stop sending me updates on the render": Following("unfollow", "the render"),
    "no need to keep me posted": Following("unfollow"),
    "I don't need updates anymore": Following("unfollow"),
    "deja de avisarme": Following("unfollow"),
    "no me avises más del despliegue": Following("unfollow", "despliegue"),
    "pode parar de me avisar": Following("unfollow"),
    "ne me tiens plus au courant": Following("unfollow"),
    "Hör auf, mich anzupingen": Following("unfollow"),
    "benachrichtige mich nicht mehr": Following("unfollow"),
    "перестань меня пинговать": Following("unfollow"),
    "хватит присылать мне обновления": Following("unfollow"),
    "別再通知我了": Following("unfollow"),
    "もう通知しないで": Following("unfollow"),
    "알림 그만 보내줘": Following("unfollow"),
    "stop pinging us": None,
    "stop pinging me. Stop checking.": None,
    "stop checking for me": None,
    "deja de avisarnos": None,
    "deja de revisar": None,
    "Hör auf zu prüfen": None,
    "别再检查了": None,
    "don't tell me": None,
    "give it to me": None,
    "add me to the PR": None,
    "I'm on call tonight": None,
    "ping me in 5 minutes": None,
    "ping me too and restart the server": None,
    "did you ping me too?": None,
    "follow the instructions in the README": None,
    "take a look at the logs": None,
    "tell me about the deploy": None,
    "I'm not taking over": None,
    "stop checking": None,
    "me too": None,
}


@pytest.mark.parametrize("text", WISHES)
def test_wishes_about_pings(text):
    assert read_following(text) == WISHES[text]


@pytest.mark.parametrize(
    ("words", "hours"),
    [
        ("22:00-07:00", ("22:00", "07:00")),
        ("22–7", ("22:00", "07:00")),
        ("10 to 7", ("22:00", "07:00")),
        ("11-8", ("23:00", "08:00")),
        ("1-9", ("01:00", "09:00")),
        ("hours from 10:30 PM until 6.45am.", ("22:30", "06:45")),
        ("between midnight and 8", ("00:00", "08:00")),
        ("09:00-17:00", ("09:00", "17:00")),
        ("10:00-12:00", ("10:00", "12:00")),
        ("10:15-9:15", ("22:15", "09:15")),
        ("13:00 - 14:00 all", ("13:00", "14:00", True)),
        ("10pm-7am, even for failures", ("22:00", "07:00", True)),
        ("Off", None),
    ],
)
def test_quiet_hours(words, hours):
    assert read_quiet_hours(words) == (hours and QuietRange(*hours))


@pytest.mark.parametrize("words", ["tonight", "25-7", "22:00-22:00", "22:00"])
def test_quiet_hours_that_cannot_be_read_are_refused(words):
    with pytest.raises(Refused, match="quiet hours"):
        read_quiet_hours(words)


def test_quiet_hours_in_everyday_words():
    assert quiet_hours_asked_for("Please don't ping me between 10pm and 7am") is not None
    assert quiet_hours_asked_for("my quiet hours are 22-7") == "are 22-7"
    assert quiet_hours_asked_for("quiet hours are a good idea") is None
    assert quiet_hours_asked_for("turn off my quiet hours") == "off"
    for text in ("do not disturb 22-7", "no pings after 10pm or before 7am unless it fails"):
        assert read_quiet_hours(quiet_hours_asked_for(text)) == QuietRange("22:00", "07:00")


@pytest.mark.parametrize(
    ("words", "asked"),
    [
        ("10m", Escalation(600)),
        ("after 10 minutes to @Ben Okafor", Escalation(600, 1, "@Ben Okafor")),
        ("to @Ben after 1h", Escalation(3600, 1, "@Ben")),
        ("every 5m 3 times, then @Ben", Escalation(300, 3, "@Ben")),
        ("15m twice @Ben", Escalation(900, 2, "@Ben")),
        ("@Ben after 10m", Escalation(600, 1, "@Ben")),
        ("after 10m ping Ben", Escalation(600, 1, "Ben")),
        ("off", Escalation(0)),
    ],
)
def test_escalations(words, asked):
    assert read_escalation(words) == asked
