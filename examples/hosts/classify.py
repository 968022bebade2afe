"""Classify pages that are in pandas: python classify.py pages.csv labels.csv"""

import sqlite3
import sys

import pandas as pd
import probrel

if len(sys.argv) != 3:
    sys.exit("usage: python classify.py PAGES LABELS")
pages, labels = (pd.read_csv(path, dtype=str) for path in sys.argv[1:])

db = sqlite3.connect("site.db")
probrel.load(db)
db.execute("SELECT probrel_index()")  # Creates the tables.
# url is unique, so to_sql would fail on a page that an earlier run inserted.
db.executemany(
    "INSERT INTO document(url, html) VALUES (?, ?) ON CONFLICT (url) DO UPDATE SET html = excluded.html",
    pages[["url", "html"]].itertuples(index=False),
)
labels.rename(columns={"label": "class"}).to_sql("label", db, if_exists="append", index=False)
db.execute("SELECT probrel_classify()")

classified = pd.read_sql("SELECT url, class FROM classification WHERE NOT labelled ORDER BY url", db)
print(classified.to_csv(index=False, header=False), end="")
