"""Writes a random school to a database, and prints pyAgrum's posteriors for its unknown cells."""

import itertools
import json
import math
import random
import sqlite3
import sys
from collections import Counter
from collections.abc import Sequence

import pyagrum as gum

Cell = tuple[str, int]
VALUES = {
    "course_difficulty": ["easy", "hard"],
    "student_intelligence": ["high", "low"],
    "registration_grade": ["a", "b", "c"],
    "student_ranking": ["bottom", "top"],
}
STUDENTS, COURSES, EACH = 40, 8, 3


def select_row(column: str, values: Sequence[str]) -> tuple[str, ...]:
    if column == "student_ranking":
        return values[0], max("abc", key=values[1:].count)
    return tuple(values)


def format_name(cell: Cell) -> str:
    return f"{cell[0]} {cell[1]}"


random.seed(1)
taken = [(s, c) for s in range(STUDENTS) for c in random.sample(range(COURSES), EACH)]
parents: dict[Cell, list[Cell]] = {("course_difficulty", c): [] for c in range(COURSES)}
parents |= {("student_intelligence", s): [] for s in range(STUDENTS)}
for r, (s, c) in enumerate(taken):
    parents["registration_grade", r] = [("student_intelligence", s), ("course_difficulty", c)]
for s in range(STUDENTS):
    grades = [("registration_grade", r) for r in range(EACH * s, EACH * (s + 1))]
    parents["student_ranking", s] = [("student_intelligence", s), *grades]
known = {cell: random.choice(VALUES[cell[0]]) for cell in parents if random.random() > 0.3}

with sqlite3.connect(sys.argv[1]) as db:
    db.executescript("""
        CREATE TABLE student(id INTEGER PRIMARY KEY, intelligence, ranking);
        CREATE TABLE course(id INTEGER PRIMARY KEY, difficulty);
        CREATE TABLE registration(id INTEGER PRIMARY KEY, student_id REFERENCES student,
                                  course_id REFERENCES course, grade)""")
    db.executemany("INSERT INTO registration VALUES (?, ?, ?, NULL)", [(r, *ends) for r, ends in enumerate(taken)])
    for cell in parents:
        table, column = cell[0].split("_")
        db.execute(f"INSERT OR IGNORE INTO {table}(id) VALUES (?)", [cell[1]])
        db.execute(f"UPDATE {table} SET {column} = ? WHERE id = ?", [known.get(cell), cell[1]])

counts = Counter(
    (cell[0], select_row(cell[0], [known[p] for p in parents[cell]]), value)
    for cell, value in known.items()
    if all(p in known for p in parents[cell])
)
network = gum.BayesNet()
for cell, own in parents.items():
    network.add(gum.LabelizedVariable(format_name(cell), "", VALUES[cell[0]]))
    for parent in own:
        network.addArc(format_name(parent), format_name(cell))
    for states in itertools.product(*(VALUES[p[0]] for p in own)):
        row = [1 + counts[cell[0], select_row(cell[0], states), value] for value in VALUES[cell[0]]]
        network.cpt(format_name(cell))[dict(zip(map(format_name, own), states, strict=True))] = [
            n / sum(row) for n in row
        ]

inference = gum.LazyPropagation(network)
inference.setEvidence({format_name(cell): value for cell, value in known.items()})
answers = {"joint": math.log(inference.evidenceProbability())}
for cell in parents.keys() - known.keys():
    for value, prob in zip(VALUES[cell[0]], inference.posterior(format_name(cell)).tolist(), strict=True):
        answers[f"{format_name(cell)} {value}"] = prob
json.dump(answers, sys.stdout)
