import pytest

from core.parsing.recipients import read_recipients
from tests.parsing.tables import cases

KNOWN = ["@Ada Lovelace", "Ada", "Ben", "Cal", "May", "@田中 太郎", "@O'Neil (ops)", "ben_b"]


@pytest.mark.parametrize(
    ("text", "names", "own_request"),
    cases("""
    remind @Ben in 3 hours to review => @Ben => remind me in 3 hours to review
    Please remind @Ada Lovelace at 5 => @Ada Lovelace => Please remind me at 5
    remind @Ben @Cal at 5 to ask @Ada => @Ben + @Cal => remind me at 5 to ask @Ada
    remind @Ben, @Cal, and me at 5 => @Ben + @Cal + me => remind me at 5
    remind me and @ben_b at 5 => me + @ben_b => remind me at 5
    remind ada, ben & cal at 5 => ada + ben + cal => remind me at 5
    remind both Ben and Cal at 5 => Ben + Cal => remind me at 5
    remind @Ben May 5 to pay => @Ben => remind me May 5 to pay
    remind @田中 太郎 and @O'Neil (ops) at 5 => @田中 太郎 + @O'Neil (ops) => remind me at 5
    at 5, ping @Ben: lunch => @Ben => at 5, ping me: lunch
    set a daily reminder for @Ben at 5 => @Ben => set a daily reminder for me at 5
    send @Ben a reminder at 5 => @Ben => send me a reminder at 5
    remind us at 5 => us => remind me at 5
    remind all of us at 5 => all of us => remind me at 5
    remind the whole team at 5 => the whole team => remind me at 5
    remind @here and #ops at 5 => @here + #ops => remind me at 5
    remind @Benedict at 5 => @Benedict => remind me at 5
    """),
)
def test_the_names_are_taken_out_of_a_request(text, names, own_request):
    found = read_recipients(text, KNOWN)
    assert (" + ".join(found.names), found.request) == (names, own_request)


@pytest.mark.parametrize(
    "text",
    cases("""
    remind me at 5 to ping @Ben
    remind me, May 5, to pay
    remind me May 5 to pay
    set a reminder to ping @Ben at 5
    check again at 5 and ping @Ben
    don't remind @Ben at 5
    remind Zed at 5
    remind Ben's manager at 5
    remind tomorrow to call Ben
    `remind @Ben at 5`
    send @Ben the file and a reminder
    """),
)
def test_other_sentences_name_nobody_else(text):
    assert read_recipients(text, KNOWN) is None
