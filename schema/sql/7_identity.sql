-- Where the pages whose keys are not URLs came from. docs/importing-again.md describes how imports use it.

-- path is absolute, or '' for standard input. by_content is 1 for the rows and messages of a file, whose
-- keys are generated, and 0 for its ids and file paths. key_prefix precedes the keys of its pages.
-- pages packs the key and digests of each page. An entry outlives its page, so that the key and its labels
-- are never given to other content.
CREATE TABLE {probrel_source} (
  source     INTEGER PRIMARY KEY,
  name       TEXT NOT NULL,
  path       TEXT NOT NULL,
  by_content INTEGER NOT NULL,
  key_prefix TEXT NOT NULL,
  pages      BLOB NOT NULL
);

-- The previous URLs of the pages that were edited or deleted, and whose old terms may still be in the index.
CREATE TABLE {probrel_pending_purge} (url TEXT NOT NULL PRIMARY KEY) WITHOUT ROWID;

-- An index of probrel_outlink.unsettled: the hash of each such target, and its origin. It may contain obsolete rows.
-- It is empty until an update of an existing index needs it.
CREATE TABLE {probrel_inexact_target} (
  hash INTEGER NOT NULL,
  doc  INTEGER NOT NULL,
  PRIMARY KEY (hash, doc)
) WITHOUT ROWID;
