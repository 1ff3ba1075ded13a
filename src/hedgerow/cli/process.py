"""Signals and standard output: how the process ends without a traceback or a partial file."""

import io
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from types import FrameType

from hedgerow.cli.terminal import exit_with_error


@contextmanager
def handle_signals() -> Iterator[None]:
    """Unwind the stack on SIGINT or SIGTERM, which removes temporary files, and exit with 128 + the signal."""
    received: list[int] = []

    def raise_interrupt(signal_number: int, frame: FrameType | None) -> None:
        received.append(signal_number)
        raise KeyboardInterrupt

    with ExitStack() as stack:
        for signal_number in (signal.SIGINT, signal.SIGTERM):
            if signal.getsignal(signal_number) != signal.SIG_IGN:
                stack.callback(signal.signal, signal_number, signal.signal(signal_number, raise_interrupt))
        try:
            yield
        finally:
            # Numba turns an interrupt inside a kernel into a SystemError, so the exception's type is not reliable.
            if received:
                raise SystemExit(128 + received[0]) from None


@contextmanager
def guard_stdout() -> Iterator[None]:
    """Escape the characters that standard output cannot encode, and report a failed write in one line."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        try:
            yield
        finally:
            _flush_stdout()
    except BrokenPipeError:
        raise SystemExit(1) from None
    except OSError as error:
        exit_with_error(f"Input or output failed ({error}).")


def _flush_stdout() -> None:
    try:
        sys.stdout.flush()
    except OSError:
        # Discard the buffer, or the interpreter's own flush at exit fails again and prints a traceback.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise
