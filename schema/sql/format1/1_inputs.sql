-- The input tables, which any tool may write. A name in braces gets the database's prefix.
-- Open compares the stored definitions with this text, so a released statement must never change.

CREATE TABLE {document} (
  id    INTEGER PRIMARY KEY AUTOINCREMENT,
  url   TEXT NOT NULL UNIQUE,
  title TEXT,
  date  TEXT,
  html  TEXT,
  text  TEXT
);

CREATE TABLE {label} (
  url   TEXT NOT NULL,
  class TEXT NOT NULL,
  prob  REAL NOT NULL DEFAULT 1 CHECK (prob BETWEEN 0 AND 1),
  task  TEXT NOT NULL DEFAULT 'default',
  UNIQUE (url, task, class) ON CONFLICT REPLACE
);

CREATE TABLE {link} (
  origin             INTEGER NOT NULL,
  destination        INTEGER NOT NULL,
  internal_coherence REAL,
  external_coherence REAL,
  prob_rel           REAL CHECK (prob_rel BETWEEN 0 AND 1),
  PRIMARY KEY (origin, destination)
) WITHOUT ROWID;

-- Links that another tool wrote, whose strength the indexer has not computed yet.
CREATE INDEX {probrel_unweighed_link} ON {link} (origin) WHERE prob_rel IS NULL;

-- Imported links refer to pages by their original URL, so they can be resolved later.
CREATE TABLE {probrel_file_link} (
  origin      TEXT NOT NULL,
  destination TEXT NOT NULL,
  anchor      TEXT,
  prob_rel    REAL,
  PRIMARY KEY (origin, destination)
) WITHOUT ROWID;

CREATE TABLE {probrel_redirect} (
  url    TEXT NOT NULL PRIMARY KEY,
  target TEXT NOT NULL
) WITHOUT ROWID;
