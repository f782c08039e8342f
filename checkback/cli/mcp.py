"""`checkback mcp`."""

import asyncio

from checkback.mcp_server.stdio import serve_stdio


def mcp() -> None:
    """Give an agent that runs elsewhere durable jobs, watches, reminders and posts, over stdio.

    For Claude Code: claude mcp add checkback -- checkback mcp
    """
    asyncio.run(serve_stdio())
