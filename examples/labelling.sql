-- A small crawl, for labelling.pdl. `probrel import` makes the same two tables, with more columns.
CREATE TABLE document(id INTEGER PRIMARY KEY, url TEXT, title TEXT);
CREATE TABLE link(origin INTEGER, destination INTEGER);

INSERT INTO document VALUES
  (1, 'https://example.com/blog/', 'All posts'),
  (2, 'https://example.com/2026/05/spring', 'Buy less this spring'),
  (3, 'https://example.com/shop/kettle', 'Buy a kettle');
INSERT INTO link VALUES (1, 2);
