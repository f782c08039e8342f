"""Which findings are bad news."""

import pytest

from runners.probes.trouble import find_trouble

TROUBLE = [
    *("FAILED", "OUT_OF_MEMORY", "TIMEOUT", "CANCELLED by 1000", "NODE_FAIL", "PREEMPTED"),
    *("DEADLINE", "OOMKilled", "10 errors", "rank 0 failed", "KeyError: 0", "Error: 0 bytes read"),
    *("0 errors, 2 failures", '{"error": "no disk"}', "failed: 0.5 of the shards", "errors=03"),
    *("rolled back", "UPDATE_ROLLBACK_COMPLETE"),
]
FINE = [
    *("COMPLETED", "Build finished with 0 errors", "no failures", "12 passed, 0 failed"),
    *("Failures: 0, Errors: 0", "ok=3 failed=0 skipped=1", "0 Error(s)", "No tests failed."),
    *('{"error": null, "errors": [], "failed_jobs": 0, "timeout": 30}', "the deadline is Monday"),
]


def test_trouble_is_told_from_its_denial():
    assert [text for text in TROUBLE + FINE if find_trouble(text)] == TROUBLE


@pytest.mark.parametrize(("end", "verdict"), [("TIMEOUT", "failed"), ("COMPLETED", "met")])
async def test_what_a_source_says_instead_decides(watch, site, tmp_path, end, verdict):
    gone = "no longer says PENDING or RUNNING"
    looks = [watch("command", "cat state", gone), watch("file", "state", gone)]
    for until in (gone, "changes", "state is no longer RUNNING", "state changes"):
        looks.append(watch("url", site.url(), until))
    for state, expected in [("RUNNING", "not_yet"), (end, verdict)]:
        (tmp_path / "state").write_text(f"{state}\nCOMPLETED\n")
        site.serve({"state": state, "error": None})
        readings = [await look() for look in looks]
        assert {reading.verdict for reading in readings} == {expected}
    assert verdict == "met" or all(end in reading.summary for reading in readings)


@pytest.mark.parametrize(("end", "verdict"), [("failed", "failed"), ("passed", "met")])
async def test_what_a_long_page_said_all_along_is_no_trouble(watch, site, end, verdict):
    look = watch("url", site.url(), "no longer says running")
    for state, expected in [("running", "not_yet"), (end, verdict)]:
        page = f"{'<p>menu' * 99}<p>Build 8 {state}<p>Build 7 failed"
        site.serve(page, content_type="text/html")
        assert (await look()).verdict == expected


async def test_a_log_that_stops_at_an_error_is_bad_news(watch, tmp_path, clock):
    (tmp_path / "a.log").write_text("step 1\nKilled\n")
    look = watch("file", "a.log", "stops changing for 1m")
    await look()
    clock.advance(60)
    assert (await look()).verdict == "failed"


@pytest.mark.parametrize("command", ["cat queue", "grep 77 queue"])
async def test_empty_output_counts_only_once_the_text_has_been_there(watch, tmp_path, command):
    look = watch("command", command, "no longer says RUNNING")
    for text, verdict in [("", "broken"), ("77 RUNNING", "not_yet"), ("", "met")]:
        (tmp_path / "queue").write_text(text)
        assert (reading := await look()).verdict == verdict
    assert reading.summary.endswith("is now empty, which does not show how the work ended.")


async def test_a_watch_for_an_error_waits_past_its_denials(watch, tmp_path):
    log, look = tmp_path / "a.log", watch("file", "a.log", "contains error or failed")
    log.write_text("Build finished with 0 errors\n12 passed, 0 failed\n")
    assert (await look()).verdict == "not_yet"
    assert (await watch("file", "a.log", r"matches /\d+ errors/")()).verdict == "met"
    log.write_text(f"{log.read_text()}0 errors, but rank 0 failed\n")
    reading = await look()
    assert (reading.verdict, "rank 0 failed" in reading.summary) == ("failed", True)
