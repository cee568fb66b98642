"""The one check of a stored format's version, and the place for its migrations."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from sotakit.errors import SotakitError

KEY = "format_version"

Record = dict[str, Any]
Migration = Callable[[Any], Any]  # takes what one version stored, and returns it as the next version would


@dataclass(frozen=True, slots=True)
class StoredFormat:
    """A kind of file or folder that sotakit writes, and that every later release must open."""

    name: str  # as in "the run has format 2"
    version: int = 1  # the one that is written
    migrations: tuple[Migration, ...] = ()  # from version 1 to 2, then from 2 to 3, and so on

    def __post_init__(self) -> None:
        if len(self.migrations) != self.version - 1:
            raise ValueError(f"format {self.version} of a {self.name} needs a migration from each earlier version")

    def check(self, stated: object, where: object) -> int:
        """The version that the file at `where` states, if it can be read. An editor may have made 1 into "1" or 1.0."""
        number = re.fullmatch(r"([1-9][0-9]{0,8})(?:\.0+)?", str(stated).strip())
        if number is None:
            found = "missing" if stated is None else f"{stated!r:.40}, which is not a version"
            raise SotakitError(f"{where}: the {self.name}'s {KEY} is {found}. Restore the file, or correct that key.")
        if (version := int(number[1])) > self.version:
            raise SotakitError(
                f"{where}: the {self.name} has format {version}, and this sotakit reads up to format {self.version}. "
                "Upgrade sotakit."
            )
        return version

    def migrated(self, stored: Any, version: int) -> Any:
        """What was stored in a checked `version`, in the current one."""
        for migration in self.migrations[version - 1 :]:
            stored = migration(stored)
        return stored

    def opened(self, record: object, where: object) -> Record:
        """A JSON object that states its own version, checked and migrated. Anything but an object is a TypeError."""
        if not isinstance(record, dict):
            raise TypeError("it is not a JSON object")
        return self.stamped(self.migrated(record, self.check(record.get(KEY), where)))

    def stamped(self, record: Record) -> Record:
        """The record with the current version as its first key."""
        return {KEY: self.version} | {key: value for key, value in record.items() if key != KEY}
