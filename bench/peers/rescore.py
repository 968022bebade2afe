"""Score a database's last classification with scikit-learn: rescore.py DB TEST [multilabel]"""

import json
import sqlite3
import sys

import numpy as np
import pandas as pd
from sklearn import calibration, metrics


def pivot_to_matrix(rows: pd.DataFrame, urls: list[str], classes: list[str]) -> np.ndarray:
    table = rows.pivot(index="url", columns="class", values="prob")
    return table.reindex(index=urls, columns=classes).fillna(0).to_numpy()


def compute_calibration_error(outcomes: np.ndarray, probabilities: np.ndarray) -> float:
    frequencies, means = calibration.calibration_curve(outcomes, probabilities, n_bins=10)
    sizes = np.bincount(np.searchsorted(np.linspace(0, 1, 11)[1:-1], probabilities))
    return float(np.average(abs(frequencies - means), weights=sizes[sizes > 0]))


def main(path: str, test_path: str, multilabel: str = "") -> None:
    db = sqlite3.connect(path)
    test = pd.read_csv(test_path, dtype=str, header=0, names=["url", "class"]).assign(prob=1)
    posterior = pd.read_sql("SELECT * FROM posterior", db)
    urls, classes = sorted(set(test["url"])), sorted({*posterior["class"], *test["class"]})
    truth, probs = pivot_to_matrix(test, urls, classes), pivot_to_matrix(posterior, urls, classes)
    predicted = pivot_to_matrix(pd.read_sql("SELECT url, class, 1 AS prob FROM classification", db), urls, classes)
    if multilabel:
        loss = metrics.log_loss(truth.ravel(), probs.ravel())
        error = compute_calibration_error(truth.ravel(), probs.ravel())
    else:
        truth, predicted = truth.argmax(1), predicted.argmax(1)
        loss = metrics.log_loss(truth, probs, labels=range(len(classes)))
        error = compute_calibration_error(truth == predicted, probs.max(1))
    scores = {
        "accuracy": metrics.accuracy_score(truth, predicted),
        "micro_f1": metrics.f1_score(truth, predicted, average="micro"),
        "macro_f1": metrics.f1_score(truth, predicted, average="macro"),
        "log_loss": loss,
        "calibration_error": error,
    }
    print(json.dumps(scores))


if __name__ == "__main__":
    main(*sys.argv[1:])
