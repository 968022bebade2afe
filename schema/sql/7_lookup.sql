-- Finds the pages whose URL is not canonical, without a scan of all pages.
CREATE INDEX {probrel_page_address} ON {probrel_page} (address) WHERE address IS NOT NULL;

-- The newest rows of probrel_inexact_target. They are moved there in bulk, so that a small import writes few pages.
CREATE TABLE {probrel_recent_target} (
  hash INTEGER NOT NULL,
  doc  INTEGER NOT NULL,
  PRIMARY KEY (hash, doc)
) WITHOUT ROWID;
