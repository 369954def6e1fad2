"""Real SPARQL endpoints on loopback, for tests and benchmarks. `scripts/setup test` installs them.

    with Virtuoso() as server:
        url = server.load(Path("kb.ttl"))  # the value for --kb

A server dies with the thread that started it, even if that thread's process is killed.
"""

import json
import os
import shutil
import socket
import subprocess
import tempfile
import time
import urllib.error
import urllib.request
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Self
from urllib.parse import urlencode

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "semcep"
DEFAULT_GRAPH = "urn:kb"
START_SECONDS = 120
STOP_SECONDS = 30
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class ServerError(Exception):
    pass


def free_ports(count: int) -> list[int]:
    sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [each.getsockname()[1] for each in sockets]
    for each in sockets:
        each.close()
    return ports


def require(program: str) -> str:
    if path := shutil.which(program):
        return path
    raise ServerError(f"{program} is missing; `scripts/setup test` installs it")


def fetch(request: urllib.request.Request) -> bytes:
    try:
        with DIRECT.open(request, timeout=600) as reply:
            return bytes(reply.read())
    except urllib.error.HTTPError as error:
        text = error.read().decode(errors="replace")
        raise ServerError(f"{request.full_url} answered {error.code}: {text}") from None


class Server(ABC):
    """Runs inside a `with`, on a port of its own and in a folder that is then deleted."""

    path: str

    def __init__(self) -> None:
        self.port, self._control_port = free_ports(2)
        self._process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        self.folder = Path(tempfile.mkdtemp(prefix="semcep-server-"))
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()
        shutil.rmtree(self.folder)

    def url(self, graph: str = DEFAULT_GRAPH) -> str:
        """The endpoint, with `graph` as its default graph."""
        return f"http://127.0.0.1:{self.port}{self.path}?{urlencode({'default-graph-uri': graph}, safe=':')}"

    def load(self, turtle: Path | str, graph: str = DEFAULT_GRAPH, triples: int | None = None) -> str:
        """Adds a Turtle or N-Triples file, or such text, to `graph`, and returns the graph's URL.

        Fails if the server refuses the data, or if the graph does not then hold `triples` triples.
        """
        self._add(turtle.read_bytes() if isinstance(turtle, Path) else turtle.encode(), graph)
        if triples is not None and (held := self.count(graph)) != triples:
            raise ServerError(f"{graph} holds {held} triples after the load, not {triples}")
        return self.url(graph)

    def count(self, graph: str = DEFAULT_GRAPH) -> int:
        return int(self.select("SELECT (COUNT(*) AS ?n) { ?s ?p ?o }", graph)[0]["n"])

    def select(self, query: str, graph: str = DEFAULT_GRAPH) -> list[dict[str, str]]:
        """The rows, with each term reduced to its text."""
        form = urlencode({"query": query}).encode()
        request = urllib.request.Request(self.url(graph), form, {"Accept": "application/sparql-results+json"})
        rows = json.loads(fetch(request))["results"]["bindings"]
        return [{name: term["value"] for name, term in row.items()} for row in rows]

    def start(self) -> None:
        """Returns once the server answers."""
        log = self.folder / "output.log"
        command = [require("setpriv"), "--pdeathsig", "KILL", *self._prepare()]
        with log.open("wb") as output:
            self._process = subprocess.Popen(
                command, cwd=self.folder, stdin=subprocess.DEVNULL, stdout=output, stderr=output
            )
        deadline = time.monotonic() + START_SECONDS
        while not self._is_ready(log.read_text(errors="replace")):
            if self._process.poll() is not None or time.monotonic() > deadline:
                raise ServerError(f"{type(self).__name__} did not start:\n{log.read_text(errors='replace')}")
            time.sleep(0.05)

    @abstractmethod
    def clear(self, graph: str = DEFAULT_GRAPH) -> None: ...

    @abstractmethod
    def _prepare(self) -> list[str]:
        """Writes what the server needs into its folder, and returns its command."""

    @abstractmethod
    def _is_ready(self, log: str) -> bool: ...

    @abstractmethod
    def _add(self, turtle: bytes, graph: str) -> None: ...


class Virtuoso(Server):
    """Cuts results at `max_rows`; a new value takes effect at the next start."""

    path = "/sparql"

    def __init__(self, max_rows: int = 10_000, threads: int = 16) -> None:
        super().__init__()
        self.max_rows = max_rows
        self._threads = threads

    def stop(self) -> None:
        """`start` brings the server back with the same port and data."""
        assert self._process
        self._process.terminate()
        self._process.wait(STOP_SECONDS)

    def clear(self, graph: str = DEFAULT_GRAPH) -> None:
        self.sql(f"SPARQL CLEAR GRAPH <{graph}>;")

    def sql(self, statements: str) -> None:
        # dba is the user and the password of every fresh database.
        command = [require("isql-vt"), f"127.0.0.1:{self._control_port}", "dba", "dba", f"exec={statements}"]
        done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)
        if done.returncode != 0 or b"*** Error" in done.stdout:  # the status is 0 after an SQL error
            raise ServerError(done.stdout.decode(errors="replace"))

    def _prepare(self) -> list[str]:
        settings = f"""\
[Database]
DatabaseFile=v.db
TransactionFile=v.trx
ErrorLogFile=v.log
[Parameters]
ServerPort=127.0.0.1:{self._control_port}
DisableUnixSocket=1
DirsAllowed=.
NumberOfBuffers=20000
MaxDirtyBuffers=15000
[HTTPServer]
ServerPort=127.0.0.1:{self.port}
ServerThreads={self._threads}
MaxKeepAlives={self._threads}
KeepAliveTimeout=10
[SPARQL]
ResultSetMaxRows={self.max_rows}
"""
        (self.folder / "virtuoso.ini").write_text(settings)
        return [require("virtuoso-t"), "+foreground", "+configfile", "virtuoso.ini"]

    def _is_ready(self, log: str) -> bool:
        return "Server online at" in log

    def _add(self, turtle: bytes, graph: str) -> None:
        (self.folder / "load.ttl").write_bytes(turtle)
        # Mode 3 commits row by row, so that a large file does not overflow one transaction.
        self.sql(f"log_enable(3, 1); DB.DBA.TTLP(file_to_string_output('./load.ttl'), '', '{graph}', 0);")


class BulkVirtuoso(Virtuoso):
    """Loads without a transaction log, which is several times as fast for a large market."""

    def _add(self, turtle: bytes, graph: str) -> None:
        (self.folder / "bulk.ttl").write_bytes(turtle)
        load = f"DB.DBA.TTLP_MT(file_to_string_output('./bulk.ttl'), '', '{graph}', 0)"
        self.sql(f"log_enable(2, 1); {load}; checkpoint;")


class Fuseki(Server):
    """Holds its graphs in memory."""

    path = "/kb"

    def clear(self, graph: str = DEFAULT_GRAPH) -> None:
        self._send("PUT", b"", graph)

    def _prepare(self) -> list[str]:
        jar = CACHE / "fuseki.jar"
        if not jar.exists():
            raise ServerError(f"{jar} is missing; `scripts/setup test` fetches it")
        options = ["--localhost", f"--port={self.port}", "--mem", self.path]
        return [require("java"), "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-jar", str(jar), *options]

    def _is_ready(self, log: str) -> bool:
        return "Start Fuseki" in log

    def _add(self, turtle: bytes, graph: str) -> None:
        self._send("POST", turtle, graph)

    def _send(self, method: str, turtle: bytes, graph: str) -> None:
        url = f"http://127.0.0.1:{self.port}{self.path}?{urlencode({'graph': graph})}"
        fetch(urllib.request.Request(url, turtle, {"Content-Type": "text/turtle"}, method=method))
