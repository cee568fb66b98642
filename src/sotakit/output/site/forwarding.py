"""Keeps the links to an older site alive. It had a page for each task, dataset and metric."""

import hashlib
import json
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlencode

from sotakit.leaderboards.collection import Leaderboards
from sotakit.output.pages import render
from sotakit.output.site.addresses import benchmark_page

_OLD_PAGE = re.compile(r"board-.*-[0-9a-f]{8}\.html")


def _old_name(task: str, dataset: str, metric: str) -> str:
    slug = re.sub(r"[^a-z0-9]+", "-", f"{dataset} {metric}".lower())[:60].strip("-")
    digest = hashlib.sha256(ascii(f"{task} / {dataset} / {metric}").encode()).hexdigest()[:8]
    return f"board-{slug}-{digest}.html"


def forwarding_pages(leaderboards: Leaderboards, data: Path) -> Iterator[tuple[str, str]]:
    """`data` is the site's old list of boards. Yields each old page's name, with a page that leads to the new one."""
    if not (old := {file.name for file in data.parent.glob("board-*.html") if _OLD_PAGE.fullmatch(file.name)}):
        return
    try:
        boards = [(str(b["task"]), str(b["dataset"]), str(b["metric"])) for b in json.loads(data.read_bytes())]
    except (ValueError, KeyError, TypeError):
        return
    for task, dataset, metric in boards:
        if (name := _old_name(task, dataset, metric)) in old:
            if leaderboards.benchmark(key := leaderboards.filters.known.key(dataset)):
                target = f"{benchmark_page(key)}#{urlencode({'sort': metric})}"
            else:
                target = f"index.html#{urlencode({'q': dataset})}"
            yield name, render("site/moved.html.j2", name=dataset, target=target)
