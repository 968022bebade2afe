-- The models of target columns, and of a crawl's other columns, whose request is empty. They are created on first use, without a crawl's tables.

-- The results of a task are in probrel_target_result_ID and probrel_target_result_ID_probs, whose column id has the affinity of the user's key.
-- request and model are JSON. structure is the .prm text of the parents. inputs is a digest of the data that was read.
CREATE TABLE {probrel_target} (
  id        INTEGER PRIMARY KEY,
  task      TEXT NOT NULL UNIQUE,
  request   TEXT NOT NULL,
  structure TEXT NOT NULL,
  model     TEXT NOT NULL,
  inputs    TEXT NOT NULL
);

-- class has no affinity, so it keeps the type of the user's cell. The classes that the model learned come first.
CREATE TABLE {probrel_target_class} (
  task     TEXT NOT NULL,
  position INTEGER NOT NULL,
  class    NOT NULL,
  PRIMARY KEY (task, position)
) WITHOUT ROWID;

CREATE TABLE {probrel_target_feature} (
  task       TEXT NOT NULL,
  feature    TEXT NOT NULL,
  importance REAL NOT NULL
);

-- feature is NULL in a leaf. logits is a JSON array in the order of probrel_target_class.
CREATE TABLE {probrel_target_node} (
  task         TEXT NOT NULL,
  tree         INTEGER NOT NULL,
  node         INTEGER NOT NULL,
  feature      TEXT,
  threshold    REAL,
  left_node    INTEGER,
  right_node   INTEGER,
  missing_node INTEGER,
  logits       TEXT NOT NULL,
  PRIMARY KEY (task, tree, node)
) WITHOUT ROWID;

-- terms is a packed run of a feature's terms, each with its idf and its weights by class.
CREATE TABLE {probrel_target_term} (
  task    TEXT NOT NULL,
  feature TEXT NOT NULL,
  terms   BLOB NOT NULL
);

-- Labels from the labelling page. A filled cell of the user's column overrides one.
CREATE TABLE {probrel_target_label} (
  task  TEXT NOT NULL,
  id    NOT NULL,
  class TEXT NOT NULL,
  UNIQUE (task, id)
);
