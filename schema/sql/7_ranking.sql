-- What suggest needs to know about each page from the last fit of auto. The chunk -1 identifies the inputs of that fit.
CREATE TABLE {probrel_ranking} (
  task  TEXT NOT NULL,
  chunk INTEGER NOT NULL,
  data  BLOB NOT NULL,
  UNIQUE (task, chunk)
);
