import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.parsing.terminal import last_lines, render


@pytest.mark.parametrize(
    ("raw", "shown"),
    [
        (b"\x1b[1;31mred\x1b[0m\x1b(B\n", "red"),
        (b"one\r\ntwo\r\n", "one\ntwo"),
        (b" 10%\r 50%\r100%\r", "100%"),
        (b"downloading\x1b[2K\x1b[1Gdone", "done"),
        (b"top\na 1\nb 1\n\x1b[2Aa 2\nb 2\n", "top\na 2\nb 2"),
        (b"\x1b]8;;https://example.com\x1b\\link\x1b]8;;\x1b\\ \x1b]0;title\x07", "link"),
        (b"a\x00b\x07 \xff \xe2\x9c\x93\tc", "ab � ✓\tc"),
        (b"work |\b/\b-\bdone", "work done"),
        (b"cut off \x1b[3", "cut off"),
    ],
)
def test_output_reads_as_a_terminal_left_it(raw, shown):
    assert render(raw) == shown


@pytest.mark.parametrize(
    ("limit", "kept"),
    [(13, "one\ntwo\nthree"), (9, "two\nthree"), (8, "three"), (3, "ree"), (0, "")],
)
def test_only_a_line_that_alone_is_too_long_is_cut(limit, kept):
    assert last_lines("one\ntwo\nthree", limit) == kept


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([b"\x1b", b"\x1b[", b"A", b"\r", b"\b"]) | st.binary(max_size=3)))
def test_no_bytes_leave_a_control_character(pieces):
    assert all(c >= " " or c in "\n\t" for c in render(b"".join(pieces)))
