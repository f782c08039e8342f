"""`checkback mcp`."""

import asyncio

from checkback.mcp_server.stdio import serve_stdio


def mcp() -> None:
    """Give an agent that runs elsewhere durable jobs, watches, reminders and posts, over stdio.

    `checkback setup claude-code` and `checkback setup codex` install it, with their hooks.
    """
    asyncio.run(serve_stdio())
