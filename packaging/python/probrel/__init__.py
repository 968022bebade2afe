"""The probrel extension for SQLite: call load(connection), then use its SQL functions."""

from __future__ import annotations

import sqlite3
import sys
import threading
from pathlib import Path

from ._interrupt import install_interrupt_handler

__all__ = ["load", "loadable_path"]


def loadable_path() -> str:
    """Return the extension's path, for tools that load it themselves. SQLite adds the suffix."""
    return str(Path(__file__).with_name("libprobrel"))


def load(connection: sqlite3.Connection, *, file_access: bool | None = None, interruptible: bool = True) -> None:
    """Register probrel's SQL functions on connection, and then disable extension loading on it.

    file_access=False stops the functions from reading or writing files: pass it if connection runs untrusted SQL.
    The default is True, except in a process that has imported Datasette.

    interruptible=True lets Ctrl-C raise KeyboardInterrupt during a query on the main thread. It replaces the
    progress handler of connection.
    """
    if not hasattr(connection, "enable_load_extension"):
        raise sqlite3.NotSupportedError(
            "this Python cannot load SQLite extensions: use one built with "
            "--enable-loadable-sqlite-extensions, as Debian's and conda-forge's are"
        )
    if file_access is None:
        file_access = "datasette" not in sys.modules
    connection.enable_load_extension(True)
    try:
        if file_access:
            connection.load_extension(loadable_path())
        else:
            # The extension denies file access to a connection on which SQL loaded it.
            connection.execute("SELECT load_extension(?)", [loadable_path()]).close()
    finally:
        connection.enable_load_extension(False)
    if interruptible and threading.current_thread() is threading.main_thread():
        install_interrupt_handler(connection)
