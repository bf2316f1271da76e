"""Ends a command cleanly when it gets a signal or its output pipe is closed."""

import os
import signal
import sys
import threading


def discard_stdout() -> None:
    """Send standard output to the null device, so that Python's flush at exit cannot fail.

    This is needed when the reader of a pipe, such as `head`, has exited.
    """
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def treat_termination_as_interrupt() -> None:
    """Make `kill` and a closed terminal act like Ctrl-C, so that the command cleans up first."""
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) != signal.SIG_IGN:  # nohup ignores SIGHUP
            signal.signal(number, _interrupt)
    sys.unraisablehook = _repeat_lost_interrupt


def _interrupt(*_: object) -> None:
    """Raise KeyboardInterrupt, unless the program is already cleaning up after one."""
    error = sys.exception()
    while error and not isinstance(error, KeyboardInterrupt):
        error = error.__context__
    if not error:
        raise KeyboardInterrupt


def _repeat_lost_interrupt(lost: "sys.UnraisableHookArgs") -> None:
    """Send the signal again if Python dropped its exception, in a destructor or a C callback."""
    if lost.exc_type is KeyboardInterrupt:
        number = signal.SIGTERM if signal.getsignal(signal.SIGTERM) is _interrupt else signal.SIGINT
        threading.Timer(0.01, signal.raise_signal, [number]).start()
    else:
        sys.__unraisablehook__(lost)
