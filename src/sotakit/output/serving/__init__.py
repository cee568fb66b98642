"""`serve`: the review and the boards of some runs, on loopback."""

import secrets
import socket
import threading
from collections.abc import Sequence
from typing import Any, Self

from werkzeug.serving import WSGIRequestHandler, make_server

from sotakit.errors import SotakitError
from sotakit.leaderboards.aliases import Aliases
from sotakit.output.serving.app import make_app
from sotakit.output.serving.served_run import ServedRun
from sotakit.runs import Run

HOST = "127.0.0.1"


class _Quiet(WSGIRequestHandler):
    def log(self, *_: Any) -> None:
        """Every address holds the token."""


class Server:
    """It serves from its making until `close`, or the end of a `with` block. `url` holds the token."""

    def __init__(self, runs: Sequence[Run], aliases: Aliases, port: int = 0) -> None:
        served, token = [ServedRun(run) for run in runs], secrets.token_urlsafe(24)
        try:
            listener = socket.create_server((HOST, port))
        except (OSError, OverflowError) as error:
            raise SotakitError(f"port {port} cannot be used ({error}). Choose another --port, or none.") from error
        with listener:  # Werkzeug would end the whole program over a port that is taken
            port = listener.getsockname()[1]
            app = make_app(served, aliases, token, port)
            self._server = make_server(HOST, port, app, threaded=True, request_handler=_Quiet, fd=listener.fileno())
        self.url = f"http://{HOST}:{port}/?token={token}"
        self._thread = threading.Thread(target=self._server.serve_forever, args=(0.1,), daemon=True)
        self._thread.start()

    def __repr__(self) -> str:
        return f"Server({self.url!r})"

    def wait(self) -> None:
        """Until it is closed, or Ctrl-C."""
        while self._thread.is_alive():
            self._thread.join(1)  # on Windows, Ctrl-C does not end an endless wait

    def close(self) -> None:
        self._server.shutdown()
        self._thread.join()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
