-- The words and phrases that seed a class. Any tool may write them.
CREATE TABLE {probrel_keyword} (
  class   TEXT NOT NULL,
  keyword TEXT NOT NULL,
  task    TEXT NOT NULL DEFAULT 'default',
  UNIQUE (task, class, keyword) ON CONFLICT REPLACE
);

-- score is from 0 to 1, and higher where a page probably belongs to none of the task's classes.
CREATE TABLE {probrel_novelty} (
  url   TEXT NOT NULL,
  score REAL, -- With NOT NULL before a key column, integrity_check in SQLite 3.40 reports a false error.
  task  TEXT NOT NULL,
  PRIMARY KEY (url, task)
) WITHOUT ROWID;
