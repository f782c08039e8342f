import logging

import pytest

from tests.support.world import World


@pytest.fixture
async def world(tmp_path, database_url, caplog):
    world = World(tmp_path, database_url)
    yield world
    await world.go_down()
    crashes = [r for r in caplog.get_records("call") if r.levelno >= logging.ERROR and r.exc_info]
    assert [record.getMessage() for record in crashes] == []
