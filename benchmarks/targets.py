"""The work whose speed we watch, each beside its peer in one run, with its accuracy.

    python benchmarks/targets.py [NAME...] [--earlier FOLDER]

FOLDER holds another release of the package, as `pip install --target` leaves it. Each row is then
also given as a ratio to that release's time.
"""

import argparse
import json
import os
import subprocess
import sys
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from common import DATA, Array, load_idx
from grid_search import models, moved, task_of, tasks
from libraries import planted_library, unit_slopes
from sklearn.linear_model import RidgeClassifier
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer, normalize
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits
from timing import Task, print_row, seconds
from vicinal import Inspector, LCLRDClassifier, suggest


class Row(NamedTuple):
    name: str
    time: float
    peer: float
    accuracy: float = np.nan
    peers_accuracy: float = np.nan


def beside(name: str, ours: Callable[[], Any], peer: Callable[[], Any], truth: Array) -> Row:
    with threadpool_limits(1):
        accuracies = [100 * float(np.mean(call() == truth)) for call in (ours, peer)]
        return Row(name, seconds(ours), seconds(peer), *accuracies)


def few_samples() -> dict[str, Task]:
    sets = {name: task for name, task in tasks().items() if not name.startswith("MNIST")}
    with np.load(DATA / "spectra" / "RruffRaman.npz") as file:
        return sets | {"Raman, 3 a class": task_of(file["X"].astype(np.float32), file["y"], 3)}


def queries() -> Iterator[Row]:
    for name, task in few_samples().items():
        ours = LCLRDClassifier().fit(task.X, task.y).set_params(n_jobs=1)
        peer = SVC(C=100).fit(normalize(task.X), task.y)
        X, random = task.queries, np.random.default_rng(0)
        spikes = 3 * X.max(1, keepdims=True) * (random.random(X.shape) < 0.003)
        damaged = X + spikes.astype(X.dtype) if name.startswith("Raman") else moved(X)
        for state, rows in {"Clean": X, "Damaged": damaged}.items():
            calls = partial(ours.predict, rows), partial(peer.predict, normalize(rows))
            yield beside(f"{state} queries: {name}", *calls, task.truth)


def fits() -> Iterator[Row]:
    peer, ours = list(models().values())[:2]
    for number, (name, task) in enumerate(tasks().items()):
        if number == 0:  # starts the grid search's processes, which it should not pay for
            peer.fit(task.X[::5], task.y[::5])
        times = [seconds(partial(model.fit, task.X, task.y), 1) for model in (ours, peer)]
        scores = [100 * model.score(task.queries, task.truth) for model in (ours, peer)]
        yield Row(f"A tuned fit: {name}", *times, *scores)


def peers() -> Iterator[Row]:
    """A fit and 1,000 answers, beside the fastest peer and the most accurate one."""
    fastest = make_pipeline(Normalizer(), RidgeClassifier(0.1))
    for name, task in tasks().items():

        def job(model: Any, task: Task = task) -> Any:
            return model.fit(task.X, task.y).predict(task.queries)

        ours = partial(job, LCLRDClassifier(n_jobs=1))
        for label, peer in {"ridge": fastest, "scattering": models()["scattering, ridge"]}.items():
            yield beside(f"{name}, beside {label}", ours, partial(job, peer), task.truth)


def photograph() -> Iterator[Row]:
    operations, side = 12.3e9, 1536  # the network's; and the size of a product that runs at speed
    paths = sorted((DATA / "photos" / "flowers").glob("*/*"))
    labels = np.array([path.parent.name for path in paths])
    model = LCLRDClassifier(encoder="dinov2-small").fit(paths[::8], labels[::8])
    model.set_params(n_jobs=1).predict(paths[:1])
    square, new = np.ones((side, side), np.float32), paths[1::16]
    with threadpool_limits(1):
        rate = 2 * side**3 / seconds(lambda: square @ square, 5)
        each = float(np.median([seconds(partial(model.predict, [path]), 1) for path in new]))
    yield Row("A photograph", each, operations / rate, 100 * model.score(new, labels[1::16]))


def library() -> Iterator[Row]:
    references, spectra = planted_library()
    model = LCLRDClassifier(shape="signal").fit(references, np.arange(len(references)))
    yield beside(
        "A library of 10,000",
        partial(model.set_params(n_jobs=1).predict, spectra),
        lambda: (unit_slopes(spectra) @ unit_slopes(references).T).argmax(1),
        np.arange(len(spectra)),
    )


def cube() -> Iterator[Row]:
    with np.load(DATA / "maps" / "samson.npz") as file:
        axis, classes = file["axis"].astype(float), file["classes"].ravel()
        pixels = file["cube"].reshape(len(classes), -1).astype(np.float32)
    X, y = task_of(pixels, classes, 5)[:2]
    model = LCLRDClassifier().fit(pd.DataFrame(X, columns=axis), y).set_params(n_jobs=1)
    yield beside(
        "A cube of 9,025 pixels",
        partial(model.predict, pd.DataFrame(pixels, columns=axis)),
        lambda: y[(normalize(pixels) @ normalize(X).T).argmax(1)],
        classes,
    )


def suggestions() -> Iterator[Row]:
    X = load_idx(DATA / "mnist", "train")[0]
    times = [seconds(partial(suggest, X[:count], 20), 1) for count in (20_000, 2000)]
    yield Row("`suggest` on 20,000 rows", times[0], times[1])


def inspection() -> Iterator[Row]:
    """It has no peer but an earlier release."""
    folder = DATA / "parts" / "toothbrush"
    good, new = sorted(folder.glob("train/good/*")), sorted(folder.glob("test/*/*"))[::3]
    for name, encoder in {"pixels": None, "DINOv2": "dinov2-small"}.items():
        model = Inspector(encoder=encoder).fit(good).set_params(n_jobs=1)
        auroc = roc_auc_score(
            [path.parent.name == "good" for path in new], model.score_samples(new)
        )
        each = seconds(partial(model.predict, new), 1) / len(new)
        yield Row(f"An inspected picture: {name}", each, np.nan, 100 * auroc)


def main() -> None:
    groups = queries, fits, peers, photograph, library, cube, suggestions, inspection
    parser = argparse.ArgumentParser()
    parser.add_argument("names", nargs="*", default=[group.__name__ for group in groups])
    parser.add_argument("--earlier")
    parser.add_argument("--json", action="store_true")
    given = parser.parse_args()
    warnings.simplefilter("ignore")
    if not given.json:
        print("| Work | ms | Ratio to the peer | to the earlier | Accuracy | Peer's | Earlier's |")
    for group in (group for group in groups if group.__name__ in given.names):
        rows = list(group())
        earlier = [Row("", np.nan, np.nan)] * len(rows)
        if given.json:
            print(json.dumps(rows))
            continue
        if given.earlier:
            command = [sys.executable, __file__, group.__name__, "--json"]
            text = subprocess.check_output(command, env=os.environ | {"PYTHONPATH": given.earlier})
            earlier = [Row(*row) for row in json.loads(text)]
        for row, old in zip(rows, earlier, strict=True):
            ratios = row.time / row.peer, row.time / old.time
            print_row(row.name, 1000 * row.time, *ratios, *row[3:], old.accuracy)


if __name__ == "__main__":
    main()
