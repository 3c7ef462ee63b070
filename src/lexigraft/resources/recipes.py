"""The recipes and studies that ship with the package."""

import os
from pathlib import Path

from lexigraft.errors import LexigraftError, did_you_mean
from lexigraft.io.locations import CONFIGS
from lexigraft.io.sources import PathLike


def packaged_configs(studies: bool = False) -> dict[str, Path]:
    """Map the name of each packaged recipe, or with `studies` of each packaged study, to its YAML file."""
    files = {file.relative_to(CONFIGS).with_suffix("").as_posix(): file for file in sorted(CONFIGS.rglob("*.yaml"))}
    return {name: file for name, file in files.items() if name.startswith("studies/") == studies}


def locate_config(given: PathLike, beside: Path = Path(), studies: bool = False) -> Path:
    """Return the path of a packaged recipe or study by its name, or else of the user's file, relative to `beside`.

    Raise an error if neither exists.
    """
    name, known = os.fspath(given), packaged_configs(studies)
    path = beside / Path(name).expanduser()
    if name in known or (not path.is_file() and name.removesuffix(".yaml") in known):
        return known[name.removesuffix(".yaml")]
    if not path.is_file():
        raise LexigraftError(f"{name} is neither a file nor one of {', '.join(known)}.{did_you_mean(name, known)}")
    return path
