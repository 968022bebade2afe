"""Prints the accuracy of scikit-learn's logistic regression, for rows of [vector, class, is_labelled] read as JSON."""

import json
import sys

from sklearn.linear_model import LogisticRegression


def main() -> None:
    rows = json.load(sys.stdin)
    training, test = ([row[:2] for row in rows if row[2] == is_labelled] for is_labelled in (True, False))
    model = LogisticRegression(max_iter=1000).fit(*zip(*training, strict=True))
    print(model.score(*zip(*test, strict=True)))


if __name__ == "__main__":
    main()
