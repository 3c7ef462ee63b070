"""Replacing several files at once: all of them or, on an error, none. After a kill, the swap can be finished."""

import json
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from lexigraft.errors import LexigraftError
from lexigraft.io.atomic import (
    lock_folder,
    make_folder,
    remove_leftovers_of,
    restrict_permissions,
    suspend_all_or_nothing,
    write_json,
)

_JOURNAL = "swapping.json"


def swap_in(new: Path, folder: Path, names: Sequence[str]) -> None:
    """Replace the entries `names` in `folder` with those in the staging folder `new`, undoing all on an error.

    An entry that `new` lacks is removed from `folder`. The last name is moved out first and in last, so that a mixture
    of old and new files cannot be opened. A journal lets `finish_swap` complete the swap after a kill.
    """
    present = [name for name in names if (new / name).exists()]
    for name in present:
        restrict_permissions(new / name, folder / name)
    shutil.rmtree(new / "replaced", ignore_errors=True)
    write_json(new / _JOURNAL, present)
    try:
        with ExitStack() as undo:
            for source, target in _remaining_moves(new, folder, names, present):
                os.replace(source, target)
                undo.callback(os.rename, target, source)
            undo.pop_all()
    finally:
        (new / _JOURNAL).unlink()


def finish_swap(new: Path, folder: Path, names: Sequence[str]) -> None:
    """Complete a `swap_in` whose process was killed, and remove the staging folder `new`.

    Do nothing if `new` has no journal. If the swap is still running, wait for its lock.
    """
    if not os.path.isfile(new / _JOURNAL):
        return
    with lock_folder(new, wait=True):
        try:
            if (new / _JOURNAL).is_file():
                for source, target in _remaining_moves(new, folder, names, json.loads((new / _JOURNAL).read_bytes())):
                    os.replace(source, target)
                (new / _JOURNAL).unlink()
        except (OSError, ValueError, TypeError) as error:
            raise LexigraftError(
                f"{folder} was left half replaced by an interrupted command, and cannot be repaired: {error}."
            ) from None
    shutil.rmtree(new, ignore_errors=True)


@contextmanager
def replacing_together(path: Path, companions: Sequence[Path]) -> Iterator[Path]:
    """Yield a staging path for `path`, and swap it in together with its `companions` when the `with` block succeeds.

    `path` may be a folder. The caller writes the companion files beside the staging path. Symbolic links and file modes
    are kept.
    """
    target, names = _real_path(path), [each.name for each in (*companions, _real_path(path))]
    new = _staging_folder(target)
    finish_replacing(path, companions)
    try:
        make_folder(new.parent)
        new.mkdir(0o700, exist_ok=True)  # Libraries write here too, with the usual modes.
        with lock_folder(new), suspend_all_or_nothing():
            try:
                _clear_staging(new)
                remove_leftovers_of(target)
                yield new / target.name
                for name in names:
                    if (new / name).is_file() and target.with_name(name).is_file():
                        shutil.copymode(target.with_name(name), new / name)
                swap_in(new, target.parent, names)
            finally:
                shutil.rmtree(new, ignore_errors=True)
    except OSError as error:
        kept = " The earlier one is unchanged." if target.exists() else ""
        raise LexigraftError(f"{path} could not be written: {error.strerror or error}.{kept}") from error


def finish_replacing(path: Path, companions: Sequence[Path], optional: Sequence[Path] = ()) -> None:
    """Complete a `replacing_together` that was killed during its swap. `optional` companions are included if staged."""
    target = _real_path(path)
    new = _staging_folder(target)
    staged = [each for each in optional if os.path.exists(new / each.name)]
    finish_swap(new, target.parent, [each.name for each in (*companions, *staged, target)])


def _remaining_moves(new: Path, folder: Path, names: Sequence[str], present: Sequence[str]) -> list[tuple[Path, Path]]:
    """Return the (source, target) moves that a swap still needs, and create the targets' parent folders.

    Old entries go to `new/replaced`, and then the staged ones go to `folder`. `present` has the names that were staged
    at the start.
    """
    waiting = [name for name in names if name not in present or (new / name).exists()]
    moves = [(folder / name, new / "replaced" / name) for name in reversed(waiting)]
    moves += [(new / name, folder / name) for name in waiting]
    moves = [move for move in moves if os.path.lexists(move[0])]
    for _, target in moves:
        target.parent.mkdir(parents=True, exist_ok=True)
    return moves


def _clear_staging(staging: Path) -> None:
    """Delete everything in a staging folder except its lock file."""
    for left in staging.iterdir():
        if left.is_dir():
            shutil.rmtree(left)
        elif left.name != ".lock":
            left.unlink()


def _real_path(path: Path) -> Path:
    """Return a path with symbolic links resolved."""
    return Path(os.path.realpath(path))


def _staging_folder(target: Path) -> Path:
    """Return the path of the hidden folder beside `target` in which its replacement is written."""
    return target.parent / f".{target.name[:200]}.lexigraft-new"
