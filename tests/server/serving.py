"""Starts `semcep serve` on loopback, and talks to it. Every answer is held to the API's description."""

import http.client
import json
import os
import re
import signal
import socket
import subprocess
import time
from dataclasses import dataclass

from description import check_answer
from harness import SEMCEP, CommandTest

PATIENCE = 120
TOKEN = "a-token-for-the-tests"
START = 1_700_000_000_000  # in milliseconds

NUMBERS = "STREAM numbers (time TIMESTAMP, n INTEGER)\n"
EACH = NUMBERS + "EVENT Each { MATCH numbers AS e SELECT e.n AS n }\n"


def numbers(values):
    """As JSON Lines. An event's number is also its time."""
    return "".join(f'{{"time":{START + n},"n":{n}}}\n' for n in values)


def wait_until(find, what):
    deadline = time.monotonic() + PATIENCE
    while not (found := find()):
        assert time.monotonic() < deadline, f"waited in vain for {what}"
        time.sleep(0.02)
    return found


@dataclass
class Answer:
    status: int
    headers: http.client.HTTPMessage
    text: str
    json: dict | None


class Subscriber:
    def __init__(self, connection, response):
        self.connection, self.response = connection, response

    def next(self):
        """The fields of the next event, with its data parsed; None at the end."""
        fields = {}
        while line := self.response.readline().decode():
            if line == "\n" and "data" in fields:
                return fields | {"data": json.loads(fields["data"])}
            name, _, value = line.rstrip("\n").partition(": ")
            fields[name] = value
        return None

    def take(self, count):
        return [self.next()["data"] for _ in range(count)]

    def close(self):
        self.response.close()
        self.connection.close()


class Server:
    def __init__(self, test, arguments, token):
        self.test, self.arguments = test, arguments
        self.environment = {name: value for name, value in os.environ.items() if name != "SEMCEP_TOKEN"}
        self.environment |= {"SEMCEP_TOKEN": token} if token else {}
        self.environment |= {"TMPDIR": str(test.folder), "no_proxy": "*"}
        self.headers = {"Authorization": f"Bearer {token}"} if token else {}
        self.log = test.folder / "serve.log"
        self.start()
        test.addCleanup(self.stop)

    def start(self, launcher=(), **more):
        command = [*launcher, SEMCEP, "serve", "--listen", "127.0.0.1:0", *self.arguments.split()]
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                command, cwd=self.test.folder, env=self.environment, stderr=log, **more
            )

        def announcement():
            assert self.process.poll() is None, self.log.read_text()
            return re.search(r"serving on (http://127\.0\.0\.1:(\d+)/)", self.log.read_text())

        found = wait_until(announcement, "the service")
        self.url, self.port = found[1], int(found[2])

    def stop(self, by=signal.SIGTERM):
        if self.process.returncode is not None:
            return
        self.process.send_signal(by)
        try:
            status = self.process.wait(PATIENCE)
        finally:
            self.process.kill()
        self.test.assertEqual(status, -by if by == signal.SIGKILL else 0, self.log.read_text())

    def connect(self):
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)

    def ask(self, method, path, body=None, status=200, headers=None):
        """With the status None, any will do. A header that is None is left out."""
        headers = {
            name: value for name, value in (self.headers | (headers or {})).items() if value is not None
        }
        if isinstance(body, dict):
            body, headers["Content-Type"] = json.dumps(body), "application/json"
        connection = self.connect()
        try:
            connection.request(method, path, body.encode() if isinstance(body, str) else body, headers)
            response = connection.getresponse()
            text = response.read().decode()
        finally:
            connection.close()
        parsed = json.loads(text) if response.headers["Content-Type"] == "application/json" else None
        if status is not None:
            self.test.assertEqual(response.status, status, text)
        check_answer(method, path, response.status, parsed)
        return Answer(response.status, response.headers, text, parsed)

    def exchange(self, request):
        """Sends bytes as they are, and returns all that comes back."""
        with socket.create_connection(("127.0.0.1", self.port), PATIENCE) as connection:
            connection.sendall(request)
            connection.shutdown(socket.SHUT_WR)
            return b"".join(iter(lambda: connection.recv(1 << 16), b"")).decode()

    def get(self, path, status=200):
        return self.ask("GET", f"/v1/{path}", status=status).json

    def deploy(self, name, definition, status=201):
        return self.ask("PUT", f"/v1/programs/{name}", definition, status).json

    def post(self, body, stream="numbers", program=None, status=202):
        owner = f"programs/{program}/" if program else ""
        return self.ask("POST", f"/v1/{owner}streams/{stream}/events", body, status).json

    def subscribe(self, program, query="", headers=None):
        connection = self.connect()
        connection.request(
            "GET", f"/v1/programs/{program}/matches{query}", headers=self.headers | (headers or {})
        )
        subscriber = Subscriber(connection, connection.getresponse())
        self.test.addCleanup(subscriber.close)
        self.test.assertEqual(subscriber.response.status, 200)
        self.test.assertEqual(subscriber.response.headers["Content-Type"], "text/event-stream")
        return subscriber

    def wait_for(self, program, **wanted):
        def fitting():
            status = self.get(f"programs/{program}")
            assert status["state"] != "failed" or wanted.get("state") == "failed", status["error"]
            return wanted.items() <= status.items() and status

        return wait_until(fitting, wanted)

    def metrics(self):
        lines = self.ask("GET", "/v1/metrics").text.splitlines()
        return {
            name: float(value) for name, value in (line.rsplit(" ", 1) for line in lines if line[0] != "#")
        }


class ServerTest(CommandTest):
    def serve(self, arguments="", token=None):
        return Server(self, f"--max-delay 0s {arguments}", token)

    def write(self, name, text):
        (self.folder / name).write_text(text)
