"""A proxy on loopback that stands before a real SPARQL endpoint and misbehaves on purpose.

with FaultProxy(server.url(), at({0, 3}, status(500))) as proxy:
    ...  # pass proxy.url as --kb
"""

import json
import ssl
import subprocess
import tempfile
import threading
import time
import urllib.error
import urllib.request
from collections.abc import Callable, Container
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Literal, Self
from urllib.parse import parse_qs, urlsplit

from servers import DIRECT, require

JSON = "application/sparql-results+json"
XML = "application/sparql-results+xml"
PASSED_ON = ("content-type", "server", "x-sparql-", "x-sql-")  # how the names of those headers start


@dataclass
class Reply:
    status: int
    headers: dict[str, str]
    body: bytes = b""
    # How it fails to arrive: not at all, or only its first half, and the connection then closes or idles.
    # An `unframed` half has no Content-Length, so only the syntax shows that something is missing.
    mishap: Literal["drop", "cut", "unframed", "silence", "stall"] | None = None


@dataclass
class Request:
    number: int
    upstream: str
    target: str
    headers: Message
    body: bytes | None
    arrival: float = field(default_factory=time.monotonic)

    @property
    def query(self) -> str:
        form = self.body.decode() if self.body else urlsplit(self.target).query
        return parse_qs(form).get("query", [""])[0]

    def forward(self, accept: str | None = None) -> Reply:
        headers = {"Accept": accept or self.headers["Accept"] or "*/*"}
        try:
            reply = DIRECT.open(urllib.request.Request(self.upstream + self.target, self.body, headers))
        except urllib.error.HTTPError as error:
            reply = error
        with reply:
            kept = {k: v for k, v in reply.headers.items() if k.lower().startswith(PASSED_ON)}
            return Reply(reply.status, kept, reply.read())


Fault = Callable[[Request], Reply]
healthy: Fault = Request.forward


def at(numbers: Container[int], fault: Fault) -> Fault:
    """Strikes only the requests with these numbers, counted from 0."""
    return lambda request: fault(request) if request.number in numbers else request.forward()


def status(code: int, text: str = "Something went wrong", headers: dict[str, str] | None = None) -> Fault:
    return lambda _: Reply(code, {"Content-Type": "text/plain", **(headers or {})}, text.encode())


def throttle(retry_after: str) -> Fault:
    return status(429, "Too many requests", {"Retry-After": retry_after})


def mishap(kind: Literal["drop", "cut", "unframed", "silence", "stall"], form: str = JSON) -> Fault:
    return lambda request: replace(request.forward(form), mishap=kind)


def html(_: Request) -> Reply:
    return Reply(200, {"Content-Type": "text/html"}, b"<html><body><h1>Down for repairs</h1></body></html>")


def xml(request: Request) -> Reply:
    return request.forward(XML)


def row_cap(rows: int, silent: bool = False) -> Fault:
    """Unless `silent`, it has Virtuoso's header, also on a result of exactly that size."""
    flags = {} if silent else {"X-SPARQL-MaxRows": str(rows)}
    return lambda request: _shortened(request, rows, flags, flag_from=rows)


def anytime(request: Request) -> Reply:
    """Virtuoso's reply when its time is up before it has found a row."""
    headers = {"X-SQL-State": "S1TAT", "X-SQL-Message": "RC...: Returning incomplete results"}
    return _shortened(request, 0, headers, flag_from=0)


def _shortened(request: Request, rows: int, flags: dict[str, str], flag_from: int) -> Reply:
    reply = request.forward(JSON)
    document = json.loads(reply.body) if reply.status == 200 else {}
    if "results" not in document or len(document["results"]["bindings"]) < flag_from:
        return reply
    del document["results"]["bindings"][rows:]
    return Reply(200, reply.headers | flags, json.dumps(document).encode())


def demand(authorization: str) -> Fault:
    """Answers only with this Authorization header. A refusal repeats the header that it got."""

    def fault(request: Request) -> Reply:
        given = request.headers.get("Authorization")
        if given == authorization:
            return request.forward()
        challenge = {"WWW-Authenticate": f'{authorization.split()[0]} realm="kb"'}
        return status(401, f"Not accepted: {given}", challenge)(request)

    return fault


def redirect(code: int, origin: str) -> Fault:
    return lambda request: Reply(code, {"Location": origin + request.target})


class FaultProxy:
    """`fault` may be replaced while it runs. With `tls`, it has a self-signed `certificate`."""

    def __init__(self, upstream_url: str, fault: Fault = healthy, tls: bool = False) -> None:
        self.fault = fault
        self.requests: list[Request] = []
        self._upstream = urlsplit(upstream_url)
        self._tls = tls
        self._lock = threading.Lock()
        self._closing = threading.Event()

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            server = stack.enter_context(_Listener(self))
            if self._tls:
                context = self._self_signed(Path(stack.enter_context(tempfile.TemporaryDirectory())))
                server.socket = context.wrap_socket(server.socket, server_side=True)
            threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
            stack.callback(server.shutdown)
            stack.callback(self._closing.set)
            self._cleanup = stack.pop_all()
        scheme, host = "https" if self._tls else "http", f"127.0.0.1:{server.server_port}"
        self.origin = f"{scheme}://{host}"
        self.url = self._upstream._replace(scheme=scheme, netloc=host).geturl()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def answer(self, target: str, headers: Message, body: bytes | None) -> Reply:
        with self._lock:
            request = Request(len(self.requests), f"http://{self._upstream.netloc}", target, headers, body)
            self.requests.append(request)
        return self.fault(request)

    def idle(self) -> None:
        self._closing.wait()

    def _self_signed(self, folder: Path) -> ssl.SSLContext:
        self.certificate, key = folder / "certificate.pem", folder / "key.pem"
        options = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2"
        names = "-subj /CN=127.0.0.1 -addext subjectAltName=IP:127.0.0.1"
        files = ["-keyout", str(key), "-out", str(self.certificate)]
        command = [require("openssl"), *options.split(), *names.split(), *files]
        subprocess.run(command, capture_output=True, check=True)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(self.certificate, key)
        return context


class _Listener(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, proxy: FaultProxy) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.proxy = proxy


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: _Listener

    def handle(self) -> None:
        with suppress(ConnectionError, ssl.SSLError):  # a client may leave at any time
            super().handle()

    def log_message(self, format: str, *args: object) -> None:
        pass

    def do_GET(self) -> None:
        self._deliver(self.server.proxy.answer(self.path, self.headers, None))

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self._deliver(self.server.proxy.answer(self.path, self.headers, body))

    def _deliver(self, reply: Reply) -> None:
        if reply.mishap not in ("drop", "silence"):
            self.send_response_only(reply.status)
            for name, value in reply.headers.items():
                self.send_header(name, value)
            if reply.mishap != "unframed":
                self.send_header("Content-Length", str(len(reply.body)))
            self.end_headers()
            self.wfile.write(reply.body[: len(reply.body) // 2] if reply.mishap else reply.body)
        if reply.mishap in ("silence", "stall"):
            self.server.proxy.idle()
        if reply.mishap:
            self.close_connection = True
