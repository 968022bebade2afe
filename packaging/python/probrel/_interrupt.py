"""Ctrl-C during a query. Python runs signal handlers only between bytecodes, so a progress handler must run some."""

import _thread
import itertools
import sqlite3
from collections.abc import Iterator

# The handler acquires the GIL, so it runs only every few milliseconds.
_INSTRUCTIONS_PER_CHECK = 100_000


class _Abort(int):
    """A result of the progress handler that raises KeyboardInterrupt once sqlite3 has returned.

    sqlite3 discards an exception from the handler. It releases the result after the handler's last bytecode,
    so a SIGINT that the finalizer simulates stays pending.
    """

    __del__ = staticmethod(_thread.interrupt_main)  # type: ignore[assignment]


def _check_signals() -> Iterator[int]:
    """Yield an _Abort for each Ctrl-C, and otherwise 0.

    A generator resumes inside its try block, whereas a function would raise KeyboardInterrupt on entry.
    """
    pending: list[int] = []  # A local variable would keep the _Abort alive.
    while True:
        try:
            while True:
                yield pending.pop() if pending else 0
        except KeyboardInterrupt:
            pending.append(_Abort(1))


def install_interrupt_handler(connection: sqlite3.Connection) -> None:
    """Set a progress handler on connection that aborts the running statement on Ctrl-C."""
    # chain starts a new generator if the handler of another signal raises an exception in this one.
    results = itertools.chain.from_iterable(iter(_check_signals, None))
    next(results)  # Enter the try block.
    connection.set_progress_handler(results.__next__, _INSTRUCTIONS_PER_CHECK)
