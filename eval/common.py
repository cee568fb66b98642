"""What the benchmarks share. DATA is a folder laid out as docs/measurements.md describes."""

import argparse
import json
from collections.abc import Iterable, Sequence
from pathlib import Path


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, metavar="DATA", help="the folder that holds latex/, tei/ and sources/")
    return parser


def lines_of(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for row in (headers, ["---"] * len(headers), *rows):
        print("| " + " | ".join(map(str, row)) + " |")
    print(flush=True)
