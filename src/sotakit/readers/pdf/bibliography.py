"""Finds the lines of the reference list: after its heading, before the appendix, and without floats or footnotes."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from sotakit.readers.pdf.headings import heading_of
from sotakit.readers.pdf.page import Run
from sotakit.taggers.references.lines import LOOSELY_NUMBERED, YEAR, is_heading

_SAMPLE = 24  # lines
_DATED = 0.13  # the least share of a list's lines that hold a year
_SOURCE = re.compile(
    r"\d ?[-–] ?\d|\b(?:pp?|S|[Vv]ol|[Ee]ds?|Hrsg|Hg)\.|\b[A-Z]\.[ ,]|\bIn:? |[Pp]roc|Press|Journal|https?:"
    r"|\bpages\b|arXiv|Conference|Transactions|Universit|Verlag"
)
_AFTERMATTER = re.compile(
    r"(?:[A-Z][.:]? )?(?:append[ie]|supplement|anhang|annex|about the author|authors?\b|autor|zur person|zu[mr] autor"
    r"|(?:end|foot)?notes$|anmerkungen|acknowledg|biograph|citation$|zitation$|kontakt|contact|notes?:|abstract\b"
    r"|zusammenfassung|summary\b|neurips paper checklist|checklist$)",
    re.IGNORECASE,
)
_HISTORY = re.compile(r"(?:(?:Paper|Manuscript) r|R)eceived:? \w+ ")


@dataclass(slots=True)
class Bibliography:
    lines: list[Run]
    dropped: set[Run]  # its lines and headings, which are no part of the paper's text


def _likeness(lines: list[Run]) -> float:
    """How much the lines read like references; above 1 they do."""
    dated = sum(bool(YEAR.search(line.text)) for line in lines) / (len(lines) or 1)
    sourced = sum(bool(_SOURCE.search(line.text)) for line in lines) / (len(lines) or 1)
    prose = sum(line.is_prose for line in lines) / (len(lines) or 1)
    return min(dated / _DATED, 3) * (0.3 + 1.6 * sourced) * (1.2 - 0.7 * prose)


def _is_set_off(earlier: Run, line: Run, ems: float) -> bool:
    return earlier.page != line.page or not -1 < (line.baseline - earlier.baseline) / line.size < ems


def _is_note(line: Run) -> bool:
    mark = line.words[0]
    return (mark.size < 0.85 * line.size and len(mark.text) < 3) or bool(_HISTORY.match(line.text))


def _hangs(lines: list[Run]) -> bool:
    """In prose, an indented line is followed by one that is not; in a hanging list, often by another."""
    steps = [(b.x0 - a.x0) / b.size for a, b in pairwise(lines[:_SAMPLE])]
    return any(0.6 < step < 4 and abs(following) < 0.1 for step, following in pairwise(steps))


def _blocks(lines: list[Run], size: float) -> list[list[Run]]:
    """Parted wherever the list could end: at a new column, a wide space, or another size."""
    blocks: list[list[Run]] = []
    for line in lines:
        earlier = blocks[-1][-1] if blocks else None
        if (
            not earlier
            or _is_set_off(earlier, line, 2.9)
            or abs(line.size - earlier.size) > 0.07 * size
            or (_is_set_off(earlier, line, 1.5) and (line.is_bold or _AFTERMATTER.match(line.text) or _is_note(line)))
        ):
            blocks.append([])
        blocks[-1].append(line)
    return blocks


def _is_title(block: list[Run], size: float) -> bool:
    line = block[0]
    is_named = _AFTERMATTER.match(line.text) and (len(line.words) < 7 or line.words[0].is_bold)
    return not YEAR.search(line.text) and bool(is_named or heading_of(line, size))


def _list_from(lines: list[Run]) -> list[Run]:
    size = Counter(round(line.size, 1) for line in lines[:8]).most_common(1)[0][0]
    blocks, kept, strays = _blocks(lines, size), list[Run](), 0
    for place, block in enumerate(blocks):
        ahead = [line for later in blocks[place : place + _SAMPLE] for line in later][:_SAMPLE]
        if _is_title(block, size):
            if kept and (_AFTERMATTER.match(block[0].text) or _likeness(ahead[1:13]) < 2):
                break
            block = block[1:]  # a subheading, such as "Primary sources"
        if not block:
            continue
        is_unfinished = bool(kept) and not kept[-1].text.endswith(".") and not strays
        is_tail = (
            len(block) < 5 and (is_unfinished or _likeness(block) > 1) and not (len(block) == 1 and block[0].is_bold)
        )
        is_alike = not kept or is_tail or _likeness(block[:_SAMPLE]) > (0.3 if _hangs(kept) and _hangs(block) else 0.8)
        if is_alike and abs(block[0].size - size) <= 0.07 * size and (_is_note(lines[0]) or not _is_note(block[0])):
            kept += block
            strays = 0
        elif (strays := strays + len(block)) > 2 * _SAMPLE:
            break
    return kept


def _unheaded(lines: list[Run]) -> list[Run]:
    """Some journals print the numbered list under no heading."""
    labels = [(place, m[1]) for place, line in enumerate(lines) if (m := LOOSELY_NUMBERED.match(line.text)) and m[1]]
    for at in reversed(range(len(labels) - 2)):
        place = labels[at][0]
        is_counted = [label for _, label in labels[at : at + 3]] == ["1", "2", "3"] and labels[at + 2][0] - place < 16
        if is_counted and _likeness(lines[place : labels[at + 2][0] + 2]) > 2:
            return _list_from(lines[place:])
    return []


def find_bibliography(lines: list[Run]) -> Bibliography:
    """A supplement's own list is added to the paper's."""
    found = Bibliography([], set())
    for place, line in enumerate(lines[:-1]):
        if line not in found.dropped and is_heading(line.text) and not line.text.islower():
            listed = _list_from(lines[place + 1 :])
            if listed and listed[0] in lines[place : place + 6] and _likeness(listed[:_SAMPLE]) > 0.8:
                found.lines += [entry for entry in listed if entry not in found.dropped]
                found.dropped.update([line, *listed])
    found.lines = found.lines or _unheaded(lines)
    found.dropped.update(found.lines)
    return found
