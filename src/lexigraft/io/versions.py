"""Format versions of what users store."""

import json
from pathlib import Path
from typing import Any

from lexigraft.errors import LexigraftError, require


def check_version(found: object, supported: int, where: object) -> None:
    if not isinstance(found, int) or found < 1:
        raise LexigraftError(f"{where} has no valid format version. It is damaged, or not lexigraft's.")
    require(
        found <= supported,
        f"{where} has format version {found}, and this lexigraft reads up to {supported}. Upgrade lexigraft.",
    )


def read_versioned_json(path: Path, supported: int) -> dict[str, Any]:
    try:
        content = json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError) as error:
        raise LexigraftError(f"{path} cannot be read: {error}.") from None
    check_version(content.get("format_version") if isinstance(content, dict) else None, supported, path)
    return dict(content)
