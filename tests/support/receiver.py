"""A webhook receiver on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Receiver(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/hook"
        self.received, self.status = [], 204
        self.headers, self.body = {}, b""
        self.answering = threading.Event()
        self.answering.set()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.answering.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Senders get killed in these tests."""

    def bodies(self, type_=None):
        bodies = [json.loads(body) for _, body in list(self.received)]
        return [body for body in bodies if type_ in (None, body["type"])]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        length = int(self.headers["Content-Length"])
        body, status = self.rfile.read(length), self.server.status
        if len(body) == length:
            self.server.received.append((dict(self.headers), body))
        self.server.answering.wait()
        self.send_response(status)
        self.send_header("Location", self.server.url)
        for name, value in (
            {"Content-Length": len(self.server.body)} | self.server.headers
        ).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(self.server.body)

    def log_message(self, *args):
        """Quiet."""
