"""What a pool of unlabelled samples adds to a few labels.

python benchmarks/pool.py
"""

import warnings

import numpy as np
from common import DATA, FASHION, Array, load_idx, load_mat, random_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer
from sklearn.semi_supervised import LabelSpreading
from timing import print_row
from vicinal import LCLRDClassifier, suggest


def with_pool(samples: Array, labels: Array, given: Array) -> LCLRDClassifier:
    marked = np.full(len(labels), -1)
    marked[given] = labels[given]
    return LCLRDClassifier(unlabelled=-1).fit(samples, marked)


def figures(samples: Array, labels: Array, seed: int) -> list[float]:
    """A third of the samples are new to the model."""
    new, pool = np.split(
        np.random.default_rng(seed).permutation(len(labels))[:1200], [min(len(labels), 1200) // 3]
    )
    known, queries = (samples[pool], labels[pool]), (samples[new], labels[new])
    given = random_split(known[1], 1, seed)[0]
    model = with_pool(*known, given)
    marked = np.where(np.isin(np.arange(len(pool)), given), known[1], -1)
    peer = make_pipeline(Normalizer(), LabelSpreading("knn", alpha=0.9, max_iter=200))
    return [
        100 * LCLRDClassifier().fit(known[0][given], known[1][given]).score(*queries),
        100 * model.score(*queries),
        100 * peer.fit(known[0], marked).score(*queries),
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


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    small_sets()
