"""The entry point: choosing the command, and turning errors into messages and exit codes."""

import gc
import os
import signal
import sys
import warnings
from collections.abc import Sequence
from pkgutil import resolve_name

from lexigraft import __version__
from lexigraft.cli.commands import COMMANDS, JOBS
from lexigraft.console import printable, printing_notes
from lexigraft.errors import Interrupted, LexigraftError, UsageError, suggestion
from lexigraft.io.guard import guarding_inputs
from lexigraft.libraries import CORE_COMMANDS, IS_CORE, require_whole

# Warnings of other libraries on which a user of the command line cannot act.
_IDLE_WARNINGS = (
    ".*LeafSpec",
    "GPU available but not used",
    "The `srun` command is available",
    ".*resuming from a checkpoint that ended before",
    "The number of training batches",
    "numItermax reached",
    "lbfgs failed to converge",
)


def main(arguments: Sequence[str] | None = None) -> int:
    if arguments is None:  # The process is the command's own.
        # Importing torch and reading lexicons make millions of objects that live on, and scanning them is slow.
        gc.set_threshold(2_000_000, 20, 50)
        signal.signal(signal.SIGTERM, _stop)
        warnings.filterwarnings("ignore", "|".join(_IDLE_WARNINGS))
        warnings.filterwarnings("ignore", module="openpyxl")  # It warns of styles that it does not know.
        for stream in (sys.stdout, sys.stderr):
            stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        _dispatch(list(sys.argv[1:] if arguments is None else arguments))
        sys.stdout.flush()
    except LexigraftError as error:
        return _fail(f"error: {error}", 2 if isinstance(error, UsageError) else 1)
    except Interrupted as stop:
        return _fail(str(stop), 128 + stop.signal)
    except KeyboardInterrupt:
        return _fail("Interrupted.", 128 + signal.SIGINT)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (OSError, MemoryError) as error:
        return _fail(f"error: {str(error) or 'out of memory'}", 1)
    finally:
        if arguments is None:
            gc.freeze()
    return 0


def _stop(number: int, frame: object) -> None:
    """Unlike the default, this lets workers be ended and unfinished files be removed."""
    raise Interrupted("Stopped.", number)


def _dispatch(arguments: list[str]) -> None:
    name = arguments[0] if arguments else "--help"
    if name in ("-h", "--help"):
        print(_overview())
    elif name == "--version":
        print(f"lexigraft {__version__}")
    elif name in COMMANDS:
        if name not in CORE_COMMANDS:
            require_whole(f"The command {name}")
        with printing_notes(), guarding_inputs():
            resolve_name(f"lexigraft.cli.{COMMANDS[name].shell}")(arguments[1:])
    else:
        raise UsageError(f"there is no command {name}.{suggestion(name, COMMANDS)} See: lexigraft --help")


def _overview() -> str:
    lines = [
        "usage: lexigraft COMMAND [options]\n",
        "Train word vectors from text and linguistic knowledge, and measure what the knowledge bought.",
    ]
    for job, commands in JOBS.items():
        lines += [f"\n{job}:", *(f"  {name:12} {command.summary}" for name, command in commands.items())]
    if IS_CORE:
        lines.append(f"\nThis is lexigraft-core, which has {', '.join(CORE_COMMANDS)} --samples.")
    return "\n".join([*lines, "\n`lexigraft COMMAND --help` lists a command's options."])


def _fail(message: str, status: int) -> int:
    print(printable(message), file=sys.stderr)
    return status
