import pytest
from pytest import approx

from core.model.estimates import Tracker, next_look, outlook_from
from core.ports.jobs import Outlook, Output

MINUTE = 60
SILENT = Output("", None)
RANGE = (60, 86400)


def follow(tracker, lines):
    """Show the tracker each (minute, line) as it is printed, and return its last outlook."""
    return [tracker.observe(at * MINUTE, Output(line, at * MINUTE)) for at, line in lines][-1]


def test_with_no_evidence_there_is_no_estimate():
    assert Tracker(0, []).observe(4 * MINUTE, SILENT) == Outlook("4 min gone, no estimate yet")


def test_earlier_runs_give_the_time_left_and_one_odd_run_does_not_sway_it():
    outlook = Tracker(0, [18 * MINUTE, 90 * MINUTE, 17 * MINUTE]).observe(4 * MINUTE, SILENT)
    assert outlook == Outlook("usually 18 min, 4 gone", seconds_left=14 * MINUTE)


def test_a_run_past_its_usual_time_looks_to_the_longer_runs_and_then_gives_up():
    tracker = Tracker(0, [600, 600, 1500])
    assert tracker.observe(900, SILENT).seconds_left == 600
    assert tracker.observe(1600, SILENT).seconds_left is None


def test_a_first_look_in_mid_run_estimates_from_the_start():
    outlook = follow(Tracker(0, []), [(18, "table 30/40")])
    assert outlook == Outlook("30 of 40 after 18 min", 0.75, approx(6 * MINUTE))


def test_a_job_that_slows_down_gets_longer_than_its_average_says():
    lines = [(n, f"{n * 5}%") for n in range(1, 11)] + [(10 + n, f"{50 + n}%") for n in range(11)]
    assert follow(Tracker(0, []), lines).seconds_left > 1.4 * (40 / 3 * MINUTE)


def test_one_slow_step_is_not_a_change_of_pace():
    lines = [(n, f"{n}/20") for n in range(1, 10)] + [(20, "10/20")]
    assert follow(Tracker(0, []), lines).seconds_left == approx(20 * MINUTE)


def test_rate_and_earlier_runs_are_weighed_together():
    outlook = follow(Tracker(0, [40 * MINUTE]), [(10, "50%")])
    assert outlook == Outlook("50% after 10 min, usually 40 min", 0.5, approx(20 * MINUTE))


def test_a_meter_that_starts_again_is_timed_from_there():
    outlook = follow(Tracker(0, []), [(30, "100%"), (31, "0%"), (32, "25%")])
    assert outlook.seconds_left == approx(3 * MINUTE)


@pytest.mark.parametrize("line", ["99%", "100%"])
def test_a_meter_stuck_near_its_end_stops_promising(line):
    tracker = Tracker(0, [])
    follow(tracker, [(n / 10, f"{n}%") for n in range(1, 99)] + [(10, line)])
    assert tracker.observe(12 * MINUTE, Output(line, 10 * MINUTE)).seconds_left is None


def test_progress_is_remembered_when_it_scrolls_out_of_sight():
    assert follow(Tracker(0, []), [(1, "10/40"), (2, "a long warning")]).fraction == 0.25


@pytest.mark.parametrize(
    ("printed_at", "earlier", "now", "stalled_for"),
    [
        ([1, 2, 3, 4], [], 8, None),
        ([1, 2, 3, 4], [], 10, 6),
        ([10, 20, 30, 40], [], 60, None),
        ([10, 20, 30, 40], [], 75, 35),
        ([1, 2, 3, 4], [60], 60, None),
        ([1, 2, 3, 4], [60], 80, 76),
        ([1], [], 10, None),
        ([1], [], 20, 19),
    ],
)
def test_a_stall_is_a_silence_that_is_unusual_for_this_job(printed_at, earlier, now, stalled_for):
    tracker = Tracker(0, [run * MINUTE for run in earlier])
    follow(tracker, [(at, "working") for at in printed_at])
    outlook = tracker.observe(now * MINUTE, Output("working", printed_at[-1] * MINUTE))
    assert outlook.stalled_for == (stalled_for and stalled_for * MINUTE)


def test_a_job_that_never_printed_never_stalls():
    assert Tracker(0, [60]).observe(86400, SILENT).stalled_for is None


def test_a_clock_set_back_gives_no_negative_time():
    outlook = follow(Tracker(600, []), [(20, "10%"), (5, "20%"), (6, "30%")])
    assert outlook.seconds_left == approx(7 * MINUTE)


def test_a_watch_is_estimated_from_its_fraction_or_from_earlier_runs():
    assert outlook_from(300, 0.25, []) == Outlook("25% after 5 min", 0.25, 900)
    assert outlook_from(300, 0, [720]).seconds_left == 420
    assert outlook_from(0, None, []).seconds_left is None


def test_the_next_look_comes_a_little_after_the_expected_end():
    assert next_look(400, Outlook("", seconds_left=600), RANGE) == 700
    assert next_look(5, Outlook("", seconds_left=1), RANGE) == 60
    assert next_look(5, Outlook("", seconds_left=1e6), RANGE) == 86400


def test_without_an_estimate_twelve_looks_start_at_the_minimum_and_cover_days():
    delays = []
    for _ in range(12):
        delays.append(next_look(sum(delays), None, RANGE))
    assert delays[:3] == [60, 120, 360]
    assert sum(delays) > 2 * 86400
