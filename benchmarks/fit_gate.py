"""Fits the coefficients of the fusion gate, and writes them to src/kinds/gates.json.

    python benchmarks/fit_gate.py picture|signal

Models are trained on splits that no benchmark uses, and asked about queries that `--corrupt` has
damaged. The coefficients make the true classes most likely. Which hypotheses are tried depends a
little on the gate itself, so rebuild and run it twice after a change to a kind.
"""

import json
import sys
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from common import DATA, FASHION, ROOT, Array, load_idx, load_mat, random_split
from scipy.optimize import minimize
from scipy.special import softmax
from vicinal import LCLRDClassifier, _core

GATES = ROOT / "src" / "kinds" / "gates.json"
SEED = 7000
RIVALS = 6
DAMAGE = {
    "picture": [
        *["", "", "", "move:0.05", "move:0.1", "salt:0.5", "random:0.3", "noise:0.1"],
        *["cover:0.2", "cover:0.4", "black:0.3", "move:0.05+salt:0.2"],
    ],
    "signal": ["", "", "spikes:3", "drift:0.3", "shift:3", "noise:0.02"],
}
PICTURES = {
    "yaleb/YaleB_32x32.mat": (4, 15),
    "orl/ORL_32x32.mat": (2, 4),
    "coil100/COIL100_32x32.mat": (8,),
    "mnist/2k2k.mat": (8, 30),
}


class Cases(NamedTuple):
    """By query, then by hypothesis and view. The first class of `scores` is the true one."""

    log_weights: Array
    features: dict[str, Array]
    scores: Array


def tasks(kind: str) -> Iterator[tuple[Array, Array, int]]:
    if kind == "picture":
        for name, sizes in PICTURES.items():
            yield from ((*load_mat(name), size) for size in sizes)
        yield from ((*(part[:3000] for part in load_idx(FASHION, "train")), n) for n in (10, 40))
        return
    for path in sorted((DATA / "spectra").glob("*.npz")):
        with np.load(path) as file:
            samples, labels = file["X"].astype(np.float32), file["y"]
        most = np.unique(labels, return_counts=True)[1].min() - 1
        yield from ((samples, labels, min(size, most)) for size in (3, 6))


def cases_of(model: LCLRDClassifier, queries: Array, labels: Array) -> Cases:
    inputs = _core.gate_inputs(model._model, queries)
    shape = len(queries), len(inputs)
    log_weights, features = np.full(shape, -np.inf), dict[str, Array]()
    scores = np.zeros((*shape, len(model.classes_)), np.float32)
    for k, (rows, weight, named, own) in enumerate(inputs):
        log_weights[rows, k], scores[rows, k] = np.log(weight), own
        for name, values in named.items():
            features.setdefault(name, np.zeros(shape, np.float32))[rows, k] = values.ravel()
    is_true = model._model_classes == labels[:, None]
    order = np.argsort(-np.where(is_true, np.inf, scores.max(1)))[:, : 1 + RIVALS]
    return Cases(log_weights, features, np.take_along_axis(scores, order[:, None], 2))


def gather(kind: str) -> list[list[Cases]]:
    """For each task, its cases under each damage."""
    found = []
    for seed, (samples, labels, size) in enumerate(tasks(kind), SEED):
        train, test = random_split(labels, size, seed)
        model, random = (
            LCLRDClassifier().fit(samples[train], labels[train]),
            np.random.default_rng(seed),
        )
        own = []
        for damage in DAMAGE[kind]:
            rows = random.choice(test, 120)
            queries = _core.corrupted(samples[rows], damage, seed) if damage else samples[rows]
            own.append(cases_of(model, queries, labels[rows]))
        found.append(own)
    return found


def loss_of(
    cases: Cases, gate: dict[str, float], scale: float
) -> tuple[float, dict[str, float], float]:
    """The loss, and its derivatives by the coefficients and by the logarithm of the scale."""
    exponents = sum(gate[name] * values for name, values in cases.features.items())
    weights = softmax(cases.log_weights + exponents, 1)
    logits = scale * np.einsum("nk,nkc->nc", weights, cases.scores)
    shares = softmax(logits, 1)
    truth = shares[:, :1] + 0.05  # so that hopeless queries do not decide
    by_logit = (shares - np.eye(1, shares.shape[1])) * shares[:, :1] / truth
    by_weight = scale * np.einsum("nc,nkc->nk", by_logit, cases.scores)
    by_exponent = weights * (by_weight - (weights * by_weight).sum(1, keepdims=True))
    slopes = {name: (by_exponent * values).sum() for name, values in cases.features.items()}
    return -np.log(truth).sum(), slopes, (by_logit * logits).sum()


def fit(found: list[list[Cases]], ridge: float = 0.3) -> dict[str, float]:
    names = sorted({name for own in found for cases in own for name in cases.features})

    def objective(point: Array) -> tuple[float, Array]:
        """The point holds the coefficients, and then each task's log inverse temperature."""
        gate, gradient = dict(zip(names, point, strict=False)), np.zeros_like(point)
        total = ridge * (point[: len(names)] ** 2).sum()
        gradient[: len(names)] = 2 * ridge * point[: len(names)]
        for task, own in enumerate(found, len(names)):
            for cases in own:
                loss, slopes, by_scale = loss_of(cases, gate, np.exp(point[task]))
                total += loss
                gradient[task] += by_scale
                gradient[[names.index(name) for name in slopes]] += list(slopes.values())
        return total, gradient

    start = np.r_[np.zeros(len(names)), np.full(len(found), 2.5)]
    point = minimize(objective, start, jac=True, method="BFGS", options={"gtol": 0.5}).x
    return {name: round(float(value), 2) for name, value in zip(names, point, strict=False)}


if __name__ == "__main__":
    gates = json.loads(GATES.read_text())
    gates[sys.argv[1]] = fit(gather(sys.argv[1]))
    GATES.write_text(json.dumps(gates, indent=2) + "\n")
    print(gates[sys.argv[1]])
