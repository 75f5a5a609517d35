"""One POST to an address that a tenant chose, which must not become a way into our network."""

import http.client
import socket
import ssl
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from socket import getaddrinfo

from overtrick.webhooks.url_policy import Target, is_public, parse_target

TIMEOUT_SECONDS = 20


class Undelivered(Exception):
    pass


@cache
def _tls() -> ssl.SSLContext:
    return ssl.create_default_context()


def post(
    url: str, headers: dict[str, str], body: bytes, allow_private: bool
) -> tuple[int, str | None]:
    """The answer's status and its `Retry-After`. Its body is never read."""
    target = parse_target(url)
    give_up = time.monotonic() + TIMEOUT_SECONDS
    try:
        with _connect(target, allow_private, give_up) as raw, raw.dup() as handle:
            # A socket's timeout starts again with each byte, so a receiver could drip for ever.
            deadline = threading.Timer(give_up - time.monotonic(), _hang_up, [handle])
            deadline.daemon = True
            deadline.start()
            try:
                return _exchange(raw, target, headers, body)
            finally:
                deadline.cancel()
    except ssl.SSLCertVerificationError:
        raise Undelivered("the receiver's certificate is not trusted") from None
    except socket.gaierror:
        raise Undelivered("the host name does not resolve") from None
    except (OSError, http.client.HTTPException) as error:
        raise Undelivered(f"no answer ({type(error).__name__})") from None


def _connect(target: Target, allow_private: bool, give_up: float) -> socket.socket:
    """Connects to the very address that it checked, so the name cannot be re-pointed between."""
    # In a thread, since a resolver takes no timeout.
    resolver = ThreadPoolExecutor(1)
    resolved = resolver.submit(getaddrinfo, target.host, target.port, type=socket.SOCK_STREAM)
    resolver.shutdown(wait=False)
    found = resolved.result(give_up - time.monotonic())
    if not allow_private and not all(is_public(str(address[0])) for *_, address in found):
        raise Undelivered("the host resolves to a private, loopback or link-local address")
    failure = OSError()
    for family, kind, protocol, _, address in found[:3]:
        connection = socket.socket(family, kind, protocol)
        try:
            connection.settimeout(max(0.01, (give_up - time.monotonic()) / 3))
            connection.connect(address)
            connection.settimeout(None)
            return connection
        except OSError as error:
            connection.close()
            failure = error
    raise failure


class _FinalAnswer(http.client.HTTPResponse):
    """The standard library passes over a 100, but takes a 102 or 103 for the answer."""

    def begin(self) -> None:
        super().begin()
        while self.status < 200:
            self.headers = None  # type: ignore[assignment]
            super().begin()


def _exchange(
    raw: socket.socket, target: Target, headers: dict[str, str], body: bytes
) -> tuple[int, str | None]:
    connection = http.client.HTTPConnection(target.host, target.port)
    connection.default_port = 443 if target.secure else 80
    connection.response_class = _FinalAnswer
    connection.sock = _tls().wrap_socket(raw, server_hostname=target.host) if target.secure else raw
    try:
        connection.request("POST", target.path, body, headers | {"Connection": "close"})
        with connection.getresponse() as response:
            return response.status, response.getheader("Retry-After")
    finally:
        connection.close()


def _hang_up(handle: socket.socket) -> None:
    with suppress(OSError):
        handle.shutdown(socket.SHUT_RDWR)
