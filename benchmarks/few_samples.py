"""How well a model of one to three samples a class knows its own accuracy.

python benchmarks/few_samples.py
"""

import re
import warnings
from collections.abc import Iterator

import numpy as np
from common import DATA, Array, load_mat, random_split
from timing import print_row
from vicinal import LCLRDClassifier

PICTURES = ["orl/ORL_32x32", "yaleb/YaleB_32x32", "coil100/COIL100_32x32", "mnist/2k2k"]
CLASSES = [2, 3, 5, 10, 20, 30] * 2
QUERIES = 200


def sets(kind: str) -> Iterator[tuple[Array, Array]]:
    if kind == "pictures":
        for X, y in (load_mat(f"{name}.mat") for name in PICTURES):
            yield X.reshape(len(X), -1, round(X.shape[1] ** 0.5)), y
    for file in map(np.load, sorted((DATA / kind).glob("*.npz"))):
        yield file["X"], file["y"]


def gaps(X: Array, y: Array, per_class: int, seed: int) -> Array:
    """The confidence, the held-out accuracy and the expected one, less that on new samples."""
    random = np.random.default_rng(seed)
    labels, sizes = np.unique(y, return_counts=True)
    chosen = np.isin(y, random.permutation(labels[sizes > per_class])[: CLASSES[seed]])
    X, y = X[chosen], y[chosen]
    train, test = random_split(y, per_class, seed)
    test = random.permutation(test)[:QUERIES]
    model = LCLRDClassifier().fit(X[train], y[train])
    answers, confidence = model.predict(X[test], return_confidence=True)
    held_out = np.nan if model.best_score_ is None else model.best_score_
    note = re.search(r"expect about (\d+) %", " ".join(model.notes_))
    figures = np.array([confidence.mean(), held_out, int(note[1]) / 100 if note else held_out])
    return np.asarray(100 * (figures - np.mean(answers == y[test])))


def means_by_set(kind: str, per_class: int) -> Array:
    draws = range(len(CLASSES))
    return np.array(
        [np.nanmean([gaps(X, y, per_class, seed) for seed in draws], 0) for X, y in sets(kind)]
    )


def main() -> None:
    warnings.simplefilter("ignore")
    for kind in ("pictures", "spectra", "series", "tables", "embeddings"):
        one, two, three = (means_by_set(kind, per_class) for per_class in (1, 2, 3))
        confidence = one[:, 0].mean(), one[:, 0].min(), one[:, 0].max()
        print_row(kind, *confidence, *two.mean(0)[1:], *three.mean(0)[1:])


if __name__ == "__main__":
    main()
