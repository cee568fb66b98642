"""A stand-in for arXiv on loopback."""

import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

DENIED = b"<!DOCTYPE html><html><head><title>Access Denied</title></head><body>No robots here.</body></html>"
_ENTRY = """<entry><id>http://arxiv.org/abs/{0}</id><updated>2025-03-01T09:00:00Z</updated>
<published>2024-01-15T18:00:00Z</published><title>The Title
  of {1}</title><author><name>Author Öne</name></author><author><name>Author Two</name></author></entry>"""
_ERROR = "<entry><id>http://arxiv.org/api/errors#bad_id</id><title>Error</title><summary>bad id</summary></entry>"


@dataclass
class Reply:
    body: bytes = b""
    status: int = 200
    headers: dict = field(default_factory=dict)  # without a Content-Length, the body ends with the connection


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        reply = self.server.owner.answer(self.path)
        self.send_response(reply.status)
        for name, value in reply.headers.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(reply.body)

    def log_message(self, *_):
        pass


class FakeArxiv:
    """`routes` maps a path to its reply, or to a list of replies in turn. The API knows the papers that have one."""

    def __init__(self):
        self.routes, self.paths, self.times = {}, [], []
        self._listener = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._listener.owner = self
        self.url = f"http://127.0.0.1:{self._listener.server_port}"
        threading.Thread(target=self._listener.serve_forever, args=(0.01,), daemon=True).start()

    def _feed(self, query):
        ids = parse_qs(query)["id_list"][0].split(",")
        if all(any(path.endswith(f"/{name}") for path in self.routes) for name in ids):
            entries = "".join(_ENTRY.format(name if "v" in name else f"{name}v2", name) for name in ids)
        else:
            entries = _ERROR
        return Reply(f'<feed xmlns="http://www.w3.org/2005/Atom">{entries}</feed>'.encode())

    def answer(self, address):
        path, query = urlsplit(address)[2:4]
        self.paths.append(path)
        self.times.append(time.time())
        if path == "/api/query" and path not in self.routes:
            return self._feed(query)
        reply = self.routes.get(path, Reply(b"<html>No such paper</html>", 404))
        if isinstance(reply, list):
            return reply.pop(0) if len(reply) > 1 else reply[0]
        return reply

    def close(self):
        self._listener.shutdown()
        self._listener.server_close()
