-- The cpd_* and posterior_* tables of shipped rule models, which are eponymous virtual tables of the module probrel.
-- args is a JSON array of the module's arguments.
CREATE TABLE {probrel_model_table} (
  name    TEXT NOT NULL PRIMARY KEY COLLATE NOCASE,
  program TEXT NOT NULL,
  args    TEXT NOT NULL
) WITHOUT ROWID;
