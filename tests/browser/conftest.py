from contextlib import AsyncExitStack

import pytest
import pytest_asyncio

from tests.browser.visiting import Visit, chromium
from tests.support.model import ScriptedModel
from tests.support.nginx import Nginx
from tests.support.service import serving

# One browser serves all of these tests, so they share its event loop.
fixture = pytest_asyncio.fixture(loop_scope="session")


@pytest_asyncio.fixture(scope="session", loop_scope="session")
async def browser():
    async with chromium() as browser:
        yield browser


@pytest.fixture
def size():
    return "desktop"


@fixture
async def model():
    async with ScriptedModel() as model:
        yield model


@fixture
async def stack():
    async with AsyncExitStack() as stack:
        yield stack


@fixture
async def nginx(stack, tmp_path):
    return await stack.enter_async_context(Nginx(tmp_path / "nginx"))


@fixture
async def device(browser, size, stack):
    """Opens a browser that is not signed in. Any error on its page fails the test."""
    visits = []

    async def begin(**options):
        visits.append(await Visit.begin(browser, size, **options))
        stack.push_async_callback(visits[-1].page.context.close)
        return visits[-1]

    yield begin
    assert [fault for visit in visits for fault in visit.faults] == []


@fixture
async def start(device, stack, tmp_path):
    """Starts the service and signs a browser in."""

    async def start(model=None, agents=(), **settings):
        if agents:
            (tmp_path / "home").mkdir()
            tables = "".join(f"[agents.{name}]\n" for name in agents)
            (tmp_path / "home" / "agents.toml").write_text(tables)
        api = await stack.enter_async_context(serving(tmp_path, model, **settings))
        visit = await device()
        await visit.sign_in(api)
        return visit

    return start
