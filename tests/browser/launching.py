"""The system's own browsers. Playwright downloads none."""

import shutil
import socket
from contextlib import asynccontextmanager

from tests.support.programs import missing


@asynccontextmanager
async def chromium(playwright):
    path = _find("chromium", "chromium-browser", "google-chrome")
    flags = ["--disable-gpu", "--disable-quic", "--use-fake-device-for-media-stream"]
    # A context can be told the same, but then it gets no service worker from the tests' nginx.
    flags.append("--ignore-certificate-errors")
    async with await playwright.chromium.launch(executable_path=path, args=flags) as browser:
        yield browser


@asynccontextmanager
async def firefox(playwright):
    """This channel drives an unpatched Firefox, over WebDriver BiDi."""
    path = _find("firefox-esr", "firefox")
    # Loopback takes no proxy. All that Firefox would fetch from elsewhere ends at this closed port.
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        preferences = {
            "network.proxy.type": 1,
            "network.proxy.failover_direct": False,
            "network.proxy.allow_bypass": False,
            **{f"network.proxy.{kind}": "127.0.0.1" for kind in ("http", "ssl")},
            **{f"network.proxy.{kind}_port": closed.getsockname()[1] for kind in ("http", "ssl")},
            "media.navigator.streams.fake": True,
            "media.navigator.permission.disabled": True,
            # With no screen it finds no mouse. This stands for one that is fine and can hover.
            "ui.primaryPointerCapabilities": 6,
            "ui.allPointerCapabilities": 6,
        }
        async with await playwright.firefox.launch(
            channel="moz-firefox", executable_path=path, firefox_user_prefs=preferences
        ) as browser:
            yield browser


LAUNCHERS = {"chromium": chromium, "firefox": firefox}


def _find(*names):
    return next(filter(None, map(shutil.which, names)), None) or missing(
        f"{names[0]} is not on PATH"
    )
