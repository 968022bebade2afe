CREATE TABLE person(name TEXT PRIMARY KEY, partner REFERENCES person, age INTEGER, smokes TEXT);
INSERT INTO person VALUES
  ('ann', 'bob', 52, 'yes'), ('bob', 'ann', 55, 'yes'), ('cat', 'dan', 31, 'no'), ('dan', 'cat', 29, 'no'),
  ('eve', 'fin', 47, 'no'), ('fin', 'eve', 38, 'no'), ('gil', 'hal', 61, 'yes'), ('hal', 'gil', 58, NULL),
  ('ida', 'jon', 44, NULL), ('jon', 'ida', 35, NULL), ('kim', NULL, 26, 'no');
