"""Accuracy under damage of no fixed shape, with each step of a kind left out in turn.

python benchmarks/damage.py picture|signal
"""

import sys
import warnings
from collections.abc import Iterator

import numpy as np
from common import DATA, FASHION, Array, corrupted, load_idx, load_mat, random_split
from timing import print_row
from vicinal import LCLRDClassifier

DAMAGE = {
    "picture": ["bend:0.04", "shade:0.5", "stains:0.25", "scratches:0.2", "dust:0.3", "smear:0.03"],
    "signal": ["bend:0.005", "shade:0.1", "drift:0.3", "peaks:0.5", "stains:0.1", "spikes:3"],
}
STEPS = {
    "picture": ["mending", "uncovering", "registering", "views", "copies"],
    "signal": ["mending", "levelling", "registering", "views"],
}


def tasks(kind: str) -> Iterator[tuple[Array, Array, int]]:
    if kind == "picture":
        yield *load_mat("yaleb/YaleB_32x32.mat"), 5
        yield *load_mat("orl/ORL_32x32.mat"), 3
        yield *load_mat("mnist/2k2k.mat"), 10
        yield *load_idx(FASHION, "t10k"), 20
        return
    for name in ("AlgaeRamanRaw", "BacteriaRaman", "CoffeeNIR", "CollagenFTIR", "Rock"):
        with np.load(DATA / "spectra" / f"{name}.npz") as file:
            yield file["X"].astype(np.float32), file["y"], 5


def main(kind: str) -> None:
    warnings.simplefilter("ignore")
    models = {"Every step": LCLRDClassifier()}
    models |= {f"`skip={step}`": LCLRDClassifier(skip=step) for step in STEPS[kind]}
    models["`shape=flat`"] = LCLRDClassifier(shape="flat")
    scores: dict[str, list[list[float]]] = {name: [] for name in models}
    for samples, labels, size in tasks(kind):
        train, test = random_split(labels, size, 0)
        test = np.random.default_rng(0).permutation(test)[:200]
        queries = [samples[test], *(corrupted(samples[test], how, 0) for how in DAMAGE[kind])]
        for name, model in models.items():
            model.fit(samples[train], labels[train])
            scores[name].append([model.score(own, labels[test]) for own in queries])
    print("| | Clean |", " | ".join(f"`{how}`" for how in DAMAGE[kind]), "|")
    for name, rows in scores.items():
        print_row(name, *100 * np.mean(rows, axis=0))


if __name__ == "__main__":
    main(sys.argv[1])
