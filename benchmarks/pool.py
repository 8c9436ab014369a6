"""What a pool of unlabelled samples adds to a few labels.

python benchmarks/pool.py [mnist]
"""

import resource
import sys
import time
import warnings

import numpy as np
from common import DATA, FASHION, Array, load_idx, load_mat, random_split
from timing import print_row
from vicinal import LCLRDClassifier, suggest


def with_pool(samples: Array, labels: Array, given: Array) -> LCLRDClassifier:
    marked = np.full(len(labels), -1)
    marked[given] = labels[given]
    return LCLRDClassifier(unlabelled=-1).fit(samples, marked)


def calibration_error(model: LCLRDClassifier, samples: Array, labels: Array) -> float:
    shares = model.predict_proba(samples)
    gaps = shares.max(1) - (model.classes_[shares.argmax(1)] == labels)
    return float(np.abs(np.bincount((10 * shares.max(1)).astype(int), gaps)).sum() / len(labels))


def figures(samples: Array, labels: Array, seed: int) -> list[float]:
    """A third of the samples are new to the model."""
    new, pool = np.split(
        np.random.default_rng(seed).permutation(len(labels))[:1500], [min(len(labels), 1500) // 3]
    )
    known, queries = (samples[pool], labels[pool]), (samples[new], labels[new])
    given = random_split(known[1], 1, seed)[0]
    model = with_pool(*known, given)
    return [
        100 * LCLRDClassifier().fit(known[0][given], known[1][given]).score(*queries),
        100 * model.score(*queries),
        100 * np.delete(model.transduction_ == known[1], given).mean(),
        100 * calibration_error(model, *queries),
        100 * with_pool(*known, suggest(known[0], 2 * len(given))).score(*queries),
    ]


def small_sets() -> None:
    sets = {"YaleB": load_mat("yaleb/YaleB_32x32.mat"), "ORL": load_mat("orl/ORL_32x32.mat")}
    sets |= {"MNIST": load_mat("mnist/2k2k.mat"), "Fashion-MNIST": load_idx(FASHION, "t10k")}
    for name in ("flowers", "grocery", "neu"):
        with np.load(DATA / "embeddings" / f"{name}.npz") as file:
            sets[name] = file["X"].astype(np.float32), np.unique(file["y"], return_inverse=True)[1]
    for name, data in sets.items():
        print_row(name, *np.mean([figures(*data, seed) for seed in range(2)], axis=0))


def all_of_mnist() -> None:
    (samples, labels), test = load_idx(DATA / "mnist", "train"), load_idx(DATA / "mnist", "t10k")
    start = time.perf_counter()
    LCLRDClassifier().fit(samples, labels)
    supervised = time.perf_counter() - start
    for seed in range(4):
        start = time.perf_counter()
        given = random_split(labels, 1, seed)[0] if seed < 3 else suggest(samples, 50)
        model = with_pool(samples, labels, given)
        ratio = (time.perf_counter() - start) / supervised
        print_row(f"{len(given)} labels: %, time ratio", 100 * model.score(*test), ratio)
    print_row("MB", resource.getrusage(0).ru_maxrss / 1024)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    all_of_mnist() if sys.argv[1:] == ["mnist"] else small_sets()
