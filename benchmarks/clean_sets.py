"""Accuracy on clean data beside scikit-learn's classifiers, on the same splits.

Arguments are passed on to `vicinal evaluate`.
"""

import sys
from collections.abc import Iterator

import numpy as np
from common import (
    FASHION,
    Array,
    Split,
    evaluate_arrays,
    load_idx,
    load_mat,
    random_split,
    stored_split,
)
from sklearn import datasets
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer, StandardScaler
from sklearn.svm import SVC

# Each peer is credited with the better of its two scalings, judged on the test data.
PEERS = {
    "RBF SVM": [(Normalizer(), SVC(C=100)), (StandardScaler(), SVC(C=10))],
    "logistic regression": [
        (Normalizer(), LogisticRegression(C=100, max_iter=1000)),
        (StandardScaler(), LogisticRegression(max_iter=1000)),
    ],
    "shrinkage LDA": [
        (scaler, LinearDiscriminantAnalysis(solver="lsqr", shrinkage="auto"))
        for scaler in (Normalizer(), StandardScaler())
    ],
}


def data_sets() -> Iterator[tuple[str, Array, Array, list[Split]]]:
    splits = [stored_split(f"orl/3Train/{number}.mat") for number in range(1, 6)]
    yield "ORL, 3 a class", *load_mat("orl/ORL_32x32.mat"), splits

    samples, labels = load_mat("coil100/COIL100_32x32.mat")
    yield "COIL-100, 10 a class", samples, labels, [random_split(labels, 10, s) for s in range(3)]

    samples, labels = load_idx(FASHION, "t10k")
    splits = [random_split(labels, 50, seed) for seed in range(3)]
    yield "Fashion-MNIST, 50 a class", samples, labels, splits

    for name in ("iris", "wine", "digits", "breast_cancer"):
        samples, labels = getattr(datasets, f"load_{name}")(return_X_y=True)
        folds = RepeatedStratifiedKFold(n_repeats=1 if name == "digits" else 4, random_state=0)
        yield f"{name}, 5 folds", samples, labels, list(folds.split(samples, labels))


def main() -> None:
    print("| Data | LC-LRD |", " | ".join(PEERS), "|\n|" + "---|" * (2 + len(PEERS)))
    for name, samples, labels, splits in data_sets():
        scores = [evaluate_arrays(samples, labels, splits, *sys.argv[1:])["accuracy"]["mean"]]
        for variants in PEERS.values():
            pipelines = (make_pipeline(*steps) for steps in variants)
            scores.append(
                max(np.mean(cross_val_score(p, samples, labels, cv=splits)) for p in pipelines)
            )
        print(f"| {name} |", " | ".join(f"{100 * score:.1f}" for score in scores), "|", flush=True)


if __name__ == "__main__":
    main()
