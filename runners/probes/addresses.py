"""Which network addresses a person who is not an operator may have the service look at."""

import socket
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

_NAT64 = ip_network("64:ff9b::/96")
_GLOBAL_UNICAST = ip_network("2000::/3")
# Python calls these global, in some versions or in all. The last is Azure's host agent.
_NOT_PUBLIC = [ip_network(n) for n in ("192.0.0.0/24", "192.88.99.0/24", "168.63.129.16/32")]
_LOCAL_NAMES = (".localhost", ".local", ".internal", ".home.arpa")


def is_public(address: str) -> bool:
    """Whether this is an address on the open internet. Anything unreadable is not."""
    try:
        value = ip_address(address)
    except ValueError:
        return False
    if isinstance(value, IPv6Address):
        carried = IPv4Address(value.packed[-4:]) if value in _NAT64 else None
        if carried := carried or value.ipv4_mapped or value.sixtofour:
            return is_public(str(carried))
        return value in _GLOBAL_UNICAST and value.is_global
    return value.is_global and not value.is_multicast and not any(value in n for n in _NOT_PUBLIC)


def is_plainly_private(host: str) -> bool:
    """Whether a URL's host shows, with no look-up, that it is not public."""
    host = host.lower().rstrip(".")
    if ":" in host:
        return not is_public(host)
    with suppress(OSError, ValueError):  # reads 2130706433, 0x7f.1 and 0177.0.0.1 as sockets do
        return not is_public(socket.inet_ntoa(socket.inet_aton(host)))
    return f".{host}".endswith(_LOCAL_NAMES)
