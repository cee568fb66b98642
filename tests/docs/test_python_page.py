"""docs/python.md: its examples print what it says, and it names the whole public API."""

import re
import shutil

from support.paths import DOCS, EXAMPLES

import sotakit

PAGE = (DOCS / "python.md").read_text(encoding="utf-8")


def test_each_example_prints_what_the_page_shows(tmp_path, monkeypatch, capsys):
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    examples, names = re.findall(r"```python\n(.*?)```\n\n```text\n(.*?)```", PAGE, re.DOTALL), {}
    assert len(examples) == PAGE.count("```python") > 0
    for code, printed in examples:
        exec(code, names)
        assert capsys.readouterr().out == printed


def test_the_reference_names_everything_public():
    listed = set(re.findall(r"`(\w+)`", PAGE.partition("## Reference")[2]))
    assert set(sotakit.__all__) - listed == {"__version__"}
