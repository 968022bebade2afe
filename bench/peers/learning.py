"""Learn a Bayesian network with pyAgrum, and score networks on held-out samples.

learning.py sample DIRECTORY     writes samples of DIRECTORY/network.bif, as CSV files and databases, and the .prm files
learning.py em DIRECTORY         learns the tables from incomplete.csv
learning.py search DIRECTORY     learns the structure and the tables from complete.csv
learning.py score DIRECTORY BIF  scores the network in the file BIF
"""

import csv
import json
import math
import os
import random
import sqlite3
import sys
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import pyagrum

SAMPLE_COUNT = 10_000
MISSING_FRACTION = 0.2
MISSING_SYMBOL = "?"
EM_EPSILON = 1e-4
# One iteration takes minutes, so EM stops after the first that ends past this time, even if it has not converged.
EM_MAX_SECONDS = 300

Row = dict[str, str]


def load_network(directory: Path) -> pyagrum.BayesNet:
    return pyagrum.loadBN(str(directory / "network.bif"))


def list_parents(network: pyagrum.BayesNet, name: str) -> list[str]:
    return sorted(network.variable(parent).name() for parent in network.parents(name))


def draw_samples(network: pyagrum.BayesNet, generator: random.Random) -> list[Row]:
    rows: list[Row] = [{} for _ in range(SAMPLE_COUNT)]
    for node in network.topologicalOrder():
        variable = network.variable(node)
        parents, distributions = list_parents(network, variable.name()), {}
        for row in rows:
            key = tuple(row[parent] for parent in parents)
            if key not in distributions:
                distributions[key] = list(network.cpt(node)[dict(zip(parents, key, strict=True))])
            row[variable.name()] = generator.choices(variable.labels(), distributions[key])[0]
    return rows


def write_samples(path: Path, rows: list[Row]) -> None:
    with path.with_suffix(".csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    with closing(sqlite3.connect(path.with_suffix(".db"))) as db, db:
        db.execute(f"CREATE TABLE sample({', '.join(rows[0])})")
        cells = [[None if cell == MISSING_SYMBOL else cell for cell in row.values()] for row in rows]
        db.executemany(f"INSERT INTO sample VALUES ({', '.join('?' * len(rows[0]))})", cells)


def write_inputs(directory: Path) -> dict[str, float]:
    network, generator = load_network(directory), random.Random(1)
    rows = draw_samples(network, generator)
    write_samples(directory / "complete", rows)
    masked = [
        {name: MISSING_SYMBOL if generator.random() < MISSING_FRACTION else cell for name, cell in row.items()}
        for row in rows
    ]
    write_samples(directory / "incomplete", masked)
    write_samples(directory / "test", draw_samples(network, generator))
    # The names are sorted, so that the order of the statements does not reveal the direction of the arcs.
    names = sorted(network.names())
    statements = (f"sample.{name} <- {', '.join(list_parents(network, name))}".removesuffix(" <- ") for name in names)
    (directory / "em.prm").write_text("".join(f"{statement};\n" for statement in statements))
    (directory / "search.prm").write_text("".join(f"sample.{name} <- *;\n" for name in names))
    return score_network(network, directory)


def score_network(network: pyagrum.BayesNet, directory: Path) -> dict[str, float]:
    """Return the mean log-likelihood of the held-out samples, in nats, and the number of arcs."""
    state, total = network.completeInstantiation(), 0.0
    with (directory / "test.csv").open(newline="") as file:
        for row in csv.DictReader(file):
            state.fromdict(row)
            total += network.log2JointProbability(state) * math.log(2)
    return {"logLikelihood": total / SAMPLE_COUNT, "arcs": network.sizeArcs()}


def learn_parameters(directory: Path) -> pyagrum.BayesNet:
    template = load_network(directory)
    learner = pyagrum.BNLearner(str(directory / "incomplete.csv"), template, [MISSING_SYMBOL])
    learner.useSmoothingPrior(1)
    learner.useEM(EM_EPSILON)
    learner.EMsetMaxTime(EM_MAX_SECONDS)
    return learner.learnParameters(template.dag())


def learn_structure(directory: Path) -> pyagrum.BayesNet:
    learner = pyagrum.BNLearner(str(directory / "complete.csv"))
    learner.useGreedyHillClimbing()
    learner.useScoreBDeu()
    network = learner.learnBN()
    # BDeu has its own prior, so the smoothing applies only to the tables.
    learner.useSmoothingPrior(1)
    return learner.learnParameters(network.dag())


def time_learning(learn: Callable[[Path], pyagrum.BayesNet], directory: Path) -> dict[str, float]:
    # The default counts the host's cores, which may be far more than this process can use.
    pyagrum.setNumberOfThreads(len(os.sched_getaffinity(0)))
    start, start_cpu = time.perf_counter(), time.process_time()
    network = learn(directory)
    timing = {"seconds": time.perf_counter() - start, "cpuSeconds": time.process_time() - start_cpu}
    return timing | score_network(network, directory)


def main(task: str, directory: Path, *paths: str) -> dict[str, float]:
    if task == "sample":
        return write_inputs(directory)
    if task == "score":
        return score_network(pyagrum.loadBN(paths[0]), directory)
    return time_learning({"em": learn_parameters, "search": learn_structure}[task], directory)


if __name__ == "__main__":
    print(json.dumps(main(sys.argv[1], Path(sys.argv[2]), *sys.argv[3:])))
