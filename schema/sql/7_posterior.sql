-- The distributions of the tasks that have few classes, with a row for each page and class. Other tasks use probrel_belief.
-- posterior.go defines the view over both.

-- The ids of a task are consecutive, in the order of probrel_class.
CREATE TABLE {probrel_belief_class} (
  id    INTEGER PRIMARY KEY,
  task  TEXT NOT NULL,
  class TEXT NOT NULL
);

CREATE TABLE {probrel_belief_row} (
  url      TEXT NOT NULL,
  class_id INTEGER NOT NULL,
  prob     REAL NOT NULL,
  PRIMARY KEY (url, class_id)
) WITHOUT ROWID;
