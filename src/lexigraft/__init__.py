"""Train word vectors from text and lexicons, and measure what the lexicons added.

`__init__.pyi` lists the public names. Each is imported on first use, so that querying vectors does not wait for torch.
"""

from typing import Any

import lazy_loader

from lexigraft.libraries import CORE_NAMES, IS_CORE, require_full_install

__version__ = "0.4.0"

_import_name, _, _PUBLIC = lazy_loader.attach_stub(__name__, __file__)
__all__ = [name for name in _PUBLIC if name in CORE_NAMES or not IS_CORE]


def __getattr__(name: str) -> Any:
    """Import a public name on first use. In lexigraft-core, raise `MissingLibrary` for a name that it omits."""
    if name in _PUBLIC and name not in CORE_NAMES:
        require_full_install(f"lexigraft.{name}")
    return _import_name(name)


def __dir__() -> list[str]:
    return list(__all__)
