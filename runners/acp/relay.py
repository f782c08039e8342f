"""Joins its standard streams to a socket, on which a turn serves Checkback's tools.

    python -I -m runners.acp.relay SOCKET

An agent starts this as an MCP server, since that is the one transport that all of them have.
"""

import os
import socket
import sys
import threading


def main(path: str) -> None:
    with socket.socket(socket.AF_UNIX) as turn:
        turn.connect(path)

        def pass_on_requests() -> None:
            while chunk := os.read(sys.stdin.fileno(), 1 << 16):
                turn.sendall(chunk)
            turn.shutdown(socket.SHUT_WR)

        threading.Thread(target=pass_on_requests, daemon=True).start()
        while chunk := turn.recv(1 << 16):
            sys.stdout.buffer.write(chunk)
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    main(sys.argv[1])
