DELETE FROM pr_label WHERE class NOT IN ('cat', 'dog');
INSERT INTO pr_label (url, class, task)
SELECT url, class, value FROM pr_label, json_each('["tags", "stems", "own", "bernoulli", "flat-bn", "knn", "multinomial",
  "prm-eu", "prm-eu-continuous", "prm-ru", "turtle-croft"]');
INSERT INTO pr_label (url, class, task) SELECT url, 'young', 'tags' FROM pr_document WHERE url LIKE '%4';
CREATE VIRTUAL TABLE stem_doc USING probrel_term_doc(stem);
CREATE VIEW cat_pages AS SELECT doc FROM pr_term_doc WHERE term = 'cat';
CREATE TABLE owner (id INTEGER PRIMARY KEY, home TEXT);
INSERT INTO owner VALUES (1, 'flat'), (2, 'farm'), (3, NULL), (4, 'farm');
CREATE TABLE pet (id INTEGER PRIMARY KEY, owner_id REFERENCES owner, size TEXT);
INSERT INTO pet VALUES (1, 1, 'small'), (2, 2, 'big'), (3, 3, 'big'), (4, 4, NULL);
