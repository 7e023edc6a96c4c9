"""The `ortops` command. Each subcommand's module is imported only when it is called."""

import importlib
import os
import signal
import sys
from collections.abc import Sequence

from ortops._batch.runtime import REFUSALS, reason

from .arguments import make_parser

#: Errors that are the user's to mend, and so come without a traceback.
_EXPECTED: tuple[type[Exception], ...] = (ModuleNotFoundError, OSError, ValueError, *REFUSALS)


def _message(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return reason(error)


def main(argv: Sequence[str] | None = None) -> int:
    arguments = vars(make_parser().parse_args(argv))
    command = arguments.pop("command")
    try:
        status: int = importlib.import_module(f"{__name__}.{command}").main(**arguments)
        sys.stdout.flush()
        return status
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except BrokenPipeError:
        # The reader has gone, as `head` does. Python would complain when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    except _EXPECTED as error:
        print(f"ortops {command}: {_message(error)}", file=sys.stderr)
        return 1
