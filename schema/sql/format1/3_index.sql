-- The index. docs/tables.md describes the packed values.

-- address is the canonical form of url, where the two differ.
CREATE TABLE {probrel_page} (
  doc     INTEGER PRIMARY KEY,
  url     TEXT NOT NULL,
  address TEXT,
  segment INTEGER NOT NULL
);

CREATE TABLE {probrel_length} (
  doc    INTEGER PRIMARY KEY,
  length INTEGER NOT NULL
);

CREATE TABLE {probrel_vocabulary} (
  chunk INTEGER PRIMARY KEY,
  terms BLOB NOT NULL
);

CREATE TABLE {probrel_vector} (
  doc        INTEGER PRIMARY KEY,
  title      BLOB,
  url        BLOB,
  sender     BLOB,
  recipients BLOB,
  body       BLOB
);

-- A segment inverts the pages of one batch. dead lists the pages that have changed since.
CREATE TABLE {probrel_segment} (
  segment INTEGER PRIMARY KEY,
  pages   INTEGER NOT NULL,
  size    INTEGER NOT NULL,
  dead    BLOB
);

-- key is the segment in the high 32 bits, and the hash of the block's last term in the low.
CREATE TABLE {probrel_posting} (
  key   INTEGER PRIMARY KEY,
  block BLOB NOT NULL
);

-- The links in a page's HTML, with the terms of their blocks.
CREATE TABLE {probrel_html_link} (
  doc   INTEGER PRIMARY KEY,
  links BLOB NOT NULL
);

-- The rows of link that the indexer wrote for a page, and the URLs that a new page could match.
CREATE TABLE {probrel_outlink} (
  doc       INTEGER PRIMARY KEY,
  waiting   INTEGER NOT NULL,
  unsettled BLOB,
  written   BLOB
);

-- The origins of probrel_file_link that differ from every page's exact URL. doc is NULL while one is unresolved.
CREATE TABLE {probrel_loose_origin} (
  url TEXT NOT NULL PRIMARY KEY,
  doc INTEGER
) WITHOUT ROWID;
