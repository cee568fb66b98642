"""Replies that were paid for, kept in SQLite and shared between runs."""

import json
import os
import sqlite3
import threading
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from sotakit.errors import SotakitError
from sotakit.llm.calls import Reply
from sotakit.versions import StoredFormat

FORMAT = StoredFormat("reply cache", version=1)  # a migration alters the database, and sets its user_version
_APPLICATION_ID = 0x534F5441  # "SOTA"


def default_path() -> Path:
    if given := os.environ.get("SOTAKIT_CACHE"):
        return Path(given).expanduser()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "sotakit", "replies.sqlite")


class Cache:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = threading.Lock()
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._database = sqlite3.connect(path, timeout=60, isolation_level=None, check_same_thread=False)
        except (OSError, sqlite3.Error) as error:
            raise self._unusable(str(error)) from error
        try:
            self._prepare()
        except SotakitError:
            self.close()
            raise

    def _unusable(self, cause: str) -> SotakitError:
        return SotakitError(f"{self.path}: not a usable reply cache ({cause}). Give another --cache, or --no-cache.")

    def _run(self, statement: str, *values: object) -> list[Any]:
        try:
            with self._lock:
                return self._database.execute(statement, values).fetchall()
        except sqlite3.Error as error:
            raise self._unusable(str(error)) from error

    def _prepare(self) -> None:
        self._run("BEGIN IMMEDIATE")
        if not self._run("SELECT 1 FROM sqlite_master"):
            self._run("CREATE TABLE replies (key TEXT PRIMARY KEY, reply TEXT NOT NULL)")
            self._run("CREATE TABLE memos (key TEXT PRIMARY KEY, value TEXT NOT NULL)")
            self._run(f"PRAGMA application_id = {_APPLICATION_ID}")
            self._run(f"PRAGMA user_version = {FORMAT.version}")
        self._run("COMMIT")
        if self._run("PRAGMA application_id")[0][0] != _APPLICATION_ID:
            raise self._unusable("it is another program's database")
        FORMAT.migrated(self._database, FORMAT.check(self._run("PRAGMA user_version")[0][0], self.path))
        self._run("PRAGMA journal_mode = WAL")
        self._run("PRAGMA synchronous = NORMAL")

    def get(self, key: str) -> Reply | None:
        rows = self._run("SELECT reply FROM replies WHERE key = ?", key)
        try:
            return Reply(**json.loads(rows[0][0])) if rows else None
        except (ValueError, TypeError):
            return None  # a damaged entry is asked for again

    def put(self, key: str, reply: Reply) -> None:
        self._run("INSERT OR REPLACE INTO replies VALUES (?, ?)", key, json.dumps(asdict(reply)))

    def forget(self, keys: Iterable[str]) -> None:
        for key in keys:
            self._run("DELETE FROM replies WHERE key = ?", key)

    def recall(self, key: str) -> Any:
        """Work other than replies that is slow to do again; None if there is none."""
        rows = self._run("SELECT value FROM memos WHERE key = ?", key)
        return json.loads(rows[0][0]) if rows else None

    def remember(self, key: str, value: Any) -> None:
        self._run("INSERT OR REPLACE INTO memos VALUES (?, ?)", key, json.dumps(value))

    def close(self) -> None:
        with self._lock:
            self._database.close()
