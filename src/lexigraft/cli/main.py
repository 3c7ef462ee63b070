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
from lexigraft.errors import Interrupted, LexigraftError, UsageError, did_you_mean
from lexigraft.io.guard import guarding_inputs
from lexigraft.libraries import CORE_COMMANDS, IS_CORE, require_full_install

# Warnings of other libraries on which a user of the command line cannot act.
_IGNORED_WARNINGS = (
    ".*LeafSpec",
    "GPU available but not used",
    "The `srun` command is available",
    ".*resuming from a checkpoint that ended before",
    "The number of training batches",
    "numItermax reached",
    "lbfgs failed to converge",
)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command line and return its exit status, printing expected errors as messages.

    With no `arguments`, it reads `sys.argv`, and also sets up the process's signals, warnings and garbage collector.
    """
    if arguments is None:  # Run as a program, so process-wide settings may be changed.
        # Importing torch and reading lexicons make millions of objects that live on, and scanning them is slow.
        gc.set_threshold(2_000_000, 20, 50)
        signal.signal(signal.SIGTERM, _stop)
        warnings.filterwarnings("ignore", "|".join(_IGNORED_WARNINGS))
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
    """Handle SIGTERM by raising `Interrupted`, so that workers are stopped and unfinished files are removed."""
    raise Interrupted("Stopped.", number)


def _dispatch(arguments: list[str]) -> None:
    """Run the command that the first argument names, or print the help or the version."""
    name = arguments[0] if arguments else "--help"
    if name in ("-h", "--help"):
        print(_overview())
    elif name == "--version":
        print(f"lexigraft {__version__}")
    elif name in COMMANDS:
        if name not in CORE_COMMANDS:
            require_full_install(f"The command {name}")
        with printing_notes(), guarding_inputs():
            resolve_name(f"lexigraft.cli.{COMMANDS[name].shell}")(arguments[1:])
    else:
        raise UsageError(f"there is no command {name}.{did_you_mean(name, COMMANDS)} See: lexigraft --help")


def _overview() -> str:
    """Return the text of `lexigraft --help`, which lists the commands by job."""
    lines = [
        "usage: lexigraft COMMAND [options]\n",
        "Train word vectors from text and linguistic knowledge, and measure what the knowledge adds.",
    ]
    for job, commands in JOBS.items():
        lines += [f"\n{job}:", *(f"  {name:12} {command.summary}" for name, command in commands.items())]
    if IS_CORE:
        lines.append(f"\nThis is lexigraft-core, which has only {', '.join(CORE_COMMANDS)} --samples.")
    return "\n".join([*lines, "\n`lexigraft COMMAND --help` lists a command's options."])


def _fail(message: str, status: int) -> int:
    """Print a message to standard error, and return the exit `status`."""
    print(printable(message), file=sys.stderr)
    return status
