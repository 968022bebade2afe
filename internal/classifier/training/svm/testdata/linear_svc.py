"""Prints the weights and the bias of each class of scikit-learn's LinearSVC, as JSON, for a problem read as JSON."""

import json
import sys

import numpy as np
from sklearn.svm import LinearSVC


def main() -> None:
    problem = json.load(sys.stdin)
    rows = problem["examples"]["Rows"]
    examples = np.zeros((len(rows), problem["examples"]["Cols"]))
    for index, row in enumerate(rows):
        for entry in row:
            examples[index, entry["Index"]] = entry["Value"]
    labels = [row[0]["Index"] for row in problem["labels"]["Rows"]]
    model = LinearSVC(tol=1e-8, max_iter=100_000).fit(examples, labels)
    json.dump(np.column_stack([model.coef_, model.intercept_]).tolist(), sys.stdout)


if __name__ == "__main__":
    main()
