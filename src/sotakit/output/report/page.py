"""The review page, which is the same as a single file and from the server, and what it lists of each paper."""

import base64
import hashlib
import json
from collections.abc import Iterable
from typing import Any

from markupsafe import Markup

from sotakit.names import Benchmarks
from sotakit.output.pages import asset, render
from sotakit.runs import Run
from sotakit.runs.decisions import Decision
from sotakit.runs.reviews import FORMAT

_SCRIPTS = (
    *("dom.js", "store.js", "model.js", "labelling.js", "grid.js", "printed.js", "completion.js", "editor.js"),
    *("repeating.js", "lists.js", "papers.js", "page.js"),
)


def known_names(run: Run) -> dict[str, list[str]]:
    """What names complete from. The user's benchmarks come first."""
    entries = Benchmarks.load().with_user(run.user_benchmarks).entries
    return {
        "dataset": [entry.name for entry in entries],
        "metric": list(dict.fromkeys(metric for entry in entries for metric in entry.metrics)),
        "task": list(dict.fromkeys(entry.task for entry in entries if entry.task)),
    }


def in_brief(decisions: Iterable[Decision]) -> list[dict[str, Any]]:
    """Enough for the list of papers to tell what is left to review."""
    return [d.model_dump(mode="json", include={"id", "at", "action", "table", "result"}) for d in decisions]


def page(run: Run, data: dict[str, Any], links: dict[str, str]) -> str:
    """`data` has the `mode`: file, served or public. `links` lead from its head to other pages, by their names."""
    data = data | {"name": run.path.resolve().name, "formatVersion": FORMAT.version}
    data["allRows"] = bool(run.info["settings"].get("all_rows"))
    script = '"use strict";\n' + "\n".join(asset(f"report/{name}") for name in _SCRIPTS)
    return render(
        "report/page.html.j2",
        name=data["name"],
        mode=data["mode"],
        links=links,
        data=Markup(json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
