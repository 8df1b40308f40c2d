import gzip
import ipaddress
import itertools
import time
from email.utils import formatdate

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from culturize.collectors import web
from culturize.collectors.web import Busy, Refused, fetch, is_public
from tests.open_collections import Collections, noise

PRIVATE = ["10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "127.0.0.0/8", "169.254.0.0/16", "100.64.0.0/10"]


@given(st.one_of([st.ip_addresses(network=network) for network in [*PRIVATE, "224.0.0.0/4", "0.0.0.0/8"]]))
def test_no_spelling_of_a_private_address_counts_as_public(address):
    tunnelled = ipaddress.IPv6Address(0x2002 << 112 | int(address) << 80)
    for spelling in (address, f"::ffff:{address}", f"64:ff9b::{address}", f"::{address}", tunnelled):
        assert not is_public(str(spelling))


@pytest.mark.parametrize("address", ["::1", "::", "fe80::1", "fd00::1", "fec0::1", "ff02::1", "2001::1"])
def test_local_ipv6_addresses_are_not_public(address):
    assert not is_public(address)


@pytest.mark.parametrize("address", ["93.184.216.34", "2606:2800:220:1::1", "64:ff9b::93.184.216.34"])
def test_ordinary_addresses_are_public(address):
    assert is_public(address)


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433"])
def test_a_private_server_gets_no_request_directly_or_by_redirect(collections, host):
    with Collections() as private:
        address = f"http://{host}:{private.server.server_port}/images/1"
        collections.upsets["/images"].append((302, {"Location": address}, b""))
        for first in (address, f"{collections.url}/images/1"):
            with pytest.raises(Refused, match="not on the public internet"):
                fetch(first)
    assert private.requests == []


@pytest.mark.parametrize("address", ["ftp://{}/images/1", "http://me:secret@{}/images/1", "http://{}:x/", "/images/1"])
def test_only_plain_web_addresses_are_fetched(collections, address):
    with pytest.raises(Refused, match="plain web address"):
        fetch(address.format(collections.url.removeprefix("http://")))
    assert collections.requests == []


def test_redirects_are_followed_but_not_for_ever(collections):
    collections.upsets["/images"] += [(301, {"Location": "/images/2"}, b"")] * 5
    assert fetch(f"{collections.url}/images/1").body == noise("2")
    collections.upsets["/images"] += [(301, {"Location": "/images/2"}, b"")] * 6
    with pytest.raises(Refused, match="too many"):
        fetch(f"{collections.url}/images/1")


@pytest.mark.parametrize("packed", [False, True])
def test_a_download_past_the_size_limit_is_dropped(collections, monkeypatch, packed):
    monkeypatch.setattr(web, "MAX_BYTES", 1024**2)
    body = gzip.compress(bytes(2 * 1024**2)) if packed else itertools.repeat(bytes(65536), 64)
    collections.upsets["/"].append((200, {"Content-Encoding": "gzip"} if packed else {}, body))
    with pytest.raises(Refused, match="larger than 1 MB"):
        fetch(f"{collections.url}/images/1")


def test_a_trickling_download_is_dropped(collections, monkeypatch):
    monkeypatch.setattr(web, "MAX_SECONDS", 0.3)
    collections.upsets["/"].append((200, {}, (time.sleep(0.05) or b"x" for _ in range(400))))
    with pytest.raises(Refused, match=r"longer than 0\.3 seconds"):
        fetch(f"{collections.url}/images/1")


def test_a_download_that_is_cut_short_is_worth_another_try(collections):
    collections.upsets["/"].append((200, {"Content-Length": "1000"}, b"short"))
    with pytest.raises(Busy, match="connection failed"):
        fetch(f"{collections.url}/images/1")


def test_retry_after_is_read_as_seconds_or_as_a_date():
    def told(value):
        return web.Reply(429, httpx.Headers({"Retry-After": value}), b"").retry_after

    assert told("120") == 120
    assert 3000 < told(formatdate(time.time() + 3600, usegmt=True)) <= 3600
    assert told("soon") is None
