-- The term counts of the fields that probrel_vector lacks, packed in the same way. A page that has none has no row.
CREATE TABLE {probrel_extra_vector} (
  doc     INTEGER PRIMARY KEY,
  meta    BLOB,
  markup  BLOB,
  structure BLOB,
  bigram  BLOB,
  subword BLOB,
  opening BLOB,
  lead    BLOB
);

-- The pages that format 1 indexed, until the indexer fills probrel_extra_vector for them.
CREATE TABLE {probrel_pending_extra_vector} (doc INTEGER PRIMARY KEY);
