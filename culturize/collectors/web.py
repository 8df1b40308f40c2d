"""Fetching from the open web on a stranger's say-so: public addresses only, and only so much for so long."""

import ipaddress
import os
import socket
import ssl
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from functools import cache
from importlib.metadata import version

import httpx

MAX_BYTES = 30 * 1024**2
MAX_SECONDS = 60.0
MAX_REDIRECTS = 5
# These carry an IPv4 address in their last 32 bits, which is where the packets end up.
CARRYING_IPV4 = [ipaddress.ip_network(prefix) for prefix in ("::ffff:0:0/96", "64:ff9b::/96", "::/96")]


class Refused(Exception):
    """Asking again would not help. The message ends a sentence such as "It was skipped because ..."."""


class Busy(Exception):
    """Worth asking again: after `seconds`, if the service named a time."""

    def __init__(self, reason: str, seconds: float | None = None) -> None:
        super().__init__(reason)
        self.seconds = seconds


@dataclass(frozen=True)
class Reply:
    status: int
    headers: httpx.Headers
    body: bytes

    @property
    def retry_after(self) -> float | None:
        told = self.headers.get("Retry-After", "").strip()
        if told.isdecimal():
            return float(told)
        with suppress(ValueError):
            return max(0.0, parsedate_to_datetime(told).timestamp() - time.time())
        return None

    def checked(self) -> bytes:
        """The body of a success."""
        if self.status in (408, 429) or self.status >= 500:
            raise Busy(f"the server answered {self.status}", self.retry_after)
        if self.status != 200:
            raise Refused(f"the server answered {self.status}")
        return self.body


def mirror() -> str:
    """A server that the admin named to stand in for every collection. It alone may have a private address."""
    return os.environ.get("BRUSHSTROKE_COLLECTIONS_MIRROR", "").rstrip("/")


def user_agent(contact: str = "") -> str:
    """In the form that Wikimedia requires."""
    return f"Brushstroke/{version('brushstroke')} ({contact or 'picture studies'}) httpx/{httpx.__version__}"


def is_public(address: str) -> bool:
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        if any(ip in network for network in CARRYING_IPV4):
            return is_public(str(ipaddress.IPv4Address(int(ip) & 0xFFFFFFFF)))
        if ip.sixtofour or ip.is_site_local or ip.is_reserved:
            return False
    return ip.is_global and not ip.is_multicast


def vetted_addresses(url: httpx.URL) -> list[str]:
    """The host's addresses, if every one is public. Connecting to these, not the name, leaves no second look-up."""
    if url.scheme not in ("http", "https") or not url.host or url.userinfo:
        raise Refused("its address is not a plain web address")
    try:
        found = socket.getaddrinfo(url.raw_host, None, type=socket.SOCK_STREAM)
    except OSError as error:
        raise Busy("the server's name could not be looked up") from error
    addresses = list(dict.fromkeys(str(entry[4][0]) for entry in found))
    trusted = httpx.URL(mirror())
    if (url.scheme, url.netloc) != (trusted.scheme, trusted.netloc) and not all(map(is_public, addresses)):
        raise Refused("its address is not on the public internet")
    return addresses


def fetch(address: str, *, contact: str = "") -> Reply:
    """One GET, with every redirect vetted like the first address."""
    headers = {"User-Agent": user_agent(contact), "Accept-Encoding": "gzip"}
    with httpx.Client(verify=_certificates(), headers=headers, timeout=20, trust_env=False) as client:
        # A server that sends a byte now and then never trips a read timeout; closing the client stops it.
        watchdog = threading.Timer(MAX_SECONDS, client.close)
        watchdog.start()
        try:
            url = httpx.URL(address)
            for _ in range(MAX_REDIRECTS + 1):
                reply = _get(client, url)
                if reply.status not in (301, 302, 303, 307, 308) or "Location" not in reply.headers:
                    return reply
                url = url.join(reply.headers["Location"])
        except (httpx.InvalidURL, UnicodeError) as error:
            raise Refused("its address is not a plain web address") from error
        except (httpx.HTTPError, RuntimeError) as error:
            if client.is_closed:
                raise Refused(f"it took longer than {MAX_SECONDS:g} seconds") from error
            raise Busy(f"the connection failed ({type(error).__name__})") from error
        finally:
            watchdog.cancel()
    raise Refused("it redirects too many times")


def _get(client: httpx.Client, url: httpx.URL) -> Reply:
    *firsts, last = vetted_addresses(url)
    for address in firsts:
        with suppress(httpx.ConnectError, httpx.ConnectTimeout):
            return _get_from(client, url, address)
    return _get_from(client, url, last)


def _get_from(client: httpx.Client, url: httpx.URL, address: str) -> Reply:
    # No connection is kept, since two names at one address must each have their certificate checked.
    headers = {"Host": url.netloc.decode(), "Connection": "close"}
    name = {"sni_hostname": url.raw_host.decode()}
    with client.stream("GET", url.copy_with(host=address), headers=headers, extensions=name) as response:
        body = bytearray()
        for chunk in response.iter_bytes():
            body += chunk
            if len(body) > MAX_BYTES:
                raise Refused(f"it is larger than {MAX_BYTES // 1024**2} MB")
        return Reply(response.status_code, response.headers, bytes(body))


@cache
def _certificates() -> ssl.SSLContext:
    return httpx.create_ssl_context()
