"""Programs that some tests need. `.ci/run` installs them all."""

import os

import pytest


def missing(why):
    """Skips the test, or fails it in CI, where a skip would hide it."""
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(why)
