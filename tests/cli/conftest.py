import pytest

from tests.cli.terminal import Terminal
from tests.support.chat import stand_in


@pytest.fixture
async def terminal(tmp_path):
    terminal = Terminal(tmp_path)
    yield terminal
    await terminal.close()


@pytest.fixture
async def telegram(terminal):
    """Set up, with nobody allowed."""
    async with stand_in("telegram") as chat:
        terminal.env |= chat.env("")
        yield chat
        await terminal.close()
