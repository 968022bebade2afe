"""Run statements with the extension loaded: via_extension.py EXTENSION DB STATEMENT..."""

import json
import sqlite3
import sys
import time


def main(extension: str, path: str, *statements: str) -> None:
    start = time.perf_counter()
    db = sqlite3.connect(path, isolation_level=None)
    db.enable_load_extension(True)
    db.load_extension(extension)
    for statement in statements:
        db.execute(statement).fetchall()
    db.close()
    print(json.dumps({"seconds": time.perf_counter() - start}))


if __name__ == "__main__":
    main(*sys.argv[1:])
