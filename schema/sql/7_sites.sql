-- The term counts that a site repeats on its pages, which the task's model discounts.
CREATE TABLE {probrel_boilerplate} (
  task  TEXT NOT NULL,
  site  TEXT NOT NULL,
  field TEXT NOT NULL,
  term  TEXT NOT NULL,
  n     INTEGER NOT NULL,
  PRIMARY KEY (task, site, field, term)
) WITHOUT ROWID;

-- If a task has rows here, its model reads the markup of only these sites. The site with the most labels is first.
CREATE TABLE {probrel_markup_site} (
  task     TEXT NOT NULL,
  position INTEGER NOT NULL,
  site     TEXT NOT NULL,
  PRIMARY KEY (task, position)
) WITHOUT ROWID;

-- The links of a site's menus, which the task's model ignores: those to the page url whose anchor text has word_count
-- words. terms has the distinct terms of that text, separated by spaces.
CREATE TABLE {probrel_repeated_link} (
  task       TEXT NOT NULL,
  url        TEXT NOT NULL,
  word_count INTEGER NOT NULL,
  terms      TEXT NOT NULL,
  PRIMARY KEY (task, url, word_count)
) WITHOUT ROWID;
