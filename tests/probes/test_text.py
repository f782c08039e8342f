"""Conditions on a text, held against a log as it is written."""

import pytest

from core.secrets import Secrets
from runners.probes import patterns


@pytest.fixture
def log(tmp_path):
    return tmp_path / "train.log"


def append(path, text):
    with path.open("a") as file:
        file.write(text)


@pytest.mark.parametrize(
    ("text", "until", "finding"),
    [
        ("a\nOOM on 3\nTraceback", "has Traceback or OOM", "contains “OOM” in the line “OOM on 3”"),
        ("a\nfinance\nb", "contains nan", "contains “nan” in the line “finance”"),
        ("ßßßßßß\nok\nb\nc\nd", "contains OK", "contains “OK” in the line “ok”"),
        ("a\nloss=12\nb", r"matches ^loss=\d+$", r"matches /^loss=\d+$/ in the line “loss=12”"),
        ("Oom", "matches /oom/i", "matches /(?i)oom/ in the line “Oom”"),
        ("c", "no longer says a or b", "does not contain “a” or “b”"),
        ("", "exists", "exists"),
    ],
)
async def test_a_finding_names_the_file_and_quotes_the_line(watch, log, text, until, finding):
    log.write_text(text)
    reading = await watch("file", "train.log", until)()
    assert (reading.verdict, reading.summary) == (
        "failed" if "oom" in until.lower() else "met",
        f"train.log {finding}.",
    )


@pytest.mark.parametrize(
    "until", ["says nan", 'contains " nan "', 'contains "finance or b"', "matches FINANCE"]
)
async def test_what_is_not_there_is_not_found(watch, log, until):
    log.write_text("finance b")
    assert (await watch("file", log, until)()).verdict == "not_yet"


@pytest.mark.parametrize("gap", [" " * 60 + "OOM ", " OOM" + " " * 120])
async def test_a_long_line_is_cut_so_that_a_secret_can_still_be_hidden(watch, log, gap):
    secret = "sk-" + "s3cr3t" * 10
    log.write_text("word " * 500 + secret + gap + secret + " word" * 500)
    summary = (await watch("file", "train.log", "contains OOM")()).summary
    assert ("OOM" in summary.partition("line")[2], len(summary) < 400) == (True, True)
    assert "s3cr3t" not in Secrets(values=[secret]).redact(summary)


async def test_a_pattern_that_would_take_for_ever_is_broken(watch, log, monkeypatch):
    monkeypatch.setattr(patterns, "TIME_LIMIT", 0.05)
    log.write_text("a" * 60 + "!")
    reading = await watch("file", log, "matches (a+)+$")()
    assert (reading.verdict, "took over 0.05 s" in reading.summary) == ("broken", True)


async def test_from_now_on_skips_what_was_written_before(watch, log):
    log.write_text("error 1\n")
    look = watch("file", log, "contains error from now on")
    assert (await look()).verdict == "not_yet"
    copy = log.with_name("copy")
    copy.write_text("error 1\nfine\nerr")
    copy.replace(log)
    assert (await look()).verdict == "not_yet"
    append(log, "or 2\n")
    assert (await look()).summary.endswith("in the line “error 2”.")


@pytest.mark.parametrize("before", [None, "a long line with an error\n", "error 1\n", "x\n"])
async def test_all_of_a_new_or_rewritten_file_is_new(watch, log, before):
    if before:
        log.write_text(before)
    look = watch("file", log, "contains error from now on")
    assert (await look()).verdict == "not_yet"
    log.write_text("error 2\n")
    assert (await look()).verdict == "failed"


async def test_a_file_stops_changing_only_after_it_has_appeared(watch, log, clock):
    look = watch("file", "train.log", "stops changing for 10m")
    for text, seconds in [("", 700), ("", 700), ("step 1\n", 500), ("step 2\n", 599), ("", 1)]:
        if text:
            append(log, text)
        assert (await look()).verdict == "not_yet"
        clock.advance(seconds)
    said = "train.log has not changed for 10 min. Its last line is “step 2”."
    assert (await look()).summary == said


@pytest.mark.parametrize(
    ("line", "until", "verdict"),
    [
        ("CUDA out of memory", 'contains Saved or "out of memory"', "failed"),
        ("Saved the model", 'contains Saved or "out of memory"', "met"),
        ("all done", "matches /error|done/", "met"),
        ("12 passed, 0 failed", 'contains "0 failed"', "met"),
        ("the room is ready", "contains room", "met"),
    ],
)
async def test_finding_an_error_is_bad_news(watch, tmp_path, line, until, verdict):
    (tmp_path / "train.log").write_text(f"{line}\n")
    assert (await watch("file", "train.log", until)()).verdict == verdict


@pytest.mark.parametrize("back", ["\r", "\x1b[2K\x1b[G", "\n\x1b[A", "\b" * 11])
async def test_an_error_that_a_progress_bar_draws_over_is_found(watch, log, back):
    new = watch("file", log, "contains OOM from now on")
    await new()
    log.write_text(f"rank 3: OOM{back} 45%|###       |\n")
    whole = watch("file", log, "contains OOM"), watch("command", f"cat {log}", "says OOM")
    for look in (new, *whole):
        assert (await look()).summary.endswith("in the line “rank 3: OOM”.")
    assert (await watch("file", log, "no longer contains OOM")()).verdict == "met"
