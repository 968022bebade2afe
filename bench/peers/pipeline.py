"""The usual scikit-learn text classifiers, from CSV to predictions.

pipeline.py svm|multilabel|multinomial|bernoulli PAGES LABELS
"""

import json
import sys
import time

import pandas as pd
from lxml import etree
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import BernoulliNB, MultinomialNB
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import LinearSVC

PARSER = etree.HTMLParser(encoding="utf-8", remove_comments=True)


def build_model(name: str) -> Pipeline:
    tfidf = TfidfVectorizer(sublinear_tf=True)
    steps = {
        "multinomial": (CountVectorizer(), MultinomialNB()),
        "bernoulli": (CountVectorizer(), BernoulliNB()),
        "svm": (tfidf, LinearSVC(random_state=0)),
        "multilabel": (tfidf, OneVsRestClassifier(LinearSVC(random_state=0))),
    }
    return make_pipeline(*steps[name])


def extract_visible_text(html: str) -> str:
    tree = etree.fromstring(html.encode(), PARSER) if html.strip() else None
    if tree is None:
        return ""
    etree.strip_elements(tree, "script", "style", with_tail=False)
    return " ".join(tree.itertext())


def read_table(path: str) -> pd.DataFrame:
    return pd.read_csv(path, dtype=str, keep_default_na=False, index_col="url")


def read_texts(path: str) -> pd.Series:
    pages = read_table(path)
    return pages["html"].map(extract_visible_text) if "html" in pages else pages["text"]


def classify_pages(name: str, pages: str, labels: str) -> dict[str, list[str]]:
    texts, train_labels, model = read_texts(pages), read_table(labels)["label"], build_model(name)
    unlabelled = texts.drop(train_labels.index.unique())
    if name == "multilabel":
        label_sets, binarizer = train_labels.groupby("url").agg(list), MultiLabelBinarizer()
        model.fit(texts[label_sets.index], binarizer.fit_transform(label_sets))
        predicted = binarizer.inverse_transform(model.predict(unlabelled))
    else:
        predicted = model.fit(texts[train_labels.index], train_labels).predict(unlabelled)[:, None]
    return dict(zip(unlabelled.index, map(list, predicted), strict=True))


if __name__ == "__main__":
    start = time.perf_counter()
    classes = classify_pages(*sys.argv[1:])
    print(json.dumps({"seconds": time.perf_counter() - start, "classes": classes}))
