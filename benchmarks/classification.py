"""Test accuracy beside logistic regression and gplearn, on random 75/25 splits of labelled tables."""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from common import print_heading, print_row
from gplearn import genetic
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV
from sklearn.model_selection import train_test_split
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import gpc


def contestants(seed):
    evolved = genetic.SymbolicClassifier(parsimony_coefficient=0.001, random_state=seed)
    tuned = LogisticRegressionCV(l1_ratios=(0,), scoring="neg_log_loss", max_iter=5000)
    return {
        "gpc": gpc.SymbolicClassifier(random_state=seed, n_jobs=1),
        "logistic": make_pipeline(StandardScaler(), LogisticRegression(max_iter=5000)),
        "logistic, tuned": make_pipeline(StandardScaler(), tuned),
        "gplearn": make_pipeline(StandardScaler(), OneVsRestClassifier(evolved)),
    }


def trial(table, seed):
    """Each contestant's accuracy, and the size of gpc's model."""
    X, y = table.iloc[:, :-1].to_numpy(), table.iloc[:, -1].to_numpy()
    X, new_X, y, new_y = train_test_split(X, y, random_state=seed, stratify=y)
    estimators = contestants(seed)
    return [(each.fit(X, y).predict(new_X) == new_y).mean() for each in estimators.values()], estimators[
        "gpc"
    ].model_.size


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="of CSV files whose last column is the label")
    parser.add_argument("--seeds", type=int, default=5)
    arguments = parser.parse_args()
    print_heading("table", *contestants(0), "gpc's size")
    for path in sorted(arguments.folder.glob("*.csv")):
        results, sizes = zip(
            *(trial(pd.read_csv(path), seed) for seed in range(arguments.seeds)), strict=True
        )
        cells = (f"{accuracy:.1%}" for accuracy in np.mean(results, axis=0))
        print_row(path.stem, *cells, f"{np.median(sizes):.0f}")


if __name__ == "__main__":
    main()
