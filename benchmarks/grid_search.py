"""Accuracy on pictures, beside a grid search over an SVM, and beside scattering."""

from typing import Any

import numpy as np
from common import DATA, FASHION, Array, load_idx, load_mat, random_split
from scipy.ndimage import affine_transform
from sklearn.linear_model import RidgeClassifierCV
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, Normalizer
from sklearn.svm import SVC
from timing import Task, print_row
from vicinal import LCLRDClassifier


def task_of(X: Array, y: Array, per_class: int, seed: int = 0) -> Task:
    train, test = random_split(y, per_class, seed)
    test = np.random.default_rng(seed).permutation(test)[:1000]
    return Task(X[train], y[train], X[test], y[test])


def tasks(seed: int = 0) -> dict[str, Task]:
    return {
        "Fashion-MNIST, 50 a class": task_of(*load_idx(FASHION, "t10k"), 50, seed),
        "YaleB, 5 a class": task_of(*load_mat("yaleb/YaleB_32x32.mat"), 5, seed),
        "MNIST, 200 a class": task_of(*load_idx(DATA / "mnist", "t10k"), 200, seed),
        "COIL-100, 10 a class": task_of(*load_mat("coil100/COIL100_32x32.mat"), 10, seed),
    }


def squares(X: Array) -> Array:
    side = round(X.shape[1] ** 0.5)
    return X.reshape(-1, side, side)


def moved(X: Array) -> Array:
    """As `--corrupt move:0.05`: shifted and scaled by up to 5 %, and turned by up to 5 degrees."""
    pictures, random = squares(X).copy(), np.random.default_rng(0)
    side = pictures.shape[1]
    centre = np.full(2, (side - 1) / 2)
    for picture in pictures:
        down, right, zoom, turn = random.uniform(-0.05, 0.05, 4)
        cosine, sine = np.cos(np.radians(100 * turn)), np.sin(np.radians(100 * turn))
        matrix = (1 + zoom) * np.array([[cosine, -sine], [sine, cosine]])
        offset = centre - matrix @ centre + side * np.array([down, right])
        picture[:] = affine_transform(picture, matrix, offset, order=1, mode="nearest")
    return pictures.reshape(X.shape)


def scattered(X: Array) -> Any:
    from kymatio.scattering2d.frontend.numpy_frontend import ScatteringNumPy2D

    pictures = squares(X)
    channels = ScatteringNumPy2D(J=2, shape=pictures.shape[1:])(pictures)
    return np.sqrt(abs(channels)).reshape(len(X), -1)


def models() -> dict[str, Any]:
    grid = GridSearchCV(SVC(), {"C": [1, 10, 100], "gamma": [0.3, 1, 3]}, n_jobs=2)
    ridge = RidgeClassifierCV(np.logspace(-4, 0, 5))
    return {
        "SVM's grid search": make_pipeline(Normalizer(), grid),
        "LC-LRD": LCLRDClassifier(),
        "scattering, ridge": make_pipeline(FunctionTransformer(scattered), Normalizer(), ridge),
    }


def main() -> None:
    print("| Data | Model | Clean, % | Moved, % |")
    for name, task in tasks().items():
        for label, model in models().items():
            model.fit(task.X, task.y)
            scores = (model.score(X, task.truth) for X in (task.queries, moved(task.queries)))
            print_row(f"{name} | {label}", *(100 * score for score in scores))


if __name__ == "__main__":
    main()
