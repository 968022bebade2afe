-- The values of auto that depend on many pages, with which a few pages are classified or explained without reading the others.

-- The chunk -1 is a header. The other chunks have values by term, under the keys of probrel_term_weight.
CREATE TABLE {probrel_statistic} (
  task  TEXT NOT NULL,
  chunk INTEGER NOT NULL,
  data  BLOB NOT NULL,
  UNIQUE (task, chunk)
);

CREATE TABLE {probrel_page_statistic} (
  task TEXT NOT NULL,
  doc  INTEGER NOT NULL,
  data BLOB NOT NULL,
  PRIMARY KEY (task, doc)
) WITHOUT ROWID;

-- How often the index has renumbered its terms (kind is 'terms'), and its stems alone ('stems').
CREATE TABLE {probrel_renumbering} (
  kind  TEXT NOT NULL PRIMARY KEY,
  count INTEGER NOT NULL
) WITHOUT ROWID;

-- The links in probrel_outlink whose rows of link were missing when some task's statistics were stored.
CREATE TABLE {probrel_deleted_link} (
  destination INTEGER NOT NULL,
  origin      INTEGER NOT NULL,
  PRIMARY KEY (destination, origin)
) WITHOUT ROWID;
