-- The results of classify. The views need no extension.

-- stamp changes with every run, and is NULL once a rebuild has renumbered the terms.
-- inputs is a digest of the run's pages, links and labels.
CREATE TABLE {probrel_task} (
  task    TEXT NOT NULL PRIMARY KEY,
  model   TEXT NOT NULL,
  options TEXT NOT NULL,
  stamp   INTEGER,
  inputs  TEXT NOT NULL
);

-- The labels that a task's model learned from.
CREATE TABLE {probrel_training} (
  task  TEXT NOT NULL,
  doc   INTEGER NOT NULL,
  class TEXT NOT NULL,
  prob  REAL NOT NULL,
  PRIMARY KEY (task, doc, class)
) WITHOUT ROWID;

-- learned is 0 for a class that is only the parent of other classes.
CREATE TABLE {probrel_class} (
  task     TEXT NOT NULL,
  position INTEGER NOT NULL,
  class    TEXT NOT NULL,
  learned  INTEGER NOT NULL,
  PRIMARY KEY (task, position)
) WITHOUT ROWID;

-- probs is a JSON array in the order of probrel_class.
CREATE TABLE {probrel_belief} (
  url   TEXT NOT NULL,
  task  TEXT NOT NULL,
  probs TEXT NOT NULL,
  UNIQUE (url, task)
);

CREATE TABLE {probrel_decision} (
  url      TEXT NOT NULL,
  task     TEXT NOT NULL,
  class    TEXT NOT NULL,
  prob     REAL NOT NULL,
  labelled INTEGER NOT NULL,
  PRIMARY KEY (url, task, class)
) WITHOUT ROWID;

CREATE VIEW {posterior} (url, class, prob, task) AS
SELECT b.url, c.class, CAST(p.value AS REAL), b.task
FROM {probrel_belief} AS b
CROSS JOIN json_each(b.probs) AS p
CROSS JOIN {probrel_class} AS c ON c.task = b.task AND c.position = p.key;

CREATE VIEW {classification} (url, class, prob, labelled, task) AS
SELECT url, class, prob, labelled, task FROM {probrel_decision};
