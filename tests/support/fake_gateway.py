"""A stand-in for a gateway's API, on loopback. It records each call and answers as it is told."""

import json
import threading
from collections import deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

HANG_UP = 0  # as a status: take the request, then drop the connection


@dataclass
class Answer:
    status: int = 200
    body: object = ""
    headers: dict = field(default_factory=dict)


@dataclass
class Seen:
    path: str
    query: str
    headers: object
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def form(self):
        return dict(parse_qsl(self.body.decode() or self.query))


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        url, length = urlsplit(self.path), int(self.headers.get("Content-Length", 0))
        seen = Seen(url.path, url.query, self.headers, self.rfile.read(length))
        if len(seen.body) < length:
            return  # The caller died in the middle.
        self.server.seen.append(seen)
        answer = self.server.answer(seen)
        if answer.status == HANG_UP:
            return
        body = answer.body if isinstance(answer.body, str | bytes) else json.dumps(answer.body)
        body = body.encode() if isinstance(body, str) else body
        self.send_response(answer.status)
        for name, value in {"Content-Length": len(body), **answer.headers}.items():
            if value is not None:
                self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST

    def log_message(self, *line):
        pass


class FakeGateway(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.seen, self.answers = [], deque()

    def answer(self, seen):
        return self.answers.popleft() if self.answers else Answer()

    def handle_error(self, request, client_address):
        """A caller that was killed, or gave up, is no news."""

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.005], daemon=True).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()
