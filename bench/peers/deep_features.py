"""Time Featuretools at depth 2 and LightGBM, from a database to predictions: deep_features.py DATABASE TABLE COLUMN"""

import json
import sqlite3
import sys
import time
import warnings
from typing import Any

import featuretools
import lightgbm
import pandas


def build_entity_set(connection: sqlite3.Connection, target_table: str, target_column: str) -> Any:
    """Load every table and foreign key, without the target column."""
    entities = featuretools.EntitySet()
    tables = [name for (name,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
    index_columns = {}
    for table in tables:
        frame = pandas.read_sql(f'SELECT * FROM "{table}"', connection)
        key = [row[1] for row in connection.execute(f'PRAGMA table_info("{table}")') if row[5]]
        index_columns[table] = key[0] if len(key) == 1 else "row_index"
        if table == target_table:
            frame = frame.drop(columns=target_column)
        entities.add_dataframe(frame, table, index=index_columns[table], make_index=len(key) != 1)
    for table in tables:
        for _, _, parent, column, *_ in connection.execute(f'PRAGMA foreign_key_list("{table}")').fetchall():
            if (table, column) != (target_table, target_column):
                entities.add_relationship(parent, index_columns[parent], table, column)
    return entities


def predict(path: str, table: str, column: str) -> dict[str, str]:
    """Return the predicted class of each row whose label is NULL, by rowid."""
    connection = sqlite3.connect(path)
    entities = build_entity_set(connection, table, column)
    features, _ = featuretools.dfs(entityset=entities, target_dataframe_name=table, max_depth=2)
    features.columns = [f"feature{i}" for i in range(features.shape[1])]
    rows = connection.execute(f'SELECT rowid, "{column}" FROM "{table}"').fetchall()
    labels = {rowid: str(label) for rowid, label in rows if label is not None}
    unlabelled = [rowid for rowid, label in rows if label is None]
    model = lightgbm.LGBMClassifier(verbose=-1).fit(features.loc[list(labels)], list(labels.values()))
    return dict(zip(map(str, unlabelled), map(str, model.predict(features.loc[unlabelled])), strict=True))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    predict(*sys.argv[1:4])  # The first call also loads code, which is not timed.
    start = time.perf_counter()
    classes = predict(*sys.argv[1:4])
    print(json.dumps({"seconds": time.perf_counter() - start, "classes": classes}))
