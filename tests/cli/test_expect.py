import aiohttp


async def test_expect_prints_only_the_url_and_needs_a_service_that_lasts(terminal):
    assert "not running" in (await terminal.run("expect", "the export")).err
    await terminal.serve()
    made = await terminal.run("expect", "the", "export", "--every", "24h")
    assert "Other machines cannot reach it" in made.err
    async with aiohttp.request("GET", made.out.strip()) as response:
        assert await response.text() == "OK"
    assert "heartbeat" in (await terminal.run("list")).out
    assert "not a length of time" in (await terminal.run("expect", "it", "--within", "soon")).err
