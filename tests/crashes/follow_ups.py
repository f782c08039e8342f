"""What people and programs do about a piece of work once it has been acknowledged."""

import asyncio
from contextlib import suppress

import aiohttp

from tests.crashes.agent import CALLBACK_URL
from tests.crashes.work import Kind, Role, calls_a_second_person, number_of

_BEFORE_THE_CAUSE = 0.5  # so that a report which does not wait for its cause shows as early
_BETWEEN_RUNS = 3.0  # longer than a heartbeat's grace time


class FollowUps:
    def __init__(self, record, workdir):
        self._record = record
        self._workdir = workdir

    async def see_through(self, work):
        follow_up = {
            Kind.TEAM: self._join_in,
            Kind.WATCH: self._write_file,
            Kind.CALLBACK: self._call_back,
            Kind.HEARTBEAT: self._go_down_and_recover,
        }.get(work.request.kind)
        if follow_up:
            await follow_up(work, await work.post(Role.ACKNOWLEDGEMENT))

    async def _join_in(self, work, _):
        """A teammate follows the wait, and has the agent look at it."""
        name, teammate = work.request.name, work.seat.teammate
        second = f" 0 times to {teammate.name}" * calls_a_second_person(name)
        for words in (f"follow {name}", f"escalate 1s{second}", f"now {name}"):
            await work.say(f"checkin {words}", teammate)

    async def _write_file(self, work, _):
        name = work.request.name
        await self._note_cause(work)
        (self._workdir / f"{name}.log").write_text(f"{name} is complete\n")

    async def _call_back(self, work, acknowledgement):
        url = CALLBACK_URL.search(acknowledgement.text)[0]
        await self._report(f"{url}/start")
        await self._note_cause(work)
        await self._report(f"{url}/0", f"{work.request.name} is complete")

    async def _go_down_and_recover(self, work, acknowledgement):
        name, url = work.request.name, CALLBACK_URL.search(acknowledgement.text)[0]
        await self._report(url)
        await self._note_cause(work)
        if number_of(name) % 2:
            await self._report(f"{url}/fail")
        else:
            await self._start_and_never_end(work, url)
        await work.post(Role.REPORT)
        await self._report(url)
        await work.post(Role.RECOVERY)
        await work.say(f"checkin cancel {name}")

    async def _start_and_never_end(self, work, url):
        """A report that was due while the service was down is no miss, so runs keep starting."""
        while not work.find(Role.REPORT):
            await self._report(f"{url}/start")
            with suppress(TimeoutError):
                await asyncio.wait_for(work.post(Role.REPORT), _BETWEEN_RUNS)

    async def _note_cause(self, work):
        await asyncio.sleep(_BEFORE_THE_CAUSE)
        self._record.causes[work.request.name] = len(work.seat.chat.posts)

    async def _report(self, url, output=""):
        """Like `curl --retry`, it repeats a report whose answer it did not get."""
        while True:
            with suppress(aiohttp.ClientError):
                async with aiohttp.request("POST", url, data=output) as reply:
                    if reply.status != 200:
                        self._record.troubles.append(f"turned away: {url} with {reply.status}")
                    return
            await asyncio.sleep(0.2)
