"""What the four platforms' folders share."""

import subprocess
import sys
from pathlib import Path

import pytest

import bridges
from bridges.errors import seconds_in
from bridges.validation import is_url
from tests.support.chat import PLATFORMS

ROOT = Path(bridges.__file__).parent
SDKS = {
    "slack_sdk",
    "slack_bolt",
    "telegram",
    "discord",
    "google.auth",
    "googleapiclient",
    "httplib2",
}


def test_naming_the_platforms_loads_no_sdk():
    packages = [f"bridges.{name}" for name in PLATFORMS]
    imports = "; ".join(f"import {package}" for package in packages)
    code = f"import sys; sys.path[:0] = sys.argv[1:]; {imports}; print(*sys.modules)"
    output = subprocess.check_output([sys.executable, "-I", "-c", code, ROOT.parent], text=True)
    assert set(output.split()) & {*packages, *SDKS} == set(packages)


@pytest.mark.parametrize(
    ("text", "scheme", "valid"),
    [
        ("https://chat.example/api/?v=1", "http", True),
        ("http://[::1]:8080", "http", True),
        ("wss://gateway.example/", "ws", True),
        ("https://gateway.example/", "ws", False),
        ("chat.example/api", "http", False),
        ("https://", "http", False),
        ("https://chat.example:65536", "http", False),
        ("https://chat.example/a b", "http", False),
    ],
)
def test_an_address_needs_its_scheme_a_host_and_a_possible_port(text, scheme, valid):
    assert is_url(text, scheme) is valid


def test_only_a_number_in_retry_after_is_a_pause():
    headers = ["7", "0.25", "Fri, 25 Dec 2026 14:32:00 GMT", "inf", "-1", "", None]
    assert [seconds_in(header) for header in headers] == [7, 0.25, None, None, None, None, None]
