"""Real peers of the connectors, on loopback. Each can go away and come back on its port."""

import asyncio
import contextlib
import getpass
import http.server
import shutil
import socket
import ssl
import subprocess
import sys
import threading
import time
from pathlib import Path

from servers import free_ports, require

# Debian's package is pure Python, and serves an interpreter from elsewhere too.
sys.path.append("/usr/lib/python3/dist-packages")
import websockets

PATIENCE = 60


def wait_until(condition, describe=lambda: ""):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"waited in vain\n{describe()}")
        time.sleep(0.02)
    return result


class Certificate:
    """It is its own authority, and is for `localhost` alone."""

    def __init__(self, folder, name="localhost"):
        self.file, self.key = folder / f"{name}.pem", folder / f"{name}.key"
        options = f"req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN={name}"
        names = ["-addext", f"subjectAltName=DNS:{name}", "-out", self.file, "-keyout", self.key]
        subprocess.run([require("openssl"), *options.split(), *names], capture_output=True, check=True)

    def context(self, client=None):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(self.file, self.key)
        if client:
            context.verify_mode = ssl.CERT_REQUIRED
            context.load_verify_locations(client.file)
        return context


class Peer:
    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()


class Mosquitto(Peer):
    """`port` is open to all. `guarded_port` has the settings of `guard`."""

    def __init__(self, folder, guard=""):
        self.port, self.guarded_port = free_ports(2)
        self.folder = folder
        self.log = folder / "mosquitto.log"
        (folder / "mosquitto.conf").write_text(f"""\
per_listener_settings true
user {getpass.getuser()}
persistence true
persistence_location {folder}/
max_queued_messages 0
log_type error
log_type notice
log_type information
log_type subscribe
listener {self.port} 127.0.0.1
allow_anonymous true
listener {self.guarded_port} 127.0.0.1
{guard}
""")

    def start(self):
        program = shutil.which("mosquitto", path="/usr/sbin") or require("mosquitto")
        command = [require("setpriv"), "--pdeathsig", "KILL", program, "-c", "mosquitto.conf"]
        with self.log.open("wb") as log:
            self.process = subprocess.Popen(command, cwd=self.folder, stdout=log, stderr=log)
        self.wait_for(" running\n")

    def stop(self):
        self.process.terminate()
        self.process.wait()

    def wait_for(self, text, count=1):
        wait_until(lambda: self.log.read_text().count(text) >= count, self.log.read_text)

    def wait_for_subscriber(self, topic, count=1):
        self.wait_for(f" 1 {topic}\n", count)

    def client(self, program, topic, *options):
        return [require(program), "-h", "127.0.0.1", "-p", str(self.port), "-q", "1", "-t", topic, *options]

    def publish(self, topic, messages, *options):
        """Returns once the broker has them all."""
        command = self.client("mosquitto_pub", topic, "-l", *options)
        lines = "".join(f"{message}\n" for message in messages)
        subprocess.run(command, input=lines, text=True, check=True, timeout=PATIENCE)


class TcpServer(Peer):
    """Calls `serve(connection)` in a thread for each client."""

    def __init__(self, serve, tls=None):
        self.serve, self.tls = serve, tls
        (self.port,) = free_ports(1)

    def start(self):
        self.sockets = [socket.create_server(("127.0.0.1", self.port))]
        self.accepting = threading.Thread(target=self.accept, args=self.sockets[:1], daemon=True)
        self.accepting.start()

    def stop(self):
        for index, each in enumerate(self.sockets):
            with contextlib.suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
            if index == 0:
                self.accepting.join()
            each.close()

    def accept(self, door):
        with contextlib.suppress(OSError):
            while True:
                connection, _ = door.accept()
                connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                self.sockets.append(connection)
                threading.Thread(target=self.talk, args=[connection], daemon=True).start()

    def talk(self, plain):
        with (
            contextlib.suppress(OSError),
            self.tls.wrap_socket(plain, server_side=True) if self.tls else plain as connection,
        ):
            self.serve(connection)


class HttpServer(TcpServer):
    """Calls `answer(request)` for each request."""

    def __init__(self, answer, tls=None):
        class Request(http.server.BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"

            def do_GET(self):
                self.close_connection = True
                answer(self)

            def do_POST(self):
                size = int(self.headers["Content-Length"])
                self.body = self.rfile.read(size)
                if len(self.body) == size:
                    answer(self)

            def reply(self, status, headers=None):
                self.send_response(status)
                for name, value in (headers or {"Content-Length": "0"}).items():
                    self.send_header(name, value)
                self.end_headers()

            def begin_events(self):
                self.reply(200, {"Content-Type": "text/event-stream; charset=utf-8"})

            def send(self, text):
                self.wfile.write(text.encode())

            def wait_for_close(self):
                self.rfile.read()

            def log_message(self, *_):
                pass

        super().__init__(lambda connection: Request(connection, ("127.0.0.1", 0), None), tls)


class WebSocketServer(Peer):
    """Awaits `serve(socket)` for each client."""

    def __init__(self, serve, **options):
        self.serve, self.options = serve, {"close_timeout": 1, "ping_interval": None, **options}
        (self.port,) = free_ports(1)

    def start(self):
        self.loop = None
        self.thread = threading.Thread(target=asyncio.run, args=[self.run()], daemon=True)
        self.thread.start()
        wait_until(lambda: self.loop)

    def stop(self):
        if self.thread.is_alive():
            self.loop.call_soon_threadsafe(self.stopping.set)
            self.thread.join()

    async def run(self):
        async def talk(client):
            with contextlib.suppress(websockets.ConnectionClosed):
                await self.serve(client)

        self.stopping = asyncio.Event()
        async with websockets.serve(talk, "127.0.0.1", self.port, **self.options):
            self.loop = asyncio.get_running_loop()
            await self.stopping.wait()


def peak_memory(pid):
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) << 10
