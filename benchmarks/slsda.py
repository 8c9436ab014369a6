"""What SLSDA gains: beside LSDA."""

from typing import Any

import numpy as np
from common import Array, Split, load_mat, random_split, stored_split
from scipy.spatial.distance import cdist
from sklearn.model_selection import cross_val_score
from sklearn.preprocessing import normalize
from timing import print_row
from vicinal import LSDA, SLSDA


def edge_correlation(model: Any, X: Array, y: Array) -> float:
    """Of the distances to each sample's 5 nearest classmates, before and after projection."""
    before = cdist(normalize(X), normalize(X))
    before[(y[:, None] != y) | np.eye(len(y), dtype=bool)] = np.inf
    edges = (before.argsort(1).argsort(1) < 5) & np.isfinite(before)
    edges |= edges.T
    points = model.fit_transform(X, y)
    return float(np.corrcoef(before[edges], cdist(points, points)[edges])[0, 1])


def main() -> None:
    coil = load_mat("coil100/COIL100_32x32.mat")
    sets: dict[str, tuple[Array, Array, list[Split]]] = {
        "YaleB 10": (
            *load_mat("yaleb/YaleB_32x32.mat"),
            [stored_split(f"yaleb/10Train/{n}.mat") for n in range(1, 11)],
        ),
        "ORL 4": (
            *load_mat("orl/ORL_32x32.mat"),
            [stored_split(f"orl/4Train/{n}.mat") for n in range(1, 11)],
        ),
        "MNIST 2k/2k": (*load_mat("mnist/2k2k.mat"), [stored_split("mnist/2k2k.mat")]),
        "COIL-100 10": (*coil, [random_split(coil[1], 10, 0)]),
    }
    heads = "SLSDA, % | LSDA, % | SLSDA's edges | LSDA's edges"
    print(f"| | {heads} |")
    print("|---" * 5 + "|")
    for name, (X, y, splits) in sets.items():
        power = 1 if name.startswith("YaleB") else None
        models = [SLSDA(power=power), LSDA(power=power)]
        scores = [100 * cross_val_score(model, X, y, cv=splits).mean() for model in models]
        train = splits[0][0]
        edges = [edge_correlation(kind(tune=False), X[train], y[train]) for kind in (SLSDA, LSDA)]
        print_row(name, *scores, *edges)


if __name__ == "__main__":
    main()
