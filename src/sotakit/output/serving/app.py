"""The server's routes and its guards. No route takes the name of a file, so none can lead out of the runs."""

import secrets
from collections.abc import Sequence
from typing import Any

from flask import Blueprint, Flask, Response, abort, redirect, request
from werkzeug.exceptions import HTTPException

from sotakit.errors import SotakitError
from sotakit.leaderboards.aliases import Aliases
from sotakit.output.report.page import known_names, page
from sotakit.output.serving.served_boards import ServedBoards, review_address
from sotakit.output.serving.served_run import ServedRun
from sotakit.runs.reviews import DamagedReview, review_in

MAX_REQUEST_BYTES = 20_000_000
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def _plain(message: object, status: int) -> Response:
    return Response(str(message), status, mimetype="text/plain")


def _routes(runs: Sequence[ServedRun], aliases: Aliases) -> Blueprint:
    routes, boards = Blueprint("sotakit", __name__), ServedBoards(runs, aliases)

    def run_at(number: int) -> ServedRun:
        return runs[number - 1] if 0 < number <= len(runs) else abort(404)

    @routes.get("/evidence-<int:number>.html")
    def review_page(number: int) -> str:
        served, links = run_at(number), {"Boards": "index.html"}
        for place, other in enumerate(runs, 1):
            if other is not served:
                links[f"Run {place}: {other.run.path.resolve().name}"] = review_address(place)
        return page(served.run, {"mode": "served", "api": f"api/{number}/", "papers": served.papers()}, links)

    @routes.get("/api/<int:number>/<any(papers, paper, words, known, misfits):part>")
    def read(number: int, part: str) -> Any:
        served = run_at(number)
        if part == "paper":
            return served.paper(request.args["id"])
        if part == "known":
            return known_names(served.run)
        return {"papers": served.papers, "words": served.words, "misfits": served.misfits}[part]()

    @routes.post("/api/<int:number>/decisions")
    def save(number: int) -> Any:
        try:
            incoming = review_in(request.get_json(), "the request", "Reload the page.")
        except DamagedReview as error:
            return _plain(error, 400)
        return {"misfits": run_at(number).save(incoming)}

    @routes.get("/<path:name>")
    def board_page(name: str) -> Response:
        found = boards.page(name)
        if found is None:
            abort(404, "There is no such page. Perhaps a correction has renamed its benchmark.")
        return Response(found.text, content_type=found.media_type)

    return routes


def make_app(runs: Sequence[ServedRun], aliases: Aliases, token: str, port: int) -> Flask:
    """The token leads every path. A cookie would also go to the other servers of this machine."""
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST_BYTES
    hosts = {f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")}

    @app.before_request
    def guard() -> None:
        if request.headers.get("Host", "").lower() not in hosts:
            abort(403, "This server answers only to 127.0.0.1 and localhost, at its own port.")
        if request.headers.get("Origin") not in (None, f"http://{request.host}"):
            abort(403, "This server takes no requests from other sites.")
        given = request.path.split("/")[1] or request.args.get("token", "")
        if not secrets.compare_digest(given.encode(errors="replace"), token.encode()):
            abort(403, "The token is missing or wrong. Open the whole address that `sotakit serve` printed.")

    @app.get("/")
    @app.get(f"/{token}/")
    def start() -> Any:
        return redirect(f"/{token}/{review_address(1)}")

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    app.register_error_handler(HTTPException, lambda error: _plain(error.description, error.code))
    app.register_error_handler(SotakitError, lambda error: _plain(error, 409))
    app.register_blueprint(_routes(runs, aliases), url_prefix=f"/{token}")
    return app
