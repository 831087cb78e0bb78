"""Fetching a URL that a stranger chose, without reaching into the server's own network or tying the server up."""

import asyncio
import contextlib
import socket
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from ipaddress import IPv4Address, ip_address, ip_network

import httpx2

from readroom import __version__, limits
from readroom.errors import Busy, Refusal

_CONNECT_SECONDS = 2  # Leaves time for the host's next address.

_GLOBAL_IPV6 = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
# Not public, although some versions of Python say so: protocol assignments, tunnels, examples and Azure's host agent.
_SPECIAL = [
    ip_network(network)
    for network in ("192.0.0.0/24", "192.88.99.0/24", "168.63.129.16/32", "2001::/23", "2002::/16", "3fff::/20")
]
# A look-up cannot be interrupted, so a slow one must hold no thread that other work needs.
_RESOLVERS = ThreadPoolExecutor(limits.FETCHES, thread_name_prefix="resolver")


def is_public(text: str) -> bool:
    address = ip_address(text)
    if address in _NAT64:
        address = IPv4Address(address.packed[-4:])
    if address.version == 6 and address not in _GLOBAL_IPV6:
        return False
    return address.is_global and not address.is_multicast and not any(address in network for network in _SPECIAL)


async def _public_addresses(host: bytes) -> list[str]:
    look_up = partial(socket.getaddrinfo, host, None, type=socket.SOCK_STREAM)
    try:
        found = await asyncio.get_running_loop().run_in_executor(_RESOLVERS, look_up)
    except OSError:
        found = []
    addresses = [str(entry[4][0]) for entry in found]
    if not addresses or not all(map(is_public, addresses)):
        # The same words for both, so that a stranger cannot learn which names exist inside.
        raise Refusal("The client's document is not at a public address.")
    return addresses


class Fetcher:
    def __init__(self, most_bytes: int) -> None:
        self._most_bytes = most_bytes
        self._tls = httpx2.create_ssl_context()
        self._hosts: list[bytes] = []  # One for each fetch under way.

    async def fetch(self, url: str) -> tuple[bytes, str]:
        """The body, and the header Cache-Control."""
        try:
            async with asyncio.timeout(limits.FETCH_SECONDS):
                return await self._fetch(httpx2.URL(url))
        except TimeoutError:
            raise Refusal(
                f"The client's document did not arrive within {limits.FETCH_SECONDS} seconds. Try again."
            ) from None
        except (httpx2.HTTPError, httpx2.InvalidURL, OSError, UnicodeError):
            raise Refusal("The client's document could not be fetched over https. Try again later.") from None

    async def _fetch(self, url: httpx2.URL) -> tuple[bytes, str]:
        host = url.raw_host
        if len(self._hosts) >= limits.FETCHES or self._hosts.count(host) >= limits.FETCHES_PER_HOST:
            raise Busy("Too many sign-ins are under way. Try again in a few seconds.")
        self._hosts.append(host)
        try:
            *others, last = await _public_addresses(host)
            for address in others:
                with contextlib.suppress(httpx2.ConnectError, httpx2.ConnectTimeout):
                    return await self._get(url, address, _CONNECT_SECONDS)
            return await self._get(url, last, limits.FETCH_SECONDS)
        finally:
            self._hosts.remove(host)

    async def _get(self, url: httpx2.URL, address: str, connect_seconds: float) -> tuple[bytes, str]:
        """Connects to the address that was checked, since a second look-up might give another."""
        headers = {"Host": url.netloc.decode(), "Accept": "application/json", "User-Agent": f"readroom/{__version__}"}
        extensions = {"sni_hostname": url.raw_host.decode(), "timeout": {"connect": connect_seconds}}
        request = httpx2.Request("GET", url.copy_with(host=address), headers=headers, extensions=extensions)
        # The bare transport follows no redirect, uses no proxy and asks for no compression.
        async with httpx2.AsyncHTTPTransport(verify=self._tls) as transport:
            response = await transport.handle_async_request(request)
            if response.status_code != 200:
                raise Refusal(f"The client's document was answered with status {response.status_code}, not 200.")
            body = b""
            async for chunk in response.aiter_raw():
                body += chunk
                if len(body) > self._most_bytes:
                    raise Refusal(f"The client's document is larger than {self._most_bytes} bytes.")
            return body, response.headers.get("cache-control", "")
