"""An OpenAI-compatible server on loopback, whose every answer a test scripts."""

import json
import re
import threading
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from support.paths import REPLIES

DROP = object()  # close the connection without a word


@dataclass
class Raw:
    status: int
    body: object
    headers: dict = field(default_factory=dict)


def recorded(name):
    """A reply that a real server once gave."""
    exchange = json.loads((REPLIES / f"{name}.json").read_text(encoding="utf-8"))
    return Raw(exchange["status"], exchange["body"])


def error(status, message="no", headers=None, **details):
    return Raw(status, {"error": {"message": message, **details}}, headers or {"retry-after-ms": "1"})


def completion(text, finish_reason="stop", prompt_tokens=100, completion_tokens=20, **message):
    choice = {"index": 0, "finish_reason": finish_reason, "message": {"role": "assistant", "content": text, **message}}
    usage = {"prompt_tokens": prompt_tokens, "completion_tokens": completion_tokens}
    return Raw(200, {"object": "chat.completion", "choices": [choice], "usage": usage})


def row(score, dataset="CoNLL 2003", metric="F1", task="Named Entity Recognition", **more):
    return {"task": task, "dataset": dataset, "metric": metric, "score": score, "model": None, "source": None} | more


def results(*rows):
    return json.dumps({"results": list(rows)})


def prompt_of(body):
    return body["messages"][0]["content"]


def paper_of(body):
    return re.search(r"<paper>\n(.*)\n</paper>", prompt_of(body), re.DOTALL)[1]


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    wbufsize = -1

    def do_GET(self):
        data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        is_json = "json" in self.headers.get("Content-Type", "") and data
        answer = self.server.owner.handle(self.path, json.loads(data) if is_json else data, self.headers)
        if answer is DROP:
            self.close_connection = True
            return
        if isinstance(answer.body, Iterator):  # pieces that are sent as they come
            self.close_connection = True
            self.send_response(answer.status)
            self.end_headers()
            with closing(answer.body):
                for piece in answer.body:
                    self.wfile.write(piece)
                    self.wfile.flush()
            return
        payload = answer.body if isinstance(answer.body, bytes) else json.dumps(answer.body).encode()
        self.send_response(answer.status)
        for name, value in ({"Content-Type": "application/json"} | answer.headers).items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(payload)))
        self.end_headers()
        self.wfile.write(payload)

    do_POST = do_GET

    def log_message(self, *_):
        pass


class _Listener(ThreadingHTTPServer):
    request_queue_size = 256

    def handle_error(self, request, client_address):
        pass  # a client that has stopped hangs up


class FakeServer:
    """`reply` maps a chat request's body to a reply's text, a `Raw` or `DROP`. `routes` does that for other paths."""

    def __init__(self):
        self.reply = lambda body: results()
        self.routes = {}
        self.calls, self.headers, self.paths = [], [], []
        self._listener = _Listener(("127.0.0.1", 0), _Handler)
        self._listener.owner = self
        self.url = f"http://127.0.0.1:{self._listener.server_port}/v1"
        threading.Thread(target=self._listener.serve_forever, args=(0.01,), daemon=True).start()

    def script(self, *answers):
        """Gives these in turn, and the last one from then on."""
        waiting = list(answers)
        self.reply = lambda body: waiting.pop(0) if len(waiting) > 1 else waiting[0]

    def answer(self, body):
        answer = self.reply(body)
        return completion(answer) if isinstance(answer, str) else answer

    def handle(self, path, body, headers):
        self.paths.append(path)
        self.headers.append({name.lower(): value for name, value in headers.items()})
        if path == "/v1/chat/completions":
            self.calls.append(body)
            return self.answer(body)
        return self.routes.get(path, lambda body: Raw(404, b"404 page not found", {"Content-Type": "text/plain"}))(body)

    def close(self):
        self._listener.shutdown()
        self._listener.server_close()


class FakeBatches:
    """The Files and Batches endpoints. A batch ends when the test says so."""

    def __init__(self, server):
        self.server, self.submitted = server, []
        server.routes |= {"/v1/files": self._upload, "/v1/batches": self._create}

    def _upload(self, form):
        assert b'name="purpose"\r\n\r\nbatch' in form
        self.submitted.append([json.loads(line) for line in form.splitlines() if line.startswith(b'{"custom_id"')])
        return Raw(200, {"id": f"file-{len(self.submitted)}"})

    def _create(self, body):
        batch = {"id": f"batch-{len(self.submitted)}", "status": "in_progress", **body}
        self.server.routes[f"/v1/batches/{batch['id']}"] = lambda _: Raw(200, batch)
        self.latest = batch
        return Raw(200, batch)

    def end(self, status="completed", expired=0):
        requests, files = self.submitted[-1], {"output": [], "error": []}
        for request in requests[:expired]:
            files["error"].append(
                {"custom_id": request["custom_id"], "response": None, "error": {"code": "batch_expired", "message": ""}}
            )
        for request in reversed(requests[expired:] if status != "failed" else []):
            answer = self.server.answer(request["body"])
            response = {"status_code": answer.status, "body": answer.body}
            files["output" if answer.status == 200 else "error"].append(
                {"custom_id": request["custom_id"], "response": response, "error": None}
            )
        self.latest["status"] = status
        for kind, lines in files.items():
            if lines:
                name = self.latest[f"{kind}_file_id"] = f"{self.latest['id']}-{kind}"
                data = "\n".join(map(json.dumps, lines)).encode()
                self.server.routes[f"/v1/files/{name}/content"] = lambda _, data=data: Raw(200, data)


def read_off(body):
    """The reply of a model that reads a generated paper correctly."""
    return results(row(re.search(r"\d+\.25", paper_of(body))[0], "Toy"))
