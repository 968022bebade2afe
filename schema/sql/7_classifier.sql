-- The model and options that were last requested for a task. options is a JSON array of name=value arguments.
-- source is the text of a user's program with its includes expanded, or NULL for a shipped model.
CREATE TABLE {probrel_task_setting} (
  task    TEXT NOT NULL PRIMARY KEY,
  model   TEXT NOT NULL,
  options TEXT NOT NULL,
  source  TEXT
);

-- The weight, 1 divided by the size of its group, that a fitted model gave each page that has duplicates.
CREATE TABLE {probrel_duplicate} (
  task   TEXT NOT NULL,
  doc    INTEGER NOT NULL,
  weight REAL NOT NULL,
  PRIMARY KEY (task, doc)
) WITHOUT ROWID;

-- The body terms that a task's model learned from, for each training page that has been edited or deleted since.
CREATE TABLE {probrel_training_page} (
  task  TEXT NOT NULL,
  doc   INTEGER NOT NULL,
  terms BLOB,
  PRIMARY KEY (task, doc)
);

-- The rows that a task's program read from other tables, such as link. input is the predicate that reads them.
-- A row with the input '' marks the task as having such a snapshot.
CREATE TABLE {probrel_model_input} (
  task         TEXT NOT NULL,
  input        TEXT NOT NULL,
  prob         REAL,
  multiplicity,
  c1, c2, c3, c4, c5, c6, c7, c8, c9, c10, c11, c12, c13, c14, c15, c16
);

-- The accuracy to expect on the unlabelled pages, with a 90% interval.
CREATE TABLE {probrel_evaluation_estimate} (
  task        TEXT NOT NULL,
  model       TEXT NOT NULL,
  accuracy    REAL NOT NULL,
  lower_bound REAL NOT NULL,
  upper_bound REAL NOT NULL
);

-- The pages that were indexed again since a task classified them.
CREATE TABLE {probrel_outdated_result} (
  task TEXT NOT NULL,
  doc  INTEGER NOT NULL,
  PRIMARY KEY (task, doc)
) WITHOUT ROWID;
