"""Ports for servers that must be told theirs beforehand, or that come back on the same one."""

import socket
from contextlib import suppress

# The kernel hands out ports from 32768 on, so it gives none of these away while its server is down.
_PORTS = range(20000, 32768)
_claims = []


def own_port():
    """A free port on loopback that no other test gets for as long as this process lives."""
    for port in _PORTS:
        # Holding its UDP twin tells the other workers that it is taken.
        claim = socket.socket(type=socket.SOCK_DGRAM)
        with suppress(OSError):
            claim.bind(("127.0.0.1", port))
            socket.create_server(("127.0.0.1", port)).close()
            _claims.append(claim)
            return port
        claim.close()
    raise OSError(f"No port is free in {_PORTS}")
