-- An application's own tables, for shop.pdl.
CREATE TABLE customer(id INTEGER PRIMARY KEY, name TEXT, segment TEXT);
CREATE TABLE purchase(customer INTEGER REFERENCES customer, product TEXT, quantity INTEGER);

INSERT INTO customer VALUES (1, 'Ada', 'trade'), (2, 'Ben', 'home'), (3, 'Cyd', NULL);
INSERT INTO purchase VALUES
  (1, 'cement', 4), (1, 'paint', 1),
  (2, 'paint', 2), (2, 'plant', 3),
  (3, 'cement', 1), (3, 'paint', 1);
