"""The names of a site's pages. They follow from what a page is about, so that links last from one build to the next."""

import hashlib
import re
from functools import lru_cache
from urllib.parse import urlencode

from sotakit.leaderboards.copies import work_of
from sotakit.leaderboards.quotes import Conditions
from sotakit.leaderboards.ranking import Ranking
from sotakit.leaderboards.systems import SystemKey
from sotakit.names import task_key

GENERATED = re.compile(r"(?:board|task|system|paper)-.*-[0-9a-f]{10}\.html|evidence-\d+\.html")


@lru_cache(maxsize=200_000)
def _name(kind: str, *key: str) -> str:
    slug = re.sub(r"[^a-z0-9]+", "-", key[0].lower())[:60].strip("-")
    return f"{kind}-{slug}-{hashlib.sha256(ascii(key).encode()).hexdigest()[:10]}.html"


def benchmark_page(key: str) -> str:
    return _name("board", key)


def task_page(task: str) -> str:
    return _name("task", task_key(task))


def system_page(key: SystemKey) -> str:
    return _name("system", *key)


def paper_page(paper: str) -> str:
    return _name("paper", work_of(paper))


@lru_cache(maxsize=50_000)
def _view(metric: str, conditions: Conditions) -> str:
    return urlencode({facet: name or "" for facet, name in conditions._asdict().items()} | {"sort": metric})


def ranking_link(key: str, ranking: Ranking) -> str:
    """A benchmark's page, filtered and sorted to show this one ranking."""
    return f"{benchmark_page(key)}#{_view(ranking.metric.name, ranking.conditions)}"
