"""What the page marks as unread of a conversation on a platform."""

from core.api import unread
from tests.support.world import BEN


async def test_only_an_operators_ping_is_unread_until_an_operator_writes(world):
    async def count():
        return sum(len(each.message_ids) for each in (await unread.listed(world.ctx)).conversations)

    await world.start()
    await world.say("remind me in 1 hour to stretch", who=BEN)
    await world.say("remind me in 2 hours to deploy")
    await world.skip(3600)
    assert (world.last.pinged, await count()) == (["ben"], 0)
    await world.skip(3600)
    assert (world.last.pinged, await count()) == (["ada"], 1)
    await world.say("remind me in 1 hour to eat", who=BEN)
    assert await count() == 1
    await world.say("remind me in 1 hour to check")
    assert await count() == 0
