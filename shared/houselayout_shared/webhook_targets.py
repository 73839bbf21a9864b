"""Where webhooks may go. The gateway asks when a caller names an address, and the sender again before each try."""

import socket
from collections.abc import Callable, Sequence
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address

import httpx

from houselayout_shared.contracts.errors import InvalidRequest

Address = IPv4Address | IPv6Address
Resolver = Callable[[str], list[Address]]

MAX_PORT = 65535
NAT64 = IPv6Network("64:ff9b::/96")


def resolve(host: str) -> list[Address]:
    return [ip_address(found[4][0]) for found in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]


def allowed_url(text: str, hosts: Sequence[str]) -> httpx.URL:
    """`hosts` holds exact names, and patterns such as `*.example.com`."""
    try:
        url = httpx.URL(text)
    except (httpx.InvalidURL, UnicodeError) as error:
        raise _refusal("it is not a URL") from error
    if url.scheme not in ("http", "https") or not url.raw_host or url.userinfo or (url.port or 0) > MAX_PORT:
        raise _refusal("it must be an http or https URL with no user name or password")
    host = url.raw_host.decode()
    if not any(_matches(host, pattern.lower()) for pattern in hosts):
        raise _refusal(f"the operator has not listed {host} in HOUSELAYOUT_WEBHOOK_HOSTS")
    return url


def allowed_addresses(
    url: httpx.URL, private_networks: Sequence[IPv4Network | IPv6Network], resolver: Resolver
) -> list[Address]:
    """The addresses to connect to: public ones over https, or ones in the networks that the operator has opened."""
    addresses = resolver(url.raw_host.decode())
    for address in map(_unwrapped, addresses):
        if any(address in network for network in private_networks):
            continue
        if not address.is_global or address.is_multicast:
            raise _refusal("its host has a private address outside HOUSELAYOUT_WEBHOOK_PRIVATE_NETWORKS")
        if url.scheme != "https":
            raise _refusal("a public host needs https")
    return addresses


def _matches(host: str, pattern: str) -> bool:
    return host.endswith(pattern[1:]) if pattern.startswith("*.") else host == pattern


def _unwrapped(address: Address) -> Address:
    """An IPv6 address can stand for an IPv4 one, which is then the one that counts."""
    if isinstance(address, IPv4Address):
        return address
    if address in NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or address


def _refusal(reason: str) -> InvalidRequest:
    return InvalidRequest("webhook_not_allowed", f"This webhook_url cannot be used: {reason}.")
