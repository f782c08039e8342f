"""Two sites on loopback, in a process of their own. One answers 503, and the other never answers.

It prints their ports. When its input ends, it prints when each path was asked for.
"""

import asyncio
import json
import sys
import time
from collections import defaultdict
from contextlib import closing, suppress
from functools import partial

from checkback.open_files import raise_open_file_limit

_ANSWER = b"HTTP/1.1 503 Service Unavailable\r\nContent-Length: 0\r\n\r\n"


async def main() -> None:
    asked = defaultdict(list)

    async def take(hangs: bool, request: asyncio.StreamReader, out: asyncio.StreamWriter) -> None:
        with closing(out), suppress(OSError, asyncio.IncompleteReadError):
            asked[(await request.readuntil(b"\r\n\r\n")).split()[1].decode()].append(time.time())
            if hangs:
                await request.read()
            else:
                out.write(_ANSWER)

    sites = [await asyncio.start_server(partial(take, h), "127.0.0.1") for h in (False, True)]
    print(*(site.sockets[0].getsockname()[1] for site in sites), flush=True)
    await asyncio.to_thread(sys.stdin.read)
    print(json.dumps(asked))


if __name__ == "__main__":
    raise_open_file_limit()
    asyncio.run(main())
