"""What differs on Windows, as far as another system can imitate it."""

import os
from types import SimpleNamespace

from support.papers import document, write
from support.running import command

from sotakit import executors, files

WINDOWS = SimpleNamespace(platform="win32")


def test_redirected_output_is_utf8_whatever_the_code_page(tmp_path, monkeypatch):
    paper = write(tmp_path, {"a.tex": document(r"\section{Results} Our model λ-Net reaches an F1 of 9.25.")}) / "a.tex"
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    assert "λ-Net" in command("context", paper, "--context", "docfull").stdout


def test_a_pool_has_no_more_workers_than_windows_allows(monkeypatch):
    monkeypatch.setattr(executors, "sys", WINDOWS)
    monkeypatch.setattr(executors, "ProcessPoolExecutor", lambda workers, *_: workers)
    assert (executors._pool(128, "spawn", abs), executors._pool(8, "spawn", abs)) == (61, 8)


def test_a_file_is_replaced_once_another_program_has_closed_it(tmp_path, monkeypatch):
    refusals, replace = [PermissionError(13, "Access is denied")] * 2, os.replace

    def held_open(source, target):
        if refusals:
            raise refusals.pop()
        replace(source, target)

    monkeypatch.setattr(files, "sys", WINDOWS)
    monkeypatch.setattr(os, "replace", held_open)
    files.write_whole(tmp_path / "run.json", "new")
    assert ((tmp_path / "run.json").read_text(), refusals) == ("new", [])
