"""Telegram's stand-in."""

import pytest

from tests.support.telegram import StandIn


@pytest.fixture
async def chat():
    async with StandIn() as chat:
        yield chat
    assert chat.violations == []
