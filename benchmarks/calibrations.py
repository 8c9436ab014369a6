"""Quantities from 30 near-infrared spectra, beside PLS with tuned preprocessing and components.

python benchmarks/calibrations.py
"""

import warnings
from itertools import product

import numpy as np
from common import DATA, Array, corrupted
from scipy.signal import savgol_filter
from signals import Predict, snv
from sklearn.cross_decomposition import PLSRegression
from sklearn.model_selection import cross_val_predict
from timing import print_row
from vicinal import Regressor

DAMAGE = "spikes:3", "drift:0.1", "peaks:0.2"
STEPS: list[Predict] = [
    np.asarray,
    snv,
    lambda X: savgol_filter(X, 11, 2, deriv=1),
    lambda X: savgol_filter(snv(X), 15, 2, deriv=2),
]


def tuned_pls(X: Array, y: Array) -> Predict:
    def loss(choice: tuple[Predict, int]) -> float:
        guesses = cross_val_predict(PLSRegression(choice[1], scale=False), choice[0](X), y)
        return float(np.mean((guesses - y) ** 2))

    step, components = min(product(STEPS, range(1, 13)), key=loss)
    model = PLSRegression(components, scale=False).fit(step(X), y)
    return lambda Q: model.predict(step(Q))


def errors(X: Array, y: Array, other: Array, damaged: list[Array], seed: int) -> list[list[float]]:
    """Ours and those of PLS, over that of PLS on clean queries; and the intervals' coverage."""
    train, test = np.split(np.random.default_rng(seed).permutation(len(y)), [30])
    ours, peer = Regressor().fit(X[train], y[train]), tuned_pls(X[train], y[train])

    def rmse(values: Array) -> float:
        return float(np.sqrt(np.mean((values - y[test]) ** 2)))

    sets = [X, *damaged, *([other] if len(other) else [])]
    found = [[rmse(predict(Q[test])) for Q in sets] for predict in (ours.predict, peer)]
    low, high = ours.predict_interval(X[test]).T
    if len(other):
        known = other[train[:5]], y[train[:5]]
        found[0].append(rmse(ours.calibrate(*known).predict(other[test])))
        found[1].append(rmse(peer(other[test]) - np.mean(peer(known[0]) - known[1])))
    table = np.full((2, len(damaged) + 4), np.nan)
    table[:, : len(found[0])] = np.divide(found, found[1][0])
    table[0, -1] = 100 * np.mean((low <= y[test]) & (y[test] <= high))
    return [list(row) for row in table]


def main() -> None:
    tables = []
    for name in ("corn", "tablets", "gasoline", "tecator"):
        data = dict(np.load(DATA / "quantities" / f"{name}.npz"))
        instrument = data.get("instrument", np.ones(len(data["y"])))
        X, other = (data["X"][instrument == number].astype(float) for number in (1, 2))
        y, damaged = data["y"][instrument == 1], [corrupted(X, how, 0) for how in DAMAGE]
        tables.append(np.median([errors(X, y, other, damaged, seed) for seed in range(5)], 0))
    print("| | Clean |", " | ".join(DAMAGE), "| Another instrument | After 5 | Coverage |")
    for name, row in zip(("Vicinal", "PLS"), np.exp(np.nanmean(np.log(tables), 0)), strict=True):
        print_row(name, *row)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main()
