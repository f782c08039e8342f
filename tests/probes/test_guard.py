"""Addresses are judged as values. The only server that is ever contacted is the test's own."""

import pytest

from runners.probes import web
from runners.probes.addresses import is_plainly_private, is_public


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1"),
        *("0.0.0.0", "224.0.0.1", "255.255.255.255", "192.0.0.8", "198.18.0.1", "nonsense"),
        *("::", "::1", "fe80::1%lo", "fc00::1", "fec0::1", "ff0e::1", "::127.0.0.1"),
        *("::ffff:127.0.0.1", "::ffff:a00:1", "64:ff9b::a00:1", "2002:7f00:1::", "2001::1"),
    ],
)
def test_an_address_inside_is_not_public_however_it_is_wrapped(address):
    assert not is_public(address)


@pytest.mark.parametrize("address", ["93.184.216.34", "2606:2800::1", "64:ff9b::5db8:d822"])
def test_an_address_on_the_internet_is_public(address):
    assert is_public(address)
    assert not is_plainly_private(address)


def test_a_host_can_show_that_it_is_private_with_no_look_up():
    hosts = ["2130706433", "0x7f.1", "0177.0.0.1", "127.1", "LOCALHOST.", "a.localhost", "::1"]
    assert [host for host in hosts if not is_plainly_private(host)] == []
    assert not is_plainly_private("notlocalhost")


@pytest.mark.parametrize("host", ["127.0.0.1", "2130706433", "[::ffff:127.0.0.1]", "site.test"])
async def test_a_member_never_reaches_loopback(site, watch, host):
    assert (await watch("url", site.url("site.test"))()).verdict == "met"
    assert (await watch("url", site.url(host), operator=False)()).verdict == "refused"
    assert len(site.requests) == 1


@pytest.mark.parametrize("host", ["127.0.0.1", "2130706433", "inner.site.test", "site.test"])
async def test_every_redirect_is_checked(site, watch, monkeypatch, host):
    first_connection = iter([True])  # stands for a public server
    monkeypatch.setattr(web, "is_public", lambda address: next(first_connection, False))
    site.serve("", 302, headers={"Location": site.url(host, "/inside")})
    assert (await watch("url", site.url("site.test"), operator=False)()).verdict == "refused"
    assert [request.path for request in site.requests] == ["/"]


async def test_only_operators_go_through_the_proxy(site, watch, make_probes):
    probes = make_probes({"HTTP_PROXY": site.url(), "NO_PROXY": "a.test, .b.test"})
    assert (await watch("url", "http://far.test", probes=probes)()).verdict == "met"
    for url, operator in [("http://far.test", False), ("http://x.b.test", True)]:
        assert (await watch("url", url, operator=operator, probes=probes)()).verdict == "broken"
    assert len(site.requests) == 1
