"""The lists of names that are written by group: `known.txt` and `glossary.txt`."""

from collections.abc import Iterator

from sotakit.resources import shipped


def grouped_names(file: str) -> Iterator[tuple[str, list[str]]]:
    """Each entry's heading, and its names with the usual one first."""
    heading = ""
    for line in shipped("models", "names", file).read_text(encoding="utf-8").splitlines():
        if line.startswith(" "):
            yield from ((heading, names.strip().split("|")) for names in line.split(";"))
        elif line and not line.startswith("#"):
            heading = line
