import pytest

from core.parsing.names import addressed, named
from core.parsing.replies import Glance, State, join_steps, read_glance, read_reply
from tests.parsing.tables import cases


@pytest.mark.parametrize(
    ("line", "state"),
    cases("""
    State: waiting => waiting
    state: DONE => done
    **State: blocked** => blocked
    **State:** needs answer => needs_answer
    **State**: *continuing*. => continuing
    _State: done_ => done
    __State:__ __waiting__ => waiting
    State: needs_answer => needs_answer
    State: Needs your answer => needs_answer
    ⏳ State: waiting => waiting
    State: ✅ done => done
    State: done ✅ => done
    ### State: done => done
    - State: done => done
    [State: waiting] => waiting
    State:\u00a0`waiting` => waiting
    State：done => done
    """),
)
@pytest.mark.parametrize("newline", ["\n", "\r\n\r\n"])
def test_a_closing_state_line_is_read_and_taken_off(line, state, newline):
    reply = read_reply(f"  Two *tables* left.{newline}{line}{newline}")
    assert (reply.text, reply.state) == ("  Two *tables* left.", state)


@pytest.mark.parametrize(
    "text",
    [
        "It printed:\n```\nState: done\n```",
        "It printed:\n```\nState: done",
        "It printed:\n~~~\nState: done",
        "It printed:\n\n    State: done",
        "It printed:\n> State: done",
        "It printed:\n`State: done`",
        'It printed:\n"State: done"',
        "It printed:\n“State: done”",
        "State: done\nBut there is more.",
        "The ticket shows State: done",
        "State: California",
        "State: done with step 1",
        "State: not done",
        "State: done?",
        "Estate: done",
        "- Owner: ops\n- State: blocked",
        "| State: done |",
    ],
)
def test_a_state_that_is_not_the_agents_own_closing_line_is_left_alone(text):
    reply = read_reply(text)
    assert (reply.text, reply.state) == (text, None)


def test_a_state_may_follow_a_quotation_or_end_the_last_sentence():
    assert read_reply("> disk full\nState: blocked").state is State.BLOCKED
    assert read_reply("```\nx\n```\nState: done").text == "```\nx\n```"
    assert read_reply("All green. State: done").text == "All green."


@pytest.mark.parametrize("line", ["State: waiting (for CI)", "State: waiting on CI"])
def test_a_state_line_that_says_more_is_read_and_kept(line):
    reply = read_reply(f"Pushed.\n{line}")
    assert (reply.text, reply.state) == (f"Pushed.\n{line}", State.WAITING)


@pytest.mark.parametrize(
    ("text", "state"),
    [
        *((text, None) for text in ["NO_REPLY", "no_reply.", "**NO_REPLY**", "`NO_REPLY`"]),
        *((text, None) for text in ["[NO_REPLY]", "NO\\_REPLY", "NO REPLY", "_NO_REPLY_", ""]),
        *(
            (text, None)
            for text in ["```text\nNO_REPLY\n```", "<b>NO_REPLY</b>", " \n", "> NO_REPLY"]
        ),
        ("NO_REPLY\n\n**State:** waiting", "waiting"),
        ("NO_REPLY State: waiting", "waiting"),
        ("NO_REPLY (State: done)", "done"),
        ("State: waiting\nNO_REPLY", "waiting"),
        ("NO_REPLY\nState: waiting on CI", "waiting"),
    ],
)
def test_no_reply_is_silent_in_any_dress(text, state):
    reply = read_reply(text)
    assert (reply.silent, reply.state) == (True, state)


@pytest.mark.parametrize(
    "text",
    ["I answer NO_REPLY when idle.", "NO_REPLY is a marker", "No reply.", "State: done", "👍"],
)
def test_other_replies_are_not_silent(text):
    assert not read_reply(text).silent


@pytest.mark.parametrize(
    "text",
    cases("""
    I'll check back.
    Started. I’ll check back in ten minutes!
    I will let you know when it finishes.
    **I'll** report back once the tests pass
    I'LL KEEP YOU POSTED
    Will let you know.
    Kicked it off, will update you shortly.
    I'm going to keep an eye on it.
    I'll get back to you on that.
    I'll follow up tomorrow.
    I'll ping you when your build is green.
    I'll check the logs again in 5 minutes.
    I'll check on it.
    I'll take another look in a bit.
    I'll wait for CI and let you know.
    I've started the import and will report back.
    Once it finishes, I'll post the results.
    When the deploy is done I'll tell you how it went.
    In about 10 minutes I'll check the queue.
    I'll share the numbers as soon as they're in.
    Let me check back in 5 minutes.
    Checking back in 10 min.
    You'll hear from me when it's done.
    I'll be back with the results.
    I'll be monitoring the rollout.
    We'll circle back after the release.
    I'll let you know if anything changes.
    I'll check back soon. Anything else?
    I'll check back in 5 minutes, let me know if you need anything.
    I'll check back at 3pm — shout if you need it sooner.
    It isn't done yet, so I'll check again later.
    I won't restart it, but I'll keep watching.
    It's running `make` and I'll let you know how it's going.
    The 27" monitor is ordered and I'll update you on the 24" one.
    The users' import is running; I'll check back on the admins' one.
    I'll send you an update in an hour.
    I'll remind you in 10 minutes.
    I'll try again in a few minutes.
    I'll let you know as soon as I know more, okay?
    I'll notify you when it's complete.
    I'll merge it once CI passes.
    I'll check back so you don't have to.
    If it fails, I'll let you know.
    I'll check in on it in 20 minutes.
    I'll keep monitoring and update you.
    I'll tell you how it goes.
    I'll wait for the build to finish.
    I'll let you know when you can deploy.
    """),
)
def test_a_promise_in_plain_words_is_noticed(text):
    assert read_reply(text).promises


@pytest.mark.parametrize(
    "text",
    [
        "```\nI'll check back\n```",
        "> I'll check back",
        "- > I'll check back",
        *cases("""
        The phrase `I'll check back` arms a backup.
        You wrote "I'll check back later" in the ticket.
        She wrote “Thanks. I’ll let you know.”
        The template says 'I'll get back to you'.
        ~~I'll check back~~ It is done.
        I won't check back.
        I will not let you know.
        I'll no longer keep an eye on it.
        I can't promise I'll check back.
        I'll stop checking and won't ping you.
        Shall I check back later?
        Do you want me to let you know when it's done?
        I can check back if you like.
        Will you let me know?
        Once you approve, I'll let you know.
        I'll check back once you've pushed the fix.
        If you want, I'll keep an eye on it.
        I'll keep an eye on it if you'd like.
        Send me the link and I'll report back.
        Let me know when it's merged and I'll check again.
        With your approval I'll run it and report back.
        Let me know if you need anything.
        I'll check the logs now.
        Let me check again.
        I'll update the README.
        I'll tell you what I found: nothing.
        I checked back and it was done.
        The service will let you know by e-mail.
        You can check back later.
        I'll wait for your answer.
        I'll leave it to you to follow up.
        I'll wait until you confirm, then check back.
        I'll watch for that next time.
        I'll return early when the list is empty.
        I'll be here if you need me.
        I'll use a lock when writing the file.
        """),
    ],
)
def test_what_only_resembles_a_promise_is_not_one(text):
    assert not read_reply(text).promises


def test_a_glance_is_split_at_its_headings():
    text = "Looked.\n## At a glance\nGreen.\n### Why\nLuck.\n"
    text += "## Details\n    code\n## Progress notes\nRan."
    assert read_glance(text) == Glance("Green.\n### Why\nLuck.", "    code", "Looked.\nRan.")


def test_an_unknown_section_keeps_its_heading_among_the_details():
    text = "## **At a Glance:**\r\nGreen.\r\n\r\n## Risks\r\n```\r\n## Details\r\n```"
    assert read_glance(text) == Glance("Green.", "## Risks\r\n```\r\n## Details\r\n```", "")


@pytest.mark.parametrize(
    "text", ["At a glance, fine.", "```\n## At a glance\n```", "> ## At a glance"]
)
def test_a_reply_without_the_heading_has_no_glance(text):
    assert read_glance(text) is None


NAMES = ["Ada", "Ada Lovelace", "Ben", "reviewer", "José", "c++ bot"]


@pytest.mark.parametrize(
    ("text", "expected"),
    cases("""
    @ben and @ADA, then @Ben again => Ben, Ada
    @Ada\u00a0Lovelace's turn => Ada Lovelace
    (**@josé**) and _@Ben_. => José, Ben
    cc @c++ bot => c++ bot
    @Adam, @Ben-2, @ben.smith, @ada_l =>
    mail x@ben.example or x.@ben =>
    see https://example.com/@ada and `@Ben` and "@Ada" =>
    > @Ada =>
    reviewer, look =>
    """),
)
def test_names_are_found_only_as_mentions_in_prose(text, expected):
    assert ", ".join(named(text, NAMES)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    cases("""
    reviewer, look at this with @Ben => reviewer, Ben
    **Reviewer:** is it safe => reviewer
    hey reviewer what now => reviewer
    Done. Ben can you look => Ben
    what do you think, reviewer? => reviewer
    the reviewer, I think, is wrong =>
    reviewer comments are in =>
    I asked Ada, Ben, and José =>
    """),
)
def test_a_name_without_the_at_sign_counts_as_a_form_of_address(text, expected):
    assert ", ".join(addressed(text, NAMES)) == expected


@pytest.mark.parametrize(
    "text", ["I'll wait for your go-ahead and then report back.", "I'll wait for you to finish."]
)
def test_waiting_for_the_person_is_no_promise(text):
    assert not read_reply(text).promises


@pytest.mark.parametrize(
    ("earlier", "last", "text", "state"),
    [
        (["Shard 7 is copied."], "More in ten.", "Shard 7 is copied.\n\nMore in ten.", None),
        (["Let me check job 4411.", "OK. Now I'll read the log:"], "It runs.", "It runs.", None),
        (["I'll look, as it failed."], "Hm.", "I'll look, as it failed.\n\nHm.", None),
        (["Checking: 3 of 5 are done."], "NO_REPLY", "Checking: 3 of 5 are done.", None),
        (["Let me look."], "NO_REPLY", "", None),
        (["Let me look."], "", "Let me look.", None),
        (["It is green.\n\nState: done"], "", "It is green.", "done"),
        (["It is green."], "It is green. Bye.\n\nState: done", "It is green. Bye.", "done"),
        (["NO_REPLY"], "At 40%.", "At 40%.", None),
        ([], "At 40%.\n\nNO_REPLY", "At 40%.", None),
        ([], "At 40%. **NO_REPLY**\n\nState: waiting", "At 40%.", "waiting"),
        ([], "NO_REPLY - nothing is new.", "nothing is new.", None),
        ([], "Answer with `NO_REPLY`", "Answer with `NO_REPLY`", None),
    ],
)  # fmt: skip
def test_a_reply_is_all_that_was_written_for_the_person(earlier, last, text, state):
    reply = join_steps(earlier, last)
    assert (reply.text, reply.state) == (text, state)
