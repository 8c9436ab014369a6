"""Bearings and spoken digits, beside logistic regression on the logarithm of SciPy's welch."""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
from common import DATA, Array, Split, random_split
from scipy.io import wavfile
from scipy.signal import welch
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler, normalize
from threadpoolctl import threadpool_limits
from timing import print_row, seconds
from vicinal import Inspector, LCLRDClassifier


def log_spectra(recordings: Any) -> Array:
    if isinstance(recordings, np.ndarray):
        return np.asarray(np.log(welch(recordings)[1] + 1e-12))
    return np.array([log_spectra(wavfile.read(path)[1].astype(float)) for path in recordings])


def peer() -> Any:
    steps = FunctionTransformer(log_spectra), StandardScaler(), LogisticRegression(max_iter=500)
    return make_pipeline(*steps)


def splits(y: Array, sources: Array, per_class: int, train_on_one: bool) -> Iterator[Split]:
    """Each load or speaker in turn is the only one in training, or the only one in the test."""
    for seed, source in enumerate(np.unique(sources)):
        is_known = (sources == source) == train_on_one
        known = np.flatnonzero(is_known)
        yield known[random_split(y[known], per_class, seed)[0]], np.flatnonzero(~is_known)


def compare(name: str, X: Array, y: Array, chosen: list[Split]) -> None:
    def given(rows: Array) -> Any:
        return X[rows] if X.ndim > 1 else list(X[rows])

    models = LCLRDClassifier(n_jobs=1), peer()
    table = [
        [100 * model.fit(given(train), y[train]).score(given(test), y[test]) for model in models]
        for train, test in chosen
    ]
    train, test = chosen[0]

    def times(model: Any) -> list[float]:
        return [
            seconds(lambda: model.fit(given(train), y[train])),
            seconds(lambda: model.predict(given(test[:1])), 51),
            seconds(lambda: model.predict(given(test))),
        ]

    with threadpool_limits(1):
        print_row(name, *np.mean(table, 0), *np.divide(times(models[0]), times(models[1])))


def faint_faults(X: Array, y: Array) -> None:
    """Each state in turn is the good one, and the others are mixed in at a fifth of its level."""
    random, table = np.random.default_rng(0), []
    for state in np.unique(y):
        known, new = np.split(random.permutation(X[y == state]), [12])
        levelled = normalize(random.choice(X[y != state], len(new)))
        queries = np.r_[new, new + 0.2 * np.linalg.norm(new, axis=1, keepdims=True) * levelled]
        scaler = StandardScaler().fit(log_spectra(known))
        plain = -np.square(scaler.transform(log_spectra(queries))).mean(1)
        is_good = np.arange(len(queries)) < len(new)
        ours = Inspector().fit(known).score_samples(queries)
        table.append([100 * roc_auc_score(is_good, scores) for scores in (ours, plain)])
    print_row("Faint faults: AUROC, beside a z-score of the log spectrum", *np.mean(table, 0))


def main() -> None:
    print("| Task | Vicinal | Peer | Time over the peer's: a fit | One query | A batch |")
    with np.load(DATA / "recordings" / "bearings.npz") as file:
        X, y, loads = file["X"].astype(np.float32), file["y"], file["load"]
    compare("Bearings", X, y, [random_split(y, 5, seed) for seed in range(3)])
    compare("At another load", X, y, list(splits(y, loads, 5, train_on_one=True)))
    faint_faults(X[loads == loads[0]], y[loads == loads[0]])
    paths = np.array(sorted((DATA / "recordings" / "digits").glob("*.wav")))
    y, speakers = np.array([path.name.split("_")[:2] for path in paths]).T
    compare("Spoken digits", paths, y, [random_split(y, 5, seed) for seed in range(3)])
    compare("By another speaker", paths, y, list(splits(y, speakers, 10, train_on_one=False)))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main()
