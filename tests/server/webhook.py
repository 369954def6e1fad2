"""Keeps the matches that are posted to it, each with its path."""

import http.server
import json
import threading


class Webhook(http.server.ThreadingHTTPServer):
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(length := int(self.headers["Content-Length"]))
            if len(body) == length:
                self.server.matches += [(self.path, json.loads(line)) for line in body.splitlines()]
            self.send_response(204)
            self.end_headers()

        def log_message(self, *_):
            pass

    def __init__(self, test):
        super().__init__(("127.0.0.1", 0), self.Handler)
        self.matches, self.url = [], f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()
        test.addCleanup(self.server_close)
        test.addCleanup(self.shutdown)

    def handle_error(self, *_):
        pass  # the service was killed as it posted
