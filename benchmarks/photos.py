"""Accuracy on photographs, with and without a network."""

import tempfile
from pathlib import Path

import numpy as np
import vicinal
from common import DATA, Array, Split, evaluate, random_split
from scipy.io import savemat
from sklearn.linear_model import LogisticRegression
from timing import print_row

ENCODER = "dinov2-small"


def ours(folder: Path, splits: list[Split], *flags: object) -> Array:
    with tempfile.TemporaryDirectory() as name:
        for number, (train, test) in enumerate(splits):
            savemat(f"{name}/{number}.mat", {"trainIdx": train + 1, "testIdx": test + 1})
        return np.array(evaluate(folder, "--splits", name, *flags)["accuracy"]["runs"])


def main() -> None:
    print("| Data | Network, 1 | 5 | Logistic, 1 | 5 | No network, 5 |")
    for folder in sorted((DATA / "photos").iterdir()):
        embedded = vicinal.read(folder, encoder=ENCODER)
        X, y = embedded.data, embedded.target
        splits = [random_split(y, size, seed) for size in (1, 5) for seed in range(3)]
        peer = LogisticRegression(max_iter=1000)
        logistic = [peer.fit(X[a], y[a]).score(X[b], y[b]) for a, b in splits]
        both = np.reshape([ours(folder, splits, "--encoder", ENCODER), logistic], (4, 3))
        print_row(folder.name, *100 * np.mean([*both, ours(folder, splits[3:])], axis=1))


if __name__ == "__main__":
    main()
