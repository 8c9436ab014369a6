"""Spectra against a library from another laboratory, and mixtures.

python benchmarks/libraries.py
"""

import warnings

import numpy as np
import pandas as pd
from common import DATA, Array, random_split
from scipy.signal import savgol_filter
from timing import print_row
from vicinal import LCLRDClassifier

SEARCHES = [
    ("flopp", "flopp-weathered"),
    ("primpke", "flopp-weathered"),
    ("flopp", "primpke"),
    ("rampp", "rampp-fouled"),
]


def load(name: str, key: str = "y") -> tuple[pd.DataFrame, Array]:
    with np.load(DATA / "libraries" / f"{name}.npz") as file:
        return pd.DataFrame(file["X"], columns=file["axis"].astype(float)), file[key]


def unit_slopes(spectra: Array) -> Array:
    slopes = savgol_filter(spectra, 11, 3, deriv=1)
    slopes -= slopes.mean(1, keepdims=True)
    return np.asarray(slopes / np.linalg.norm(slopes, axis=1, keepdims=True))


def accuracies(library: pd.DataFrame, names: Array, queries: pd.DataFrame, truth: Array) -> Array:
    model, shared = (
        LCLRDClassifier().fit(library, names),
        library.columns.intersection(queries.columns),
    )
    correlations = (
        unit_slopes(queries[shared].to_numpy()) @ unit_slopes(library[shared].to_numpy()).T
    )
    answers = (
        model.predict(queries),
        model.matches(queries, 1).classes[:, 0],
        names[correlations.argmax(1)],
    )
    return np.asarray(100 * np.mean((np.array(answers) == truth)[:, np.isin(truth, names)], axis=1))


def searches() -> None:
    for source, target in SEARCHES:
        (library, names), queries = load(source), load(target)
        draws = [random_split(names, 1, seed)[0] for seed in range(3)]
        one = np.mean([accuracies(library.iloc[rows], names[rows], *queries) for rows in draws], 0)
        print_row(f"{source} → {target}", *one, *accuracies(library, names, *queries))


def sugars() -> None:
    spectra, shares = load("sugars", "shares")
    pure = shares.max(1) == 1
    found = LCLRDClassifier().fit(spectra[pure], shares[pure].argmax(1)).unmix(spectra[~pure])
    print_row("Sugars: error of the shares", 100 * np.abs(found - shares[~pure]).mean())


def planted_library(size: int = 10_000, points: int = 2000) -> tuple[Array, Array]:
    """References of 20 bands each, and noisy copies of the first 500."""
    random, places = np.random.default_rng(0), np.arange(points, dtype=np.float32)
    library = np.zeros((size, points), np.float32)
    for row in library:
        centres, widths, heights = random.uniform([0, 3, 0.1], [points, 12, 1], (20, 3)).T[
            ..., None
        ]
        row[:] = (heights / (1 + ((places - centres) / widths) ** 2)).sum(0)
    return library, library[:500] + random.normal(0, 0.01, (500, points)).astype(np.float32)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    searches()
    sugars()
