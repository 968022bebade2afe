-- One row. stamp changes whenever the pages or the index change. redirects is a digest of the indexed redirects.
CREATE TABLE {probrel_format} (
  version   INTEGER NOT NULL,
  prefix    TEXT NOT NULL,
  stamp     INTEGER NOT NULL DEFAULT (random()),
  redirects INTEGER NOT NULL DEFAULT 0
);
