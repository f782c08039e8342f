from contextlib import AsyncExitStack

import aiohttp
import pytest

from tests.support.model import ScriptedModel
from tests.support.service import serving


@pytest.fixture
async def api(tmp_path):
    async with serving(tmp_path) as api:
        yield api


@pytest.fixture
async def chat(api):
    return await api.new_chat()


@pytest.fixture
async def model():
    async with ScriptedModel() as model:
        yield model


@pytest.fixture
async def browser():
    """Opens a client that keeps cookies and sends the page's Origin, signed in by default."""
    async with AsyncExitStack() as stack:

        async def open_browser(api, signed_in=True):
            jar, headers = aiohttp.CookieJar(unsafe=True), {"Origin": api.url}
            http = aiohttp.ClientSession(api.url, cookie_jar=jar, headers=headers)
            await stack.enter_async_context(http)
            if signed_in:
                code = (await api.service.sign_in_link()).partition("#code=")[2]
                assert (await http.post("/api/session", json={"code": code})).status == 201
            return http

        yield open_browser
