"""Replacing several files at once: all of them or, on an error, none. After a kill, the swap can be finished."""

import json
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from lexigraft.errors import LexigraftError
from lexigraft.io.atomic import make_folder, remove_leftovers_of, restrict, sole_writer, without_waiting, write_json

_JOURNAL = "swapping.json"


def swap_in(new: Path, folder: Path, names: Sequence[str]) -> None:
    """Put those of `names` that `new` has in the place of all that `folder` has.

    The last name goes first and returns last, so that a mixture of old and new never opens.
    """
    present = [name for name in names if (new / name).exists()]
    for name in present:
        restrict(new / name, folder / name)
    shutil.rmtree(new / "replaced", ignore_errors=True)
    write_json(new / _JOURNAL, present)
    try:
        with ExitStack() as undo:
            for source, target in _moves(new, folder, names, present):
                os.replace(source, target)
                undo.callback(os.rename, target, source)
            undo.pop_all()
    finally:
        (new / _JOURNAL).unlink()


def finish_swap(new: Path, folder: Path, names: Sequence[str]) -> None:
    """If a process was killed inside `swap_in`, do the rest, and remove `new`. Its lock makes a live one wait."""
    if not os.path.isfile(new / _JOURNAL):
        return
    with sole_writer(new, wait=True):
        try:
            if (new / _JOURNAL).is_file():
                for source, target in _moves(new, folder, names, json.loads((new / _JOURNAL).read_bytes())):
                    os.replace(source, target)
                (new / _JOURNAL).unlink()
        except (OSError, ValueError, TypeError) as error:
            raise LexigraftError(f"{folder} was being replaced, and that cannot be finished: {error}.") from None
    shutil.rmtree(new, ignore_errors=True)


@contextmanager
def replacing_together(path: Path, companions: Sequence[Path]) -> Iterator[Path]:
    """A place to write `path`, which may be a folder, with its companions beside it. A link and the modes stay."""
    target, names = _real(path), [each.name for each in (*companions, _real(path))]
    new = _staging(target)
    finish_replacing(path, companions)
    try:
        make_folder(new.parent)
        new.mkdir(0o700, exist_ok=True)  # Libraries write here too, with the usual modes.
        with sole_writer(new), without_waiting():
            try:
                _clear(new)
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
    """Finish a `replacing_together` that was killed while it swapped. `optional` companions count if it has them."""
    target = _real(path)
    new = _staging(target)
    staged = [each for each in optional if os.path.exists(new / each.name)]
    finish_swap(new, target.parent, [each.name for each in (*companions, *staged, target)])


def _moves(new: Path, folder: Path, names: Sequence[str], present: Sequence[str]) -> list[tuple[Path, Path]]:
    """Those that are still to be made, at whatever step the swap stands."""
    waiting = [name for name in names if name not in present or (new / name).exists()]
    moves = [(folder / name, new / "replaced" / name) for name in reversed(waiting)]
    moves += [(new / name, folder / name) for name in waiting]
    moves = [move for move in moves if os.path.lexists(move[0])]
    for _, target in moves:
        target.parent.mkdir(parents=True, exist_ok=True)
    return moves


def _clear(staging: Path) -> None:
    for left in staging.iterdir():
        if left.is_dir():
            shutil.rmtree(left)
        elif left.name != ".lock":
            left.unlink()


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _staging(target: Path) -> Path:
    return target.parent / f".{target.name[:200]}.lexigraft-new"
