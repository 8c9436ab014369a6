"""Clean tables, time series and spectra, beside plain models and MiniRocket.

python benchmarks/breadth.py
"""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from aeon.classification.convolution_based import MiniRocketClassifier
from common import DATA, Array, random_split
from sklearn.linear_model import LogisticRegression, RidgeClassifierCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from timing import print_row
from vicinal import LCLRDClassifier

PER_CLASS = {"tables": 10, "series": 5, "channels": 5}


def accuracy(make: Callable[[Array], Any], X: Array, y: Array, per_class: int) -> float:
    found = []
    for seed in range(3):
        train, test = random_split(y, per_class, seed)
        found.append(make(X[train]).fit(X[train], y[train]).score(X[test], y[test]))
    return float(100 * np.mean(found))


def row(X: Array, y: Array, kind: str) -> list[float]:
    """Ours, LC-LRD alone, the best plain model of this set, and MiniRocket."""
    count, rows = PER_CLASS[kind], X.reshape(len(X), -1).astype(float)
    plain: list[Callable[[Array], Any]] = [
        lambda _: make_pipeline(StandardScaler(), LogisticRegression(max_iter=300)),
        lambda train: RidgeClassifierCV(train.var(0).sum() * np.logspace(-6, 1, 8)),
        lambda _: KNeighborsClassifier(1),
    ]
    rocket = MiniRocketClassifier(random_state=0)
    return [
        accuracy(lambda _: LCLRDClassifier(), X, y, count),
        accuracy(lambda _: LCLRDClassifier(vote=False), X, y, count),
        max(accuracy(make, rows, y, count) for make in plain),
        np.nan if kind == "tables" else accuracy(lambda _: rocket, X, y, count),
    ]


def main() -> None:
    warnings.simplefilter("ignore")
    for kind in PER_CLASS:
        files = map(np.load, sorted((DATA / kind).glob("*.npz")))
        table = np.array([row(file["X"], file["y"], kind) for file in files])
        print_row(kind, *table.mean(0), np.max(table[:, 2] - table[:, 0]))


if __name__ == "__main__":
    main()
