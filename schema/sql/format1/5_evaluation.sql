-- The results of the last evaluation of each task. Metrics are means over a split's runs.

CREATE TABLE {probrel_evaluation} (
  task              TEXT NOT NULL,
  split             TEXT NOT NULL,
  model             TEXT NOT NULL,
  pages             INTEGER NOT NULL,
  accuracy          REAL NOT NULL,
  micro_f1          REAL NOT NULL,
  macro_f1          REAL NOT NULL,
  log_loss          REAL NOT NULL,
  calibration_error REAL NOT NULL
);

CREATE TABLE {probrel_evaluation_class} (
  task      TEXT NOT NULL,
  split     TEXT NOT NULL,
  model     TEXT NOT NULL,
  class     TEXT NOT NULL,
  pages     NUMERIC NOT NULL,
  precision REAL NOT NULL,
  recall    REAL NOT NULL,
  f1        REAL NOT NULL
);

-- A tested page has a row for each class that is its label, or that the model predicted.
CREATE TABLE {probrel_evaluation_page} (
  task     TEXT NOT NULL,
  split    TEXT NOT NULL,
  model    TEXT NOT NULL,
  run      INTEGER NOT NULL,
  fold     TEXT NOT NULL,
  url      TEXT NOT NULL,
  class    TEXT NOT NULL,
  prob     REAL NOT NULL,
  is_label INTEGER NOT NULL,
  chosen   INTEGER NOT NULL
);
