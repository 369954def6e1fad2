"""A link on loopback between two nodes, which counts its bytes and can be cut."""

import contextlib
import re
import socket
import ssl
import threading
from collections.abc import Callable
from typing import Self


class Relay:
    """Passes connections on to the port that `target` gives. It also serves as an `http_proxy`."""

    def __init__(self, target: Callable[[], int], tls: ssl.SSLContext | None = None) -> None:
        self.target, self.tls = target, tls
        self.bytes = 0  # in both directions
        self.requests: list[bytes] = []  # all that each client has sent
        self.allowance: Callable[[], int] | None = None  # of a connection's reply; it is cut after that
        self._lock = threading.Lock()
        self._door = socket.create_server(("127.0.0.1", 0))
        self.port: int = self._door.getsockname()[1]

    def __enter__(self) -> Self:
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._door.shutdown(socket.SHUT_RDWR)
        self._door.close()

    def _accept(self) -> None:
        with contextlib.suppress(OSError):
            while True:
                threading.Thread(target=self._serve, args=[self._door.accept()[0]], daemon=True).start()

    def _serve(self, plain: socket.socket) -> None:
        with (
            contextlib.suppress(OSError),
            self.tls.wrap_socket(plain, server_side=True) if self.tls else plain as client,
            socket.create_connection(("127.0.0.1", self.target())) as server,
        ):
            server.sendall(self._request_of(client))
            left = self.allowance() if self.allowance else 1 << 62
            while left > 0 and (chunk := server.recv(min(left, 1 << 16))):
                left -= len(chunk)
                self._count(chunk)
                client.sendall(chunk)

    def _request_of(self, client: socket.socket) -> bytes:
        """A node sends one request on each connection. The path loses whatever stands before /v1/."""
        request = b""
        while True:
            head, is_whole, body = request.partition(b"\r\n\r\n")
            length = re.search(rb"(?i)content-length: (\d+)", head)
            if is_whole and len(body) >= int(length[1] if length else 0):
                break
            if not (chunk := client.recv(1 << 16)):
                raise ConnectionError
            request += chunk
        self._count(request)
        self.requests.append(request)
        request = request.replace(b"\r\n", b"\r\nConnection: close\r\n", 1)
        return re.sub(rb"^POST \S*/v1/", b"POST /v1/", request)

    def _count(self, chunk: bytes) -> None:
        with self._lock:
            self.bytes += len(chunk)
