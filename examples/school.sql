CREATE TABLE student(id INTEGER PRIMARY KEY, name TEXT, intelligence TEXT, ranking TEXT);
CREATE TABLE course(id INTEGER PRIMARY KEY, title TEXT, difficulty TEXT);
CREATE TABLE registration(id INTEGER PRIMARY KEY, student_id REFERENCES student, course_id REFERENCES course, grade TEXT);
INSERT INTO student VALUES
  (1, 'Ada', 'high', 'top'), (2, 'Ben', 'high', 'top'), (3, 'Cleo', 'low', 'bottom'), (4, 'Dev', 'low', 'bottom'),
  (5, 'Eli', 'high', 'top'), (6, 'Fay', 'low', 'bottom'), (7, 'Gus', NULL, NULL);
INSERT INTO course VALUES (1, 'Logic', 'hard'), (2, 'Drawing', 'easy'), (3, 'Topology', NULL), (4, 'Compilers', 'hard');
INSERT INTO registration(student_id, course_id, grade) VALUES
  (1, 1, 'a'), (1, 2, 'a'), (1, 3, 'b'), (2, 1, 'b'), (2, 2, 'a'), (2, 4, 'a'), (3, 1, 'c'), (3, 2, 'b'), (3, 3, 'c'),
  (4, 1, 'c'), (4, 2, 'b'), (4, 4, 'c'), (5, 2, 'a'), (5, 4, 'a'), (6, 2, 'b'), (6, 4, 'c'),
  (7, 1, 'a'), (7, 2, 'a'), (7, 3, NULL);
