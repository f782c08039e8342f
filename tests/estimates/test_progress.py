import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.parsing.progress import read_progress


@pytest.mark.parametrize(
    ("output", "fraction", "words"),
    [
        ("Progress: 45%", 0.45, "45%"),
        ("upload 12,5 % done", 0.125, "12%"),
        ("Downloading...45%", 0.45, "45%"),
        ("migrated 12/40 tables", 0.3, "12 of 40"),
        ("Table 12 of 40.", 0.3, "12 of 40"),
        ("progress:12/40", 0.3, "12 of 40"),
        ("1,200 / 4,000 rows", 0.3, "1,200 of 4,000"),
        ("10 of 40 remaining", 0.75, "30 of 40"),
        ("Step 3/12 : RUN make", 0.25, "3 of 12"),
        ("12/25 14:02:11 copied 3/4 files", 0.75, "3 of 4"),
        ("2026-12-25 14:02:11,100 INFO 5/20 done, CPU 93%", 0.25, "5 of 20"),
        ("step 30/40 loss 0.31", 0.75, "30 of 40"),
        (" 45%|████▌     | 450/1000 [00:09<00:11, 49.8it/s]", 0.45, "450 of 1,000"),
        ("tests/test_cpu.py ..F.s                    [ 62%]", 0.62, "62%"),
        ("test_a.py::test_share[50%] PASSED          [ 10%]", 0.1, "10%"),
        ("[12/48] Building C object src/1/2.o", 0.25, "12 of 48"),
        ("[ 37%] Building C object a.o\nwarning: unused variable", 0.37, "37%"),
        ("  1,238,099  14%  146.38kB/s    0:00:08 (xfr#5, to-chk=169/396)", 0.14, "14%"),
        (" 23 40.0M   23 9472k    0     0  3071k      0  0:00:13  0:00:03  0:00:10", 0.23, "23%"),
        ("  3050K .......... .......... 61% 11.2M 3s", 0.61, "61%"),
        ("Receiving objects:  50% (200/400), 1.2 MiB | 2 MiB/s", 0.5, "200 of 400"),
        ("a3ed95caeb02: Downloading  512MB/2GB", 0.25, "25%"),
        ("   ━━━━━━━━━━ 12.5/50.0 MB 3.1 MB/s eta 0:00:12", 0.25, "25%"),
        (" 3/12 Test  #3: parser ....   Passed    0.01 sec", 0.25, "3 of 12"),
        ("Epoch 3/10\n 50/100 [=====>....] - loss: 0.3", 0.25, "epoch 3 of 10"),
        ("1/4\n2/4\nstill going", 0.5, "2 of 4"),
    ],
)
def test_progress_is_read_as_programs_print_it(output, fraction, words):
    progress = read_progress(output)
    assert (progress.fraction, progress.words) == (pytest.approx(fraction), words)


@pytest.mark.parametrize(
    "output",
    [
        "",
        "12/25/2026 started",
        "2026/12/25 started",
        "Released on 12/25",
        "expires 03/2027",
        "GET /api/1/20 HTTP/1.1",
        "wrote out/12/40.png",
        "route 10.0.0.0/24",
        "GET /a%20b?q=10%25",
        "3 packets transmitted, 0 received, 100% packet loss",
        "CPU 93%",
        "cpu_usage=93% mem: 40%",
        "93% CPU",
        "Memory: 2GB/8GB",
        "val_accuracy: 91.2%",
        "Total coverage: 85%",
        "TOTAL     1200    60    95%",
        "/dev/sda1   50G   20G   30G  40% /",
        "web-5d9c   1/2     Running   0   3m",
        "  adding: a.txt (deflated 63%)",
        "Retrying (attempt 2 of 5)",
        "open 24/7",
        "grew by 250%",
        "0/0",
    ],
)
def test_other_numbers_are_not_progress(output):
    assert read_progress(output) is None


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*"0179/%,.[]| \n٣", " of ", "MB", "epoch "]), max_size=30))
def test_any_output_gives_a_fraction_or_nothing(pieces):
    progress = read_progress("".join(pieces))
    assert progress is None or 0 <= progress.fraction <= 1
