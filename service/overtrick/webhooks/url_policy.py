"""Where webhooks may be sent."""

import ipaddress
import re
from typing import NamedTuple
from urllib.parse import urlsplit

_NAT64 = ipaddress.ip_network("64:ff9b::/96")
_PUBLIC_IPV6 = ipaddress.ip_network("2000::/3")
# Older Pythons count most of this block as global.
_PROTOCOL_ASSIGNMENTS = ipaddress.ip_network("192.0.0.0/24")


class Target(NamedTuple):
    secure: bool
    host: str
    port: int
    path: str


def parse_target(url: str) -> Target:
    """Raises `ValueError` with what is wrong."""
    if not re.fullmatch(r"[!-~]+", url):
        raise ValueError("it must be ASCII with no spaces (use punycode and percent-encoding)")
    try:
        parts = urlsplit(url)
        host = parts.hostname
        port = parts.port
        (host or "").encode("idna")
    except ValueError:
        raise ValueError("its host or port is malformed") from None
    if parts.scheme not in ("http", "https") or not host or port == 0:
        raise ValueError("it must begin with https:// or http:// and a host")
    if parts.username is not None:
        raise ValueError("it must not hold a user or password; check the signature instead")
    secure = parts.scheme == "https"
    path = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
    return Target(secure, host, port or (443 if secure else 80), path)


def is_public(address: str) -> bool:
    """Raises `ValueError` if it is no IP address."""
    ip = ipaddress.ip_address(address.partition("%")[0])
    if isinstance(ip, ipaddress.IPv6Address):
        nat64 = ipaddress.IPv4Address(int(ip) & 0xFFFFFFFF) if ip in _NAT64 else None
        if inner := ip.ipv4_mapped or ip.sixtofour or nat64:
            return is_public(str(inner))
        return ip in _PUBLIC_IPV6 and ip.is_global
    return ip.is_global and not ip.is_multicast and ip not in _PROTOCOL_ASSIGNMENTS


def is_plainly_private(host: str) -> bool:
    """What can be told without resolving the name. The real check comes when connecting."""
    try:
        return not is_public(host)
    except ValueError:
        return f".{host.rstrip('.')}".endswith(".localhost")
