"""The kinds of Google Chat app, for tests that must hold on several."""

import pytest

APPS = {
    "classic": {},
    "classic by URL": {"url_audience": True},
    "classic by Pub/Sub": {"pull": True},
    "add-on": {"add_on": True},
    "add-on by Pub/Sub": {"add_on": True, "pull": True},
}
every_app = pytest.mark.parametrize("chat", APPS, indirect=True)
both_shapes = pytest.mark.parametrize("chat", ["classic", "add-on"], indirect=True)
