"""Time scikit-learn on one document at a time: predict_one.py MODEL PAGES LABELS COUNT"""

import json
import sys
import time

from pipeline import build_model, read_table, read_texts


def main(name: str, pages: str, labels: str, document_count: str) -> None:
    texts, train_labels = read_texts(pages), read_table(labels)["label"]
    model = build_model(name).fit(texts[train_labels.index], train_labels)
    predict = getattr(model, "predict_proba", None) or model.decision_function
    documents = list(texts[: int(document_count) : 10])  # a tenth is enough to time
    start = time.perf_counter()
    for document in documents:
        predict([document])
    print(json.dumps({"seconds": (time.perf_counter() - start) / len(documents)}))


if __name__ == "__main__":
    main(*sys.argv[1:])
