"""Papers a second of a prompted run, against a loopback server with fixed latency and slots. Needs an idle machine.

The ceiling is the smaller of the server's limit and the rate at which the same contexts are built with no server.
"""

import json
import subprocess
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from common import arguments, print_table

LATENCY = 1
ROW = {"task": "Image Classification", "dataset": "ImageNet", "metric": "Top 1 Accuracy", "score": "76.5"}
MESSAGE = {"content": json.dumps({"results": [ROW | {"model": None, "source": None}]})}
REPLY = json.dumps({"choices": [{"finish_reason": "stop", "message": MESSAGE}]}).encode()


def serve(slots: int) -> ThreadingHTTPServer:
    free = threading.Semaphore(slots)

    class Handler(BaseHTTPRequestHandler):
        protocol_version, wbufsize = "HTTP/1.1", -1

        def do_GET(self) -> None:
            self.send_error(404)

        def do_POST(self) -> None:
            self.rfile.read(int(self.headers["Content-Length"]))
            with free:
                time.sleep(LATENCY)
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(REPLY)))
            self.end_headers()
            self.wfile.write(REPLY)

        def log_message(self, *_: object, **__: object) -> None:
            pass

    ThreadingHTTPServer.request_queue_size = 256
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server


def rate(*line: object) -> float:
    """From the command's start to its exit."""
    started = time.perf_counter()
    done = subprocess.run([sys.executable, "-m", "sotakit", *map(str, line), "--json"], capture_output=True, text=True)
    if done.returncode > 1:
        sys.exit(done.stderr)
    return len(done.stdout.splitlines()) / (time.perf_counter() - started)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--slots", type=int, nargs="+", default=[32, 8])
    options = parser.parse_args()
    papers: Path = options.data / "latex/dev-seen"
    building = rate("context", papers, "--model", "mistral-7b")
    rows = []
    for slots in options.slots:
        url = f"http://127.0.0.1:{serve(slots).server_port}/v1"
        with tempfile.TemporaryDirectory() as out:
            found = rate("extract", papers, "--out", out, "--model", "mistral-7b", "--base-url", url, "--no-cache")
        ceiling = min(slots / LATENCY, building)
        rows.append(
            [slots, f"{slots / LATENCY:.0f}", f"{building:.1f}", f"{found:.1f}", f"{100 * found / ceiling:.0f}%"]
        )
    print_table(["slots", "server's limit", "contexts built", "extracted", "of the ceiling"], rows)


if __name__ == "__main__":
    main()
