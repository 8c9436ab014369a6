"""What tuning, more classes and an enrolment cost, each as a ratio in one run."""

import copy
import subprocess
import tempfile

import numpy as np
from common import COMMAND, DATA, FASHION, Array, load_idx, load_mat, random_split
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits
from timing import print_row, seconds
from vicinal import LCLRDClassifier


def embeddings(name: str) -> tuple[Array, Array]:
    arrays = np.load(DATA / "embeddings" / f"{name}.npz")
    return arrays["X"].astype(np.float32), arrays["y"]


def beside_regression() -> None:
    X, y = embeddings("clinc")
    print("| CLINC, 10 a class, one thread | Accuracy, % | Fit, s | Ratio |\n|---|---|---|---|")
    models = {
        "logistic regression": LogisticRegression(C=100, max_iter=1000),
        "LC-LRD, `tune=false`": LCLRDClassifier(tune=False, n_jobs=1),
        "LC-LRD": LCLRDClassifier(n_jobs=1),
    }
    figures = np.zeros((3, len(models), 2))
    with threadpool_limits(1):
        for seed, m in np.ndindex(figures.shape[:2]):
            (train, test), model = random_split(y, 10, seed), list(models.values())[m]
            fit = seconds(lambda: model.fit(X[train], y[train]), 1)  # noqa: B023
            figures[seed, m] = 100 * model.score(X[test], y[test]), fit
    for name, (accuracy, fit) in zip(models, figures.mean(0), strict=True):
        print_row(name, accuracy, fit, fit / figures[:, 0, 1].mean())


def enrolment(name: str, X: Array, y: Array) -> None:
    train, test = random_split(y, 1500 // len(set(y)), 0)
    model = LCLRDClassifier()
    fit = seconds(lambda: model.fit(X[train], y[train]), 1)
    copies = [copy.deepcopy(model) for _ in range(3)]
    enrol = seconds(lambda: copies.pop().enroll(X[test[:1]], y[test[:1]]))
    print_row(name, fit, enrol, enrol / fit)


def command_seconds(X: Array, y: Array, *arguments: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        np.savez(f"{folder}/data.npz", X=X, y=y)
        command = [COMMAND, *arguments, "data.npz"]
        return seconds(lambda: subprocess.run(command, cwd=folder, capture_output=True, check=True))


def main() -> None:
    beside_regression()
    X, y = load_mat("coil100/COIL100_32x32.mat")
    print("\n| One sample beside 1,500 | Fit, s | Enrolment, s | Ratio |\n|---|---|---|---|")
    enrolment("CLINC", *embeddings("clinc"))
    enrolment("Fashion-MNIST", *load_idx(FASHION, "t10k"))
    enrolment("COIL-100", X, y)

    print("\n| COIL-100, 10 a class | 10 classes, s | 100, s | Ratio |\n|---|---|---|---|")
    rows = random_split(y, 10, 0)[0]
    few = rows[np.isin(y[rows], np.unique(y)[:10])]
    for arguments in (["train", "-o", "model.vicinal"], ["suspects"]):
        small, large = (command_seconds(X[some], y[some], *arguments) for some in (few, rows))
        print_row(f"`{arguments[0]}`", small, large, large / small)


if __name__ == "__main__":
    main()
