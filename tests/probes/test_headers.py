"""Secret headers that an operator binds to a host."""

import pytest
from aiohttp import web

from checkback.secrets import find_secrets
from checkback.settings import Settings, read
from core.errors import Refused
from runners.probes import web as probe_web
from runners.probes.access import BoundHeader, WatchAccess, read_headers


@pytest.fixture
def probes(make_probes, site):
    listed = f"{site.url('ci.site.test')} Authorization: Bearer s3cr3t; tls.site.test Key: s3cr3t"
    return make_probes(access=WatchAccess(headers=read_headers(listed)))


def given(site):
    return ["s3cr3t" in str(list(request.headers.values())) for request in site.requests]


async def test_a_header_goes_to_its_own_host_and_scheme_alone(site, watch):
    hosts = ["ci.site.test", "me:pw@CI.site.test", "a.ci.site.test", "site.test", "tls.site.test"]
    for host in hosts:
        assert (await watch("url", site.url(host))()).verdict == "met"
    assert given(site) == [True, True, False, False, False]


async def test_a_header_is_dropped_for_good_at_a_redirect_elsewhere(site, watch):
    hops = iter(["/same", site.url("site.test"), site.url("ci.site.test"), None])

    async def redirect(request):
        to = next(hops)
        return web.Response(status=302, headers={"Location": to}) if to else web.Response()

    site.respond = redirect
    assert (await watch("url", site.url("ci.site.test"))()).verdict == "met"
    assert given(site) == [True, True, False, False]


async def test_a_member_s_watch_gets_no_header(site, watch, monkeypatch):
    monkeypatch.setattr(probe_web, "is_public", lambda address: True)  # our server stands for one
    assert (await watch("url", site.url("ci.site.test"), operator=False)()).verdict == "met"
    assert given(site) == [False]


@pytest.mark.parametrize("between", ["; ", ",", "\r\n", ";\n  "])
def test_entries_are_read_however_they_are_separated(between):
    listed = between.join(["CI.example Cookie: a=1; b=2", "http://[::1]:81/ X-Key:k", ""])
    assert read_headers(listed) == (
        BoundHeader(("https", "ci.example", 443), "Cookie", "a=1; b=2"),
        BoundHeader(("http", "::1", 81), "X-Key", "k"),
    )


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("WATCH_HEADERS", "Authorization: Bearer s3cr3t"),
        ("WATCH_HEADERS", "ci.example s3cr3t"),
        ("WATCH_HEADERS", "ci.example/api Key: s3cr3t"),
        ("WATCH_HEADERS", "*.example Key: s3cr3t"),
        ("WATCH_HEADERS", "ci.example:s3cr3t Key: a"),
        ("GITHUB_REPOS", "shop"),
    ],
)
def test_a_wrong_setting_is_named_without_its_secret(monkeypatch, name, value):
    monkeypatch.setenv(f"CHECKBACK_{name}", value)
    with pytest.raises(Refused, match=name) as refusal:
        read(Settings)
    assert "s3cr3t" not in str(refusal.value)


def test_a_header_s_value_is_one_of_the_service_s_secrets(monkeypatch, tmp_path):
    listed = "a.example Authorization: Basic bWU6bG9uZy1wYXNzd29yZA==; b.example Key: glpat-12345"
    monkeypatch.setenv("CHECKBACK_WATCH_HEADERS", listed)
    secrets = find_secrets(Settings(home=tmp_path), [], [])
    said = "bWU6bG9uZy1wYXNzd29yZA== long-password glpat-12345 a.example"
    assert secrets.redact(said) == "[secret] [secret] [secret] a.example"
    assert secrets.scrub({"CHECKBACK_WATCH_HEADERS": listed}) == {}
