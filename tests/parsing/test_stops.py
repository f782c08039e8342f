import pytest

from core.parsing.stops import Stop, read_stop
from core.parsing.subjects import matching, same_subject
from tests.parsing.tables import cases


@pytest.mark.parametrize(
    "text",
    cases("""
    stop checking
    STOP CHECKING!!!
    **Stop** checking 🙏
    _stop checking_ :pray:
    ok, stop\u00a0checking please
    Can you stop checking?
    could you, please, stop checking on it? thanks
    would you mind stopping checking?
    you can stop checking now
    stop checking for now
    stop checking in
    stop checking back
    stop checking on everything
    no need to keep checking
    No need to check back, thanks!
    you don’t need to check anymore
    you don't have to keep checking on that
    don't check back
    dont bother checking
    don't check again
    do not check on it any more
    quit checking
    enough checking
    no more check-ins
    cancel the check-ins
    cancel all checkins
    cancel all of your pending check ins
    cancel check-in
    turn off the check-ins
    turn the check-ins off
    stop the check-ins
    stop watching
    stop monitoring it
    stop waiting
    stop polling
    never mind, stop checking
    The deploy finished, so you can stop checking.
    Stop checking, I'll look myself.
    stop checking - it's done
    thanks, that's all. stop checking
    I don't need any more updates
    stop checking in on me
    Stop. Stop checking.
    stop checking thanks
    stop checking, no need to keep me posted
    ok stop checking, I'll take it from here
    don't worry about checking back
    never mind the check-ins
    no further checks needed
    Stop checking. Thanks for your help!
    don't wait for it anymore
    i want you to stop checking
    stop checking please and thank you
    """),
)
def test_everyday_wordings_stop_every_check(text):
    assert read_stop(text) == Stop(None, halt=False)


@pytest.mark.parametrize(
    ("text", "subject"),
    cases("""
    stop checking on the deploy => the deploy
    Stop checking the Deploy. => the Deploy
    pls stop checking in on PR #41, thx => PR #41
    stop watching the build => the build
    stop waiting for v3.11 now => v3.11
    no need to keep checking on the migration anymore => the migration
    don't check the backup anymore => the backup
    cancel the deploy check-in => deploy
    cancel the check-in for staging => staging
    stop keeping an eye on CI => CI
    stop checking whether the import is done => the import is done
    stop watching https://example.com/a?b=1,2 => https://example.com/a?b=1,2
    unwatch the build => the build
    stop checking inventory => inventory
    stop checking onboarding => onboarding
    stop checking on the daily backup => the daily backup
    stop checking on the build, it passed => the build
    """),
)
def test_a_stop_may_name_its_subject(text, subject):
    assert read_stop(text) == Stop(subject, halt=False)


@pytest.mark.parametrize(
    "text", ["stop", "Stop!", "STOP STOP", "please stop", "stop it now", "🛑 stop", "wait, stop"]
)
def test_a_bare_stop_halts(text):
    assert read_stop(text) == Stop(None, halt=True)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "```\nstop checking\n```",
        "> stop checking",
        *cases("""
        don't stop checking
        please don’t stop
        never stop checking
        keep checking
        stop checking?
        did you stop checking?
        why did you stop checking
        should I tell it to stop checking?
        how do I cancel the check-ins
        stop checking if it fails
        stop checking, if it fails
        if it fails, stop checking
        once it's green, stop checking
        when it is done stop checking
        at 5pm, stop checking
        stop checking after 5pm
        stop checking at 5
        stop checking in an hour
        stop checking in 10m
        stop checking for an hour
        stop checking tomorrow
        stop checking so often
        stop checking every minute
        stop checking everything except the deploy
        stop checking the deploy but keep watching CI
        stop checking the deploy and start the migration
        stop checking. Then write a summary.
        Ben said stop checking
        he said, stop checking
        "stop checking"
        `stop checking`
        ~~stop checking~~
        stop checking is broken
        stop the server
        stop the stopwatch
        cancel the order
        cancel the call reminder
        stop reminding me
        don't check the logs
        don't check in that file
        no need to stop checking
        stop, that's the wrong branch
        stop checking. just kidding
        remove the polling
        stop checking assuming it passes
        the bus stop
        """),
    ],
)
def test_anything_doubtful_stops_nothing(text):
    assert read_stop(text) is None


WAITS = {
    1: "the staging deployment",
    2: "the production deploy",
    3: "CI on PR #41",
    4: "CI on pull request 42",
    5: "the database migration to finish",
    6: "Café backups",
    7: "build",
    8: "the docs build",
    9: "Python 3.11 on server A",
}


@pytest.mark.parametrize(
    ("words", "keys"),
    [
        ("deploying", [1, 2]),
        ("staging deploy", [1]),
        ("the prod deploys", [2]),
        ("PR 41", [3]),
        ("pr42", [4]),
        ("PR 4", []),
        ("migrating the DB", [5]),
        ("the migration job", [5]),
        ("cafe back-up", [6]),
        ("the build", [7, 8]),
        ("doc builds", [8]),
        ("python 3.1", []),
        ("server B", []),
        ("the product launch", []),
        ("the", []),
    ],
)
def test_words_name_a_wait_by_their_stems(words, keys):
    assert matching(words, WAITS) == keys


@pytest.mark.parametrize(
    ("a", "b", "same"),
    [
        ("the deploy", "staging deployment to finish", True),
        ("the build job", "waiting for the build", True),
        ("staging deploy", "production deploy", False),
        ("PR 41", "PR 42", False),
        ("job 7", "PR 7", False),
        ("", "the deploy", False),
    ],
)
def test_two_descriptions_are_the_same_if_one_holds_the_other(a, b, same):
    assert same_subject(a, b) is same_subject(b, a) is same


@pytest.mark.parametrize(
    ("text", "subject"),
    [
        ("Checkback, stop checking", None),
        ("hey bot, stop checking", None),
        ("stop the updates", None),
        ("stop looking", None),
        ("don't check on the deploy", "the deploy"),
        ("stop checking on the 5pm deploy", "the 5pm deploy"),
        ("stop checking on the backup and restore", "the backup and restore"),
    ],
)
def test_a_name_in_front_or_a_time_within_the_subject_is_still_a_stop(text, subject):
    assert read_stop(text) == Stop(subject)
