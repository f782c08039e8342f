import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from bridges.downloads import download
from core.ports.bridge import BadRequest, RetryAfter


async def echo(request):
    return web.Response(text=request.headers["Authorization"])


async def endless(request):
    response = web.StreamResponse()
    await response.prepare(request)
    while True:
        await response.write(bytes(2**16))


async def refuse(request):
    return web.Response(status=int(request.match_info["status"]))


async def cut_short(request):
    response = web.StreamResponse(headers={"Content-Length": "100"})
    await response.prepare(request)
    await response.write(b"half")
    request.transport.close()
    return response


@pytest.fixture
async def url():
    app = web.Application()
    app.router.add_get("/echo", echo)
    app.router.add_get("/endless", endless)
    app.router.add_get("/cut-short", cut_short)
    app.router.add_get("/{status}", refuse)
    async with TestServer(app) as server:
        yield lambda path: f"{server.make_url(path)}?signature=secret"


async def test_a_file_of_exactly_the_limit_is_fetched_with_the_given_headers(url):
    assert await download(url("/echo"), {"Authorization": "Bearer x"}, limit=8) == b"Bearer x"


async def test_a_file_of_unstated_size_is_dropped_at_the_limit(url):
    with pytest.raises(BadRequest, match="larger than 1 MB"):
        await download(url("/endless"), limit=2**20)


@pytest.mark.parametrize(
    ("path", "error"),
    [("/404", BadRequest), ("/429", RetryAfter), ("/503", RetryAfter), ("/cut-short", RetryAfter)],
)
async def test_a_failure_says_whether_to_try_again_and_keeps_the_address_private(url, path, error):
    with pytest.raises(error) as raised:
        await download(url(path))
    assert "secret" not in str(raised.value)
