import pytest

from tests.support.waiting import until


@pytest.fixture
def database_url(postgres_url):
    return postgres_url


@pytest.fixture
async def join(world):
    """Starts a second node beside `world`, which holds the outbox and the connection."""
    others = []

    async def join(host="there"):
        others.append(await world.another_node(host))
        await until(lambda: others[-1].ctx.node in world.ctx.db.membership.living)
        return others[-1]

    yield join
    for other in others:
        await other.go_down()
