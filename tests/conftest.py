import logging
import shutil
import zlib

import pytest
from hypothesis import HealthCheck, settings

from storage.engines import open_engine
from storage.schema import migrate
from tests.support.postgres import Postgres, find_programs
from tests.support.programs import missing
from tests.support.world import World

# Hypothesis would fail a test whose examples come slowly, as they do on a loaded machine.
settings.register_profile("patient", suppress_health_check=[HealthCheck.too_slow])
settings.load_profile("patient")


def pytest_addoption(parser):
    parser.addoption(
        "--all-postgres", action="store_true", help="Run every engine test on PostgreSQL too."
    )


def pytest_collection_modifyitems(config, items):
    """Engine tests take twice as long on PostgreSQL, so a fixed quarter of them runs there."""

    def is_left_out(item):
        chosen = item.callspec.params if hasattr(item, "callspec") else {}
        repeats = chosen.get("database_url") == "postgres" and item.path.parent.name == "engine"
        return repeats and zlib.crc32(item.name.encode()) % 4

    if not config.getoption("all_postgres"):
        config.hook.pytest_deselected(items=list(filter(is_left_out, items)))
        items[:] = [item for item in items if not is_left_out(item)]
    # Those that ask for more time go first, or the other workers might end long before them.
    items.sort(key=lambda item: item.get_closest_marker("timeout") is None)


@pytest.fixture(scope="session")
def postgres():
    programs = find_programs()
    if programs is None:
        missing("PostgreSQL is not installed: there is no initdb")
    with Postgres(programs) as server:
        yield server


@pytest.fixture
def postgres_url(postgres):
    url = postgres.create()
    yield url
    postgres.drop(url)


@pytest.fixture(scope="session")
def sqlite_template(tmp_path_factory):
    path = tmp_path_factory.mktemp("template") / "checkback.db"
    engine = open_engine(f"sqlite:///{path}", writer=True)
    migrate(engine)
    engine.dispose()
    return path


@pytest.fixture
def sqlite_url(tmp_path, sqlite_template):
    return f"sqlite:///{shutil.copy(sqlite_template, tmp_path)}"


@pytest.fixture(params=["sqlite", "postgres"])
def database_url(request):
    """A database with the tables and no rows. `-k 'not postgres'` leaves out the second."""
    return request.getfixturevalue(f"{request.param}_url")


@pytest.fixture
async def world(tmp_path, database_url, caplog):
    world = World(tmp_path, database_url)
    yield world
    await world.go_down()
    crashes = [r for r in caplog.get_records("call") if r.levelno >= logging.ERROR and r.exc_info]
    assert [record.getMessage() for record in crashes] == []
