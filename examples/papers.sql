CREATE TABLE author(id INTEGER PRIMARY KEY, field TEXT);
CREATE TABLE paper(id INTEGER PRIMARY KEY, author_id REFERENCES author, topic TEXT);
CREATE TABLE cites(id INTEGER PRIMARY KEY, citing REFERENCES paper, cited REFERENCES paper, prob_rel REAL);
INSERT INTO author VALUES (1, 'systems'), (2, 'maths'), (3, 'maths');
INSERT INTO paper VALUES
  (1, 1, 'storage'), (2, 1, 'storage'), (3, 3, 'storage'), (4, 2, 'logic'), (5, 2, 'logic'), (6, 3, 'logic'), (7, 3, NULL);
INSERT INTO cites(citing, cited, prob_rel) VALUES
  (2, 1, 0.9), (3, 1, 0.8), (3, 2, 0.8), (1, 3, 0.6), (5, 4, 0.9), (6, 4, 0.8), (6, 5, 0.6), (4, 6, 0.8), (6, 1, 0.1),
  (7, 4, 0.8), (7, 5, 0.8), (7, 2, 0.1), (5, 7, 0.9),
  (2, NULL, 0.5);
