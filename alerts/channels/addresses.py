"""Which addresses the server may call for a cooperative, and whether a provider can call the server."""

import socket
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import urlsplit

from django.conf import settings

from alerts.channels.causes import Cause, SendError

Address = IPv4Address | IPv6Address

_NAT64 = ip_network("64:ff9b::/96")
_LOCAL_ENDINGS = (".local", ".lan", ".home", ".internal", ".home.arpa", ".localhost", ".localdomain")


def vetted(host: str, port: int, allowed: str, *, encrypted: bool) -> str:
    """The IP address to connect to. Using the name again would let its owner give a second answer."""
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError) as error:
        raise SendError(Cause.UNREACHABLE, type(error).__name__) from None
    addresses = sorted({ip_address(entry[4][0]) for entry in found}, key=lambda a: (a.version, a))
    return str(choose(addresses, port, allowed, encrypted=encrypted))


def choose(addresses: list[Address], port: int, allowed: str, *, encrypted: bool) -> Address:
    """A refusal for a private address has as its detail what the operator would have to allow."""
    for address in map(_unwrapped, addresses):
        # Link-local is where a hosted machine hands out its own credentials.
        if address.is_link_local or address.is_multicast or address.is_unspecified:
            raise SendError(Cause.FORBIDDEN)
    if chosen := next((address for address in addresses if _with_port(address, port) == allowed), None):
        return chosen
    for address in addresses:
        if not _is_outside(address):
            raise SendError(Cause.PRIVATE, _with_port(address, port))
    if not encrypted:
        raise SendError(Cause.FORBIDDEN)
    return addresses[0]


def reaches_us(provider_url: str) -> bool:
    """Whether the site's address is at least as widely reachable as the provider's own."""
    return _reach(settings.PUBLIC_URL) >= _reach(provider_url)


def is_loopback(url: str) -> bool:
    return _reach(url) == 0


def _reach(url: str) -> int:
    """0 from this machine, 1 from its network, 2 from anywhere."""
    host = urlsplit(url).hostname or ""
    try:
        address = ip_address(host)
    except ValueError:
        if host == "localhost":
            return 0
        return 1 if "." not in host or "_" in host or host.endswith(_LOCAL_ENDINGS) else 2
    return 0 if address.is_loopback or address.is_unspecified else 2 if address.is_global else 1


def _with_port(address: Address, port: int) -> str:
    return f"[{address}]:{port}" if address.version == 6 else f"{address}:{port}"


def _unwrapped(address: Address) -> Address:
    if isinstance(address, IPv4Address):
        return address
    if address in _NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or address


def _is_outside(address: Address) -> bool:
    address = _unwrapped(address)
    is_site_local = isinstance(address, IPv6Address) and address.is_site_local
    return address.is_global and not (address.is_reserved or is_site_local or _is_ours(address))


def _is_ours(address: Address) -> bool:
    """The server's own public address leads past its firewall. Only that one can be bound to."""
    try:
        with socket.socket(socket.AF_INET6 if address.version == 6 else socket.AF_INET) as probe:
            probe.bind((str(address), 0))
    except OSError:
        return False
    return True
