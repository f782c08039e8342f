import pytest

from tests.cli.terminal import Terminal
from tests.support.model import ScriptedModel


@pytest.fixture
async def terminal(tmp_path):
    terminal = Terminal(tmp_path)
    yield terminal
    await terminal.close()


@pytest.fixture
async def model():
    async with ScriptedModel() as model:
        yield model
