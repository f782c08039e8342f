import pytest

from core.errors import Refused
from core.parsing.requests import WatchRequest, read_cancel, read_reminder, read_watch
from core.parsing.times import NeedsZone
from core.ports.probe import Probe
from tests.parsing.tables import BERLIN, NOW, cases, moment


@pytest.mark.parametrize(
    ("text", "matter", "due"),
    cases("""
    remind me in 5 seconds to call the bank => call the bank => 06-10 10:20:05
    Hey, could you please remind me to call Mum at 6? Thanks! 🙏 => call Mum => 06-10 18:00
    **Remind me** about Ada’s demo at 2pm => Ada’s demo => 06-10 14:00
    remind me at 5 to call mum ❤️ => call mum ❤️ => 06-10 17:00
    remind me to call mum at 5 :) => call mum => 06-10 17:00
    remind me at 5 p.m. to say thanks => say thanks => 06-10 17:00
    remind me to say hi at 5 => say hi => 06-10 17:00
    remind me in 1h: stretch => stretch => 06-10 11:20
    remind me in 1h - stretch => stretch => 06-10 11:20
    remind me at 5 call Ben => call Ben => 06-10 17:00
    remind me in 20 min =>  => 06-10 10:40
    remind me again in an hour =>  => 06-10 11:20
    tomorrow at 8, remind me to pack => pack => 06-11 08:00
    in 10 minutes can you remind me to stir => stir => 06-10 10:30
    set a reminder for 3pm to send the invoice => send the invoice => 06-10 15:00
    set a reminder to water the plants on Saturday => water the plants => 06-13 09:00
    set a timer for 10 minutes =>  => 06-10 10:30
    set an alarm for 7 tomorrow =>  => 06-11 07:00
    reminder: dentist friday 2pm => dentist => 06-12 14:00
    don't let me forget to vote tomorrow => vote => 06-11 09:00
    ping me at noon about lunch => lunch => 06-10 12:00
    remind me in 5 min to catch the 4pm bus => catch the 4pm bus => 06-10 10:25
    remind me in 5 min to move the call to 4pm => move the call to 4pm => 06-10 10:25
    remind me in 1h that the call is at 4pm => the call is at 4pm => 06-10 11:20
    remind me to print the Friday menu at 4 => print the Friday menu => 06-10 16:00
    remind me about tomorrow's talk at 8pm => tomorrow's talk => 06-10 20:00
    remind me at 4 to book a table for Friday => book a table for Friday => 06-10 16:00
    remind me tomorrow to pay bill 1130 at 4 => pay bill 1130 => 06-11 16:00
    remind me at 4 to call Ben tomorrow => call Ben => 06-11 16:00
    remind me to call Ben at 4 about the lease => call Ben about the lease => 06-10 16:00
    remind me to merge PR 9 tomorrow => merge PR 9 => 06-11 09:00
    remind me to merge PR 9 tonight => merge PR 9 => 06-10 20:00
    remind me to call April at 4 => call April => 06-10 16:00
    remind me to email Chad at 4 => email Chad => 06-10 16:00
    remind me at 4 to visit Berlin => visit Berlin => 06-10 16:00
    remind me to turn the heating on tomorrow => turn the heating on => 06-11 09:00
    remind me to log in in 5 minutes => log in => 06-10 10:25
    remind me to run for 30 minutes at 6pm => run for 30 minutes => 06-10 18:00
    remind me to edit __init__.py in 1h => edit __init__.py => 06-10 11:20
    remind me to watch "Friday Night Lights" at 8pm => watch "Friday Night Lights" => 06-10 20:00
    remind me to check if it rains tomorrow at 7 => check if it rains => 06-11 07:00
    remind me at 4 to ask when it ships => ask when it ships => 06-10 16:00
    remind me tomorrow what we decided => what we decided => 06-11 09:00
    remind me every weekday at 9 to post the weekly plan => post the weekly plan => 06-11 09:00
    remind me to stretch every 2 hours => stretch => 06-10 12:20
    remind me at 8pm to take my pills every day => take my pills => 06-10 20:00
    remind me at 9am ET to join => join => 06-10 15:00
    remind me about this tomorrow => this => 06-11 09:00
    remind me to call at half past 4 => call => 06-10 16:30
    remind me to call 18:00 UTC => call => 06-10 20:00
    remind me at 4 to undo what I did yesterday => undo what I did yesterday => 06-10 16:00
    remind me to review PR 42 => review PR 42 => -
    """),
)
def test_a_reminder_is_split_into_its_matter_and_its_time(text, matter, due):
    reminder = read_reminder(text, NOW, BERLIN)
    assert (reminder.kind, reminder.text) == ("remind", matter)
    assert (reminder.when and reminder.when.due_at) == (None if due == "-" else moment(due))


@pytest.mark.parametrize(
    "text",
    cases("""
    remind me later
    ping me in a bit
    nudge me in 5
    remind me tomorrow after lunch to call
    remind me tomorrow to call after lunch
    remind me to call after lunch tomorrow
    remind me at 5 or 6 to call
    remind me at 5pm XYZ to call
    remind me at 5pm Narnia time to call
    remind me 10 minutes before the call at 3
    remind me an hour before the call
    remind me to call in 5 to 10 minutes
    remind me to call between 3 and 4pm
    remind me to call next month at 5pm
    remind me at 5pm next month to call
    remind me on 3/4 at 5pm to call
    remind me to call on 3/4 at 5pm
    remind me to move the call to Friday
    remind me to pay by Friday
    remind me that the call is at 3pm
    remind me at 5 to prepare for the talk on Friday
    remind me to stretch every other blue moon at 5
    remind me in an hour to stretch every day
    remind me to read John 3:16
    remind me to look at 12
    remind me to read The Sun at 8am
    remind me at 9 Jordan needs the report
    remind me to enjoy the sun
    remind me to upgrade to 3.11
    remind me to call when I get home tonight
    remind me to call not tomorrow
    remind me to call at 5pm or so tomorrow-ish
    ping me in 10 minutes if it fails
    """),
)
def test_a_time_in_doubt_is_left_unread(text):
    assert read_reminder(text, NOW, BERLIN).when is None


@pytest.mark.parametrize(
    ("text", "subject", "due"),
    cases("""
    check again in 25 minutes =>  => 06-10 10:45
    ok check back in an hour please =>  => 06-10 11:20
    check on it in an hour and let me know =>  => 06-10 11:20
    check in 5 min =>  => 06-10 10:25
    check in at 3 =>  => 06-10 15:00
    check back in in 5 min =>  => 06-10 10:25
    check on it again tomorrow =>  => 06-11 09:00
    check run 1999 again in 5m => run 1999 => 06-10 10:25
    can you check on the deploy in 10 minutes? => the deploy => 06-10 10:30
    check again in 10 minutes on the deploy => the deploy => 06-10 10:30
    check if CI passed in 10 minutes => if CI passed => 06-10 10:30
    take another look at the queue at 4pm => the queue => 06-10 16:00
    check the queue every 30 minutes => the queue => 06-10 10:50
    """),
)
def test_a_request_to_look_again_is_a_check(text, subject, due):
    reminder = read_reminder(text, NOW, BERLIN)
    assert (reminder.kind, reminder.text, reminder.when.due_at) == ("check", subject, moment(due))


@pytest.mark.parametrize(
    "text",
    cases("""
    ping me when the build is done
    ping me if it fails in the next 10 minutes
    remind me what we decided
    remind me again how this works
    remind me when the call is
    don't remind me at 5
    did you remind me at 5?
    Ben said remind me at 5
    `remind me at 5 to call`
    "remind me at 5 to call"
    that reminds me of Friday
    ping me the link
    check again
    check the logs
    check the logs from yesterday
    check the weather tomorrow
    check what happened at 3pm
    check the errors logged yesterday at 3pm
    check out the demo at 3pm
    I'll check again in 5 minutes
    """),
)
def test_other_sentences_are_not_reminders(text):
    assert read_reminder(text, NOW, BERLIN) is None


def test_a_reminder_raises_as_its_time_does():
    with pytest.raises(NeedsZone):
        read_reminder("remind me to call at 5", NOW, None)
    with pytest.raises(Refused, match="in the past"):
        read_reminder("remind me today at 8am to call", NOW, BERLIN)


@pytest.mark.parametrize(
    ("text", "subject"),
    cases("""
    cancel the call reminder => call
    Please delete my reminder about the bank. => the bank
    can you remove the reminder to call Ben? => call Ben
    stop reminding me to stretch => stretch
    don’t remind me about rent anymore => rent
    I no longer need the dentist reminder => dentist
    cancel the 3pm reminder => 3pm
    cancel the "pay rent" reminder => pay rent
    cancel all the stretch reminders => stretch
    cancel the timer =>
    cancel that reminder =>
    stop reminding me =>
    cancel the reminder I just set =>
    cancel all my reminders => *
    clear reminders => *
    delete all pending reminders => *
    """),
)
def test_a_cancellation_names_its_reminder(text, subject):
    assert read_cancel(text) == subject


@pytest.mark.parametrize(
    "text",
    cases("""
    don't cancel the call reminder
    did you cancel the reminder?
    cancel the reminder?
    cancel the reminder if Ben calls
    cancel all reminders except the call
    remove the typo from the reminder
    delete the reminder code
    remind me to cancel the reminder
    cancel the call
    remove the timer
    stop checking
    """),
)
def test_other_sentences_cancel_no_reminder(text):
    assert read_cancel(text) is None


URL = "https://example.com/a_b_?x=1"


@pytest.mark.parametrize(
    ("text", "until", "every", "limit"),
    [
        ("watch {}", "", None, None),
        ("Please watch {}.", "", None, None),
        ("watch <{}> every 30s", "", 30, None),
        ("watch <{}|the page> for 2h every minute", "", 60, 7200),
        (
            "watch [it]({}) until status = done every 1 min 30 s for an hour",
            "status = done",
            90,
            3600,
        ),
        ("watch `{}` every 5s, until it contains Ready", "it contains Ready", 5, None),
        ("watch every 5s {} for 10 minutes until up", "up", 5, 600),
        ("watch {} until it says ready for review", "it says ready for review", None, None),
        ("watch {} until it says every test passed", "it says every test passed", None, None),
        ('watch {} until contains "every 5s" every 9s', 'contains "every 5s"', 9, None),
        ("keep an eye on {} and tell me when it changes", "it changes", None, None),
        ("watch {} for changes", "changes", None, None),
        ("watch the build {}", "", None, None),
        ("tell me when the site at {} is back", "is back", None, None),
        ("let me know when this PR is merged: {}", "is merged", None, None),
        ("tell me when {} is up", "is up", None, None),
        ("can you let me know when **{}** contains ready? thanks", "contains ready", None, None),
        ("ping me once {} is done, checking every 2 min", "is done", 120, None),
        ("tell me when {} is up, give up after 1h", "is up", None, 3600),
    ],
)
def test_a_watch_on_a_url_takes_its_options_in_any_order(text, until, every, limit):
    assert read_watch(text.format(URL)) == WatchRequest(Probe("url", URL, until), every, limit)


@pytest.mark.parametrize(
    ("text", "kind", "target", "until"),
    cases("""
    watch file ./out.csv => file => ./out.csv =>
    watch the file "my  notes.txt" until it changes => file => my  notes.txt => it changes
    watch /tmp/x until it exists. => file => /tmp/x => it exists
    tell me when `~/out.csv` exists => file => ~/out.csv => exists
    watch "./my run.log" until it changes => file => ./my run.log => it changes
    watch train.log until it matches /nan/ => file => train.log => it matches /nan/
    tell me when `runs/7/out.csv` exists => file => runs/7/out.csv => exists
    watch the build.log at https://example.com/7 => url => https://example.com/7 =>
    keep an eye on train.log. => file => train.log =>
    watch `tail train.log` => command => tail train.log =>
    watch command cat train.log until it changes => command => cat train.log => it changes
    watch pid 123 => process => 123 =>
    let me know when process 123 exits => process => 123 => exits
    watch command `make check` => command => make check =>
    watch `curl https://example.com/*a*` every 5s => command => curl https://example.com/*a* =>
    watch command make check until it passes => command => make check => it passes
    watch localhost:8000/health => url => http://localhost:8000/health =>
    watch https://example.com/A_(b), please => url => https://example.com/A_(b) =>
    """),
)
def test_other_things_can_be_watched(text, kind, target, until):
    assert read_watch(text).probe == Probe(kind, target, until)


@pytest.mark.parametrize(
    "text",
    cases("""
    watch out
    watch the build
    watch example.com/robots.txt
    watch file permissions carefully
    tell me when the build is done
    don't watch https://example.com
    stop watching https://example.com
    watch https://example.com and summarise it
    I watch https://example.com
    tell me when https://example.com was registered
    tell me if https://example.com is a scam
    `watch https://example.com`
    """),
)
def test_other_sentences_watch_nothing(text):
    assert read_watch(text) is None


@pytest.mark.parametrize("every", ["every so often", "every 30", "every 0s", "every -5s", "every"])
def test_an_interval_that_cannot_be_read_is_refused(every):
    with pytest.raises(Refused, match=every):
        read_watch(f"watch {URL} until up {every}")
