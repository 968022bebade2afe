-- The changes since the last indexing. The triggers need no extension, and avoid OR IGNORE,
-- which the conflict clause of the statement that fires them would override.

CREATE TABLE {probrel_changed_page} (doc INTEGER PRIMARY KEY);

CREATE TABLE {probrel_changed_origin} (url TEXT NOT NULL PRIMARY KEY) WITHOUT ROWID;

CREATE TRIGGER {probrel_page_added} AFTER INSERT ON {document}
BEGIN
  INSERT INTO {probrel_changed_page} VALUES (new.id) ON CONFLICT DO NOTHING;
  UPDATE {probrel_format} SET stamp = random();
END;

CREATE TRIGGER {probrel_page_edited} AFTER UPDATE ON {document}
WHEN (old.id, old.url, old.title, old.html, old.text) IS NOT (new.id, new.url, new.title, new.html, new.text)
BEGIN
  INSERT INTO {probrel_changed_page} VALUES (new.id) ON CONFLICT DO NOTHING;
  UPDATE {probrel_format} SET stamp = random();
END;

-- REPLACE fires no delete trigger, so the indexer also compares the page counts.
CREATE TRIGGER {probrel_page_deleted} AFTER DELETE ON {document}
BEGIN
  INSERT INTO {probrel_changed_page} VALUES (old.id) ON CONFLICT DO NOTHING;
  UPDATE {probrel_format} SET stamp = random();
END;

CREATE TRIGGER {probrel_file_link_added} AFTER INSERT ON {probrel_file_link}
BEGIN
  INSERT INTO {probrel_changed_origin} VALUES (new.origin) ON CONFLICT DO NOTHING;
END;

CREATE TRIGGER {probrel_file_link_edited} AFTER UPDATE ON {probrel_file_link}
WHEN (old.anchor, old.prob_rel) IS NOT (new.anchor, new.prob_rel)
BEGIN
  INSERT INTO {probrel_changed_origin} VALUES (new.origin) ON CONFLICT DO NOTHING;
END;

CREATE TRIGGER {probrel_file_link_deleted} AFTER DELETE ON {probrel_file_link}
BEGIN
  INSERT INTO {probrel_changed_origin} VALUES (old.origin) ON CONFLICT DO NOTHING;
END;
