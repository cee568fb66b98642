import json
import shutil
from pathlib import Path

import pytest
from support.paths import STORED

from sotakit import Run, SotakitError
from sotakit.versions import StoredFormat

THIRD = StoredFormat(
    "note",
    version=3,
    migrations=(
        lambda record: {"words": record["text"].split()},
        lambda record: record | {"count": len(record["words"])},
    ),
)


@pytest.mark.parametrize(
    "stored",
    [
        {"format_version": 1, "text": "a b"},
        {"format_version": "1", "text": "a b"},
        {"format_version": 2.0, "words": ["a", "b"]},
        {"format_version": 3, "words": ["a", "b"], "count": 2},
    ],
)
def test_migrations_run_in_order_from_the_stated_version(stored):
    assert THIRD.opened(stored, "note.json") == {"format_version": 3, "words": ["a", "b"], "count": 2}


@pytest.mark.parametrize("version", [4, "4"])
def test_a_later_format_asks_for_an_upgrade(version):
    with pytest.raises(SotakitError, match=r"note.json: the note has format 4, .* format 3. Upgrade sotakit"):
        THIRD.opened({"format_version": version}, "note.json")


@pytest.mark.parametrize("version", [None, 0, -1, 1.5, True, "one", [1]])
def test_what_is_no_version_is_not_blamed_on_an_old_sotakit(version):
    with pytest.raises(SotakitError, match=r"note.json: the note's format_version is .* correct that key\.$"):
        THIRD.opened({"format_version": version}, "note.json")


def test_a_new_version_cannot_be_declared_without_its_migration():
    with pytest.raises(ValueError, match="needs a migration"):
        StoredFormat("note", version=2)


def test_a_run_whose_version_was_saved_as_text_opens(tmp_path):
    info = Path(shutil.copytree(STORED / "run-1", tmp_path / "run")) / "run.json"
    info.write_text(json.dumps(json.loads(info.read_text()) | {"format_version": "1"}))
    assert Run(info.parent).answers == Run(STORED / "run-1").answers != {}
