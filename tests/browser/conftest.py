from contextlib import AsyncExitStack

import pytest
import pytest_asyncio
from playwright.async_api import async_playwright, expect

from tests.browser.launching import LAUNCHERS
from tests.browser.visiting import TIMEOUT_MS, Visit, fixture
from tests.support.model import ScriptedModel
from tests.support.service import serving


@pytest_asyncio.fixture(scope="session", loop_scope="session")
async def playwright():
    expect.set_options(timeout=TIMEOUT_MS)
    async with async_playwright() as playwright:
        yield playwright


@pytest_asyncio.fixture(scope="session", loop_scope="session")
async def browser(playwright, pytestconfig):
    async with LAUNCHERS[pytestconfig.getoption("browser")](playwright) as browser:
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
