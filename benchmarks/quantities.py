"""The time of a fit beside tuned PLS's, and how its time and memory grow with the samples."""

import resource
import subprocess
import sys
import time

import numpy as np
from numpy.typing import NDArray
from sklearn.cross_decomposition import PLSRegression
from sklearn.model_selection import GridSearchCV
from vicinal import Regressor


def spectra(count: int, points: int) -> tuple[NDArray[np.float32], NDArray[np.float64]]:
    random, axis = np.random.default_rng(0), np.linspace(0, 1, points)
    bands = np.exp(-(((axis - random.random((8, 1))) / 0.06) ** 2))
    amounts = random.uniform(1, 2, (count, 8))
    X = amounts @ bands + random.normal(0, 0.01, (count, points))
    return X.astype(np.float32), amounts[:, 0]


def seconds(estimator: Regressor | GridSearchCV, count: int, points: int) -> float:
    X, y = spectra(count, points)
    start = time.perf_counter()
    estimator.fit(X, y)
    return time.perf_counter() - start


def in_own_process(count: int) -> NDArray[np.float64]:
    return np.array(subprocess.check_output([sys.executable, __file__, str(count)]).split(), float)


if len(sys.argv) > 1:
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    spent = seconds(Regressor(), int(sys.argv[1]), 200)
    print(spent, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before)
else:
    search = GridSearchCV(PLSRegression(scale=False), {"n_components": range(1, 13)})
    ours, theirs = (min(seconds(one, 30, 700) for _ in range(3)) for one in (Regressor(), search))
    print(f"a fit on 30 spectra takes {ours / theirs:.2f} of a grid search of PLS")
    longer, larger = in_own_process(20_000) / in_own_process(2_000)
    print(f"20,000 spectra take {longer:.1f} times the time of 2,000, and {larger:.1f} the memory")
