-- The parameters of auto and svm. docs/auto.md describes the rows.

-- A run of consecutive terms, each with its field, its idf and its weight for each class.
CREATE TABLE {probrel_term_weight} (
  task    TEXT NOT NULL,
  chunk   INTEGER NOT NULL,
  weights BLOB NOT NULL,
  UNIQUE (task, chunk)
);

-- class is '' where all classes share the weight. source is the class whose value of the feature it multiplies, or ''.
CREATE TABLE {cpd_auto} (
  task    TEXT NOT NULL,
  stage   TEXT NOT NULL,
  feature TEXT NOT NULL,
  class   TEXT NOT NULL,
  source  TEXT NOT NULL,
  weight  REAL NOT NULL
);
