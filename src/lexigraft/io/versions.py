"""The format version of something that users store, checked and upgraded as it is opened."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from lexigraft.errors import LexigraftError, require
from lexigraft.io.atomic import write_json

Content = dict[str, Any]


class StoredFormat(NamedTuple):
    """`upgrade` takes content of an earlier version, with that version, and returns it in today's form."""

    version: int
    upgrade: Callable[[Content, int], Content] = lambda content, version: content

    def check(self, found: object, where: object) -> int:
        if not isinstance(found, int) or found < 1:
            raise LexigraftError(f"{where} has no valid format version. It is damaged, or not lexigraft's.")
        require(
            found <= self.version,
            f"{where} has format version {found}, and this lexigraft reads up to {self.version}. Upgrade lexigraft.",
        )
        return found

    def opened(self, content: Content, where: object, unstated: int | None = None) -> Content:
        """The content in today's form. `unstated` is the version of content that states none."""
        content = dict(content)
        found = self.check(content.pop("format_version", unstated), where)
        try:
            return self.upgrade(content, found) if found < self.version else content
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            raise LexigraftError(f"{where} is damaged: {error!r}.") from None

    def read(self, path: Path) -> Content:
        try:
            content = dict(json.loads(path.read_bytes()))
        except (OSError, TypeError, ValueError, RecursionError) as error:
            raise LexigraftError(f"{path} cannot be read: {error}.") from None
        return self.opened(content, path)

    def stamped(self, content: Content) -> Content:
        return {"format_version": self.version, **content}

    def write(self, path: Path, content: Content) -> None:
        write_json(path, self.stamped(content))
