"""Prints scikit-learn's Naive Bayes posteriors, as JSON, for counts and labels read as JSON."""

import json
import sys

from sklearn.feature_extraction import DictVectorizer
from sklearn.naive_bayes import BernoulliNB, MultinomialNB


def main() -> None:
    dataset = json.load(sys.stdin)
    counts, labels = dataset["counts"], dataset["labels"]
    rest = [url for url in counts if url not in labels]
    vectorizer = DictVectorizer()
    train = vectorizer.fit_transform(counts[url] for url in labels)
    test = vectorizer.transform(counts[url] for url in rest)
    model = {"multinomial": MultinomialNB, "bernoulli": BernoulliNB}[sys.argv[1]](alpha=float(sys.argv[2]))
    rows = model.fit(train, list(labels.values())).predict_proba(test)
    pairs = (
        (url, name, p) for url, row in zip(rest, rows, strict=True) for name, p in zip(model.classes_, row, strict=True)
    )
    json.dump({f"{url} {name}": p for url, name, p in pairs}, sys.stdout)


if __name__ == "__main__":
    main()
