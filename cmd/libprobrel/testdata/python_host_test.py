"""Tests of the extension and the Python package: python python_host_test.py LIBRARY SITE_DIRECTORY [TEST...]

The package probrel must be importable, with LIBRARY as its extension.
"""

import os
import resource
import signal
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
import unittest
from collections.abc import Callable
from pathlib import Path

import probrel

LIBRARY, SITE_DIRECTORY = sys.argv[1:3]

# Exact inference on this dense bipartite graph runs until the solver's budget is exhausted.
SLOW_PROGRAM = (
    "".join(f"0.5 r({x}); 0.5 t({x});" for x in range(26))
    + "".join(f"0.01 s({x}, {y});" for x in range(26) for y in range(26))
    + "q :- r(X) & s(X, Y) & t(Y); ?- q;"
)

# Classifies the database sys.argv[3] with the resource sys.argv[2] limited to 300 MiB more than is in use.
LIMITED_CLASSIFY_SCRIPT = """
import resource, sqlite3, sys
db = sqlite3.connect(sys.argv[3])
db.enable_load_extension(True)
db.load_extension(sys.argv[1])
db.execute("SELECT probrel_index()")
page_count = int(open("/proc/self/statm").read().split()[0 if sys.argv[2] == "RLIMIT_AS" else 5])
limit = page_count * resource.getpagesize() + (300 << 20)
resource.setrlimit(getattr(resource, sys.argv[2]), (limit, limit))
try:
    db.execute("SELECT probrel_classify()")
except sqlite3.OperationalError as error:
    print(error)
print(db.execute("SELECT count(*), probrel_or(0.5) IS NOT NULL FROM classification").fetchone())
"""


def connect(database: str = ":memory:") -> sqlite3.Connection:
    db = sqlite3.connect(database, uri=True)
    db.enable_load_extension(True)
    db.load_extension(LIBRARY)
    return db


class ExtensionTest(unittest.TestCase):
    def setUp(self) -> None:
        self.db = connect()
        self.addCleanup(self.db.close)
        directory = tempfile.TemporaryDirectory()
        self.addCleanup(directory.cleanup)
        self.directory = Path(directory.name)

    def insert_labelled_pages(self) -> None:
        self.db.execute("SELECT probrel_index()")
        pages = ((str(i), " ".join(f"w{i * j % 9973}" for j in range(200))) for i in range(30_000))
        with self.db:
            self.db.executemany("INSERT INTO document(url, text) VALUES (?, ?)", pages)
            self.db.execute("INSERT INTO label(url, class) SELECT url, id % 7 FROM document WHERE id % 2")

    def test_classify_joins_implicit_transaction(self) -> None:
        self.db.execute("SELECT probrel_import(?)", [f"{SITE_DIRECTORY}/pages.csv"])
        self.db.execute("INSERT INTO label(url, class) SELECT url, 'recipe' FROM document WHERE url LIKE '%loaf'")
        self.db.execute("INSERT INTO label(url, class) SELECT url, 'news' FROM document WHERE url LIKE '%flood'")
        self.db.execute("SELECT probrel_classify()")
        self.assertTrue(self.db.in_transaction)
        unclassified = "SELECT url FROM document EXCEPT SELECT url FROM classification"
        self.assertEqual(self.db.execute(unclassified).fetchall(), [])
        beliefs = dict(self.db.execute("SELECT class, prob FROM probrel_predict('bake the rye dough in the oven')"))
        self.assertGreater(beliefs["recipe"], beliefs["news"])
        self.db.rollback()
        self.assertEqual(self.db.execute("SELECT * FROM classification").fetchall(), [])

    def test_forked_child_gets_an_error(self) -> None:
        scan = self.db.execute("SELECT term FROM probrel_terms('one two three four five')")
        child_pid = os.fork()
        if child_pid == 0:
            signal.alarm(20)
            operations: list[Callable[[], object]] = [connect, scan.fetchall]
            operations.append(lambda: self.db.execute("SELECT probrel_or(0.5)"))
            operations.append(lambda: self.db.execute("SELECT probrel_version()"))
            error_count = 0
            try:
                for operation in operations:
                    try:
                        operation()
                    except sqlite3.Error as error:
                        error_count += "forked" in str(error)
                self.db.close()
            finally:
                os._exit(error_count != len(operations))
        self.assertEqual(os.waitpid(child_pid, 0)[1], 0)
        self.assertEqual(len(scan.fetchall()), 5)

    def test_interrupt_and_progress_handler_roll_back_classify(self) -> None:
        self.insert_labelled_pages()
        original = self.db.serialize()
        for use_progress_handler in (False, True):
            for delay in (0.01, 0.05, 0.2):
                deadline = time.monotonic() + delay
                if use_progress_handler:
                    self.db.set_progress_handler(lambda deadline=deadline: time.monotonic() > deadline, 1000)  # type: ignore[misc]
                else:
                    threading.Timer(delay, self.db.interrupt).start()
                with self.assertRaisesRegex(sqlite3.OperationalError, "interrupted"):
                    self.db.execute("SELECT probrel_classify()")
                self.assertLess(time.monotonic(), deadline + 3)
                self.db.set_progress_handler(None, 0)
                self.assertFalse(self.db.in_transaction)
                self.assertTrue(self.db.serialize() == original)

    def test_ctrl_c_raises_keyboard_interrupt(self) -> None:
        db = sqlite3.connect(":memory:")
        self.addCleanup(db.close)
        probrel.load(db)
        for _ in range(2):
            threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
            start = time.monotonic()
            with self.assertRaises(KeyboardInterrupt):
                try:
                    db.execute("SELECT probrel_query(?)", [SLOW_PROGRAM])
                except sqlite3.OperationalError:
                    time.sleep(0)  # Python runs the pending signal handler at the next call.
            self.assertLess(time.monotonic() - start, 5)
        self.assertEqual(db.execute("SELECT probrel_or(0.5)").fetchall(), [(0.5,)])

    def test_file_access_is_denied_on_request_and_when_read_only(self) -> None:
        program = self.directory / "program.pdl"
        program.write_text("0.5 a; ?- a;")
        query = ("SELECT probrel_query(?)", [f"file={program}"])
        self.assertIn("0.5", self.db.execute(*query).fetchone()[0])
        restricted = sqlite3.connect(":memory:")
        probrel.load(restricted, file_access=False)
        (self.directory / "empty.db").touch()
        for db in (restricted, connect(f"file:{self.directory}/empty.db?mode=ro")):
            self.addCleanup(db.close)
            with self.assertRaisesRegex(sqlite3.OperationalError, "file access is disabled"):
                db.execute(*query)
        # probrel_evaluate opens its test file only in a writable database that has labels.
        restricted.execute("SELECT probrel_index()")
        restricted.executemany("INSERT INTO document(url, text) VALUES (?, ?)", zip("abcd", "xxyy"))
        restricted.execute("INSERT INTO label(url, class) SELECT url, text FROM document")
        with self.assertRaisesRegex(sqlite3.OperationalError, "file access is disabled"):
            restricted.execute("SELECT probrel_evaluate(?)", [f"test={SITE_DIRECTORY}/labels.csv"])

    def test_deserialize_invalidates_caches(self) -> None:
        rules = "path(A, B) :- edge(A, B); path(A, C) :- path(A, B) & edge(B, C);"
        self.db.executescript("CREATE TABLE edge(a, b, prob); INSERT INTO edge VALUES (1, 2, 0.5), (2, 3, 0.5)")
        self.db.execute("SELECT probrel_run('graph', ?)", [rules])
        images = {0.25: self.db.serialize()}
        self.db.executescript("UPDATE edge SET prob = 0.25")
        images[0.0625] = self.db.serialize()
        for expected in (0.25, 0.0625, 0.25, 0.0625):
            self.db.deserialize(images[expected])
            self.assertAlmostEqual(
                self.db.execute("SELECT prob FROM path WHERE a = 1 AND b = 3").fetchall()[0][0], expected
            )

    def test_memory_limit_is_an_error(self) -> None:
        path = str(self.directory / "classes.db")
        db = connect(path)
        db.execute("SELECT probrel_index()")
        # Fitting 20,000 pages to 400 classes needs over 600 MiB.
        pages = ((str(i), f"topic{i % 400} page{i}") for i in range(20_000))
        with db:
            db.executemany("INSERT INTO document(url, text) VALUES (?, ?)", pages)
            db.execute("INSERT INTO label(url, class) SELECT url, 'class' || (id % 400) FROM document WHERE id <= 2000")
        db.execute("SELECT probrel_index()")
        db.close()
        for limit_name in ("RLIMIT_AS", "RLIMIT_DATA"):
            command = [sys.executable, "-c", LIMITED_CLASSIFY_SCRIPT, LIBRARY, limit_name, path]
            result = subprocess.run(command, capture_output=True, text=True, check=False)
            self.assertEqual(result.returncode, 0, result.stderr[:3000])
            self.assertRegex(result.stdout, rf"does not fit in memory.*{limit_name}.*\n\(0, 1\)")

    # Tests run in alphabetical order, so this one reads the peak RSS before a larger test raises it.
    def test_all_connections_release_their_memory(self) -> None:
        def measure_peak_kib(connection_count: int) -> int:
            for _ in range(connection_count):
                db = connect()
                db.execute("SELECT probrel_or(0.5) OVER () FROM probrel_terms('two words'), probrel_status").fetchall()
                db.close()
            return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss

        baseline_kib = measure_peak_kib(3_000)
        self.assertLess(measure_peak_kib(10_000) - baseline_kib, 4_000)


unittest.main(argv=sys.argv[:1] + sys.argv[3:])
