"""Fits the coefficients of the fusion gate, and writes them to the kind's folder.

    python benchmarks/fit_gate.py picture|signal

Models are trained on splits that no benchmark uses, and asked about queries that `--corrupt` has
damaged. The coefficients make the true classes most likely. Which hypotheses are tried depends a
little on the gate itself, so rebuild and run it twice after a change to a kind.
"""

import json
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import count
from tempfile import NamedTemporaryFile
from typing import NamedTuple

import numpy as np
from common import (
    DATA,
    FASHION,
    ROOT,
    Array,
    corrupted,
    experiment,
    experiments_tool,
    load_idx,
    load_mat,
    random_split,
)
from scipy import sparse
from scipy.ndimage import gaussian_filter1d, grey_opening
from scipy.optimize import minimize
from scipy.special import softmax
from vicinal import LCLRDClassifier

SEED = 7000
RIVALS = 6
RIDGE = {"picture": 1, "signal": 3}
DAMAGE = {
    "picture": [
        *8 * [""],
        *["move:0.05", "move:0.1", "bend:0.04", "shade:0.5", "smear:0.03"],
        *["salt:0.5", "random:0.3", "noise:0.05", "noise:0.1", "dust:0.25", "scratches:0.2"],
        *["stains:0.15", "stains:0.3", "cover:0.2", "cover:0.4", "black:0.3"],
        *2
        * ["move:0.05", "move:0.08", "move:0.1"],  # pictures move more often than they are damaged
        *["move:0.05+salt:0.2", "bend:0.03+stains:0.2", "scratches:0.15+smear:0.02"],
    ],
    "signal": [
        *5 * [""],
        *["spikes:3", "spikes:3", "peaks:0.4", "stains:0.1", "drift:0.3", "shade:0.08"],
        *[
            "shift:3",
            "bend:0.004",
            "smear:0.002",
            "noise:0.005",
            "noise:0.015",
            "noise:0.025",
            "drift:0.4",
            "drift:0.2+peaks:0.5",
        ],
        *["shift:6+drift:0.1+smear:0.002", "elsewhere", "elsewhere", "elsewhere", "elsewhere"],
    ],
}
# Which view of a signal suits which fault differs from set to set, but for noise.
UNNAMED = {
    "picture": ["ridge"],  # few models of pictures have one, so the default stands
    "signal": [
        "values",
        "curvature",
        "slopes",
        "peaks",
        "bands",
        "texture",
        "standardised",
        "ridge.variance",
    ],
}
# The likelihood also rewards sharp scores. These are added after its fit, and were chosen by the
# accuracy on other splits. Features with these endings are no part of the fit.
UNFITTED = (".lead", "view.residual")
ADJUSTMENTS: dict[str, dict[str, float]] = {
    "picture": {"given.lead": 3, "registering": -1.1, "registering.lead": 6},
    "signal": {"lead": 1.5, "levelling": 0.7, "view.residual": -1},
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
        samples, labels = load_idx(FASHION, "train")
        yield from ((samples[:3000], labels[:3000], size) for size in (10, 40))
        return
    for path in sorted((DATA / "spectra").glob("*.npz")):
        with np.load(path) as file:
            samples, labels = file["X"].astype(np.float32), file["y"]
        first = np.isin(labels, np.unique(labels)[:30])
        samples, labels = samples[first], labels[first]
        most = np.unique(labels, return_counts=True)[1].min() - 1
        yield from ((samples, labels, min(size, most)) for size in (1, 3, 6))


def measured_elsewhere(signals: Array, random: np.random.Generator) -> Array:
    """With the same peaks at other heights, on another baseline and at another resolution."""
    points = signals.shape[1]

    def field(share: float) -> Array:
        values = gaussian_filter1d(random.normal(size=signals.shape), share * points)
        return np.asarray(values / values.std(1, keepdims=True))

    floor = gaussian_filter1d(grey_opening(signals, (1, points // 10)), points / 30)
    peaks, size = (signals - floor).clip(0), np.ptp(signals, axis=1, keepdims=True)
    peaks = size * (peaks / size) ** random.uniform(0.6, 1.4, size.shape)
    changed = floor + peaks * np.exp(0.4 * field(0.02)) + 0.04 * size * field(0.03).clip(0)
    return np.asarray(
        gaussian_filter1d(changed, random.uniform(0.3, 1 + points / 1000)), np.float32
    )


def damaged(samples: Array, damage: str, random: np.random.Generator) -> Array:
    if damage == "elsewhere":
        return measured_elsewhere(samples, random)
    return corrupted(samples, damage, int(random.integers(2**31))) if damage else samples


def cases_of(model: LCLRDClassifier, queries: Array, labels: Array) -> Cases:
    with NamedTemporaryFile() as file:
        model.save(file.name)
        inputs = experiment("gate", queries, file.name)
    shape = len(queries), len(inputs)
    log_weights, features = np.full(shape, -np.inf), dict[str, Array]()
    scores = np.zeros((*shape, len(model.classes_)), np.float32)
    for k, (rows, weight, named, own) in enumerate(inputs):
        log_weights[rows, k], scores[rows, k] = np.log(weight), np.reshape(own, (len(rows), -1))
        for name, values in named.items():
            features.setdefault(name, np.zeros(shape, np.float32))[rows, k] = values
    is_true = model._model_classes == labels[:, None]
    order = np.argsort(-np.where(is_true, np.inf, scores.max(1)))[:, : 1 + RIVALS]
    return Cases(log_weights, features, np.take_along_axis(scores, order[:, None], 2))


def gather_one(kind: str, task: tuple[Array, Array, int], seed: int) -> list[Cases]:
    samples, labels, size = task
    train, test = random_split(labels, size, seed)
    model = LCLRDClassifier(n_jobs=1).fit(samples[train], labels[train])
    random = np.random.default_rng(seed)
    rows = random.choice(test, (len(DAMAGE[kind]), 400))  # enough to find the pictures' shape in
    queries = [
        damaged(samples[own], damage, random)[:100]
        for own, damage in zip(rows, DAMAGE[kind], strict=True)
    ]
    return [
        cases_of(model, np.vstack(queries[k::4]), labels[rows[k::4, :100].ravel()])
        for k in range(4)
    ]


def gather(kind: str) -> list[list[Cases]]:
    """For each task, its cases in a few batches."""
    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(partial(gather_one, kind), tasks(kind), count(SEED)))


def fit(found: list[list[Cases]], unnamed: list[str], ridge: float) -> dict[str, float]:
    """Each task has a temperature of its own, as each model has."""
    flat = [(task, cases) for task, own in enumerate(found) for cases in own]
    names = sorted({name for _, cases in flat for name in cases.features})
    names = [name for name in names if not name.endswith(UNFITTED)]
    names = [name for name in names if "noise" in name or not any(v in name for v in unnamed)]
    slots = max(cases.scores.shape[1] for _, cases in flat)

    def joined(parts: list[Array], filler: float = 0) -> Array:
        sizes = [(slots, 1 + RIVALS)[: part.ndim - 1] - np.array(part.shape[1:]) for part in parts]
        pads = [[(0, 0), *((0, size) for size in own)] for own in sizes]
        return np.concatenate(
            [
                np.pad(part, pad, constant_values=filler)
                for part, pad in zip(parts, pads, strict=True)
            ]
        )

    log_weights = joined([cases.log_weights for _, cases in flat], -np.inf)
    scores = joined([cases.scores for _, cases in flat], -1)
    task_of = np.concatenate([np.full(len(cases.scores), task) for task, cases in flat])
    columns = (
        joined([c.features.get(name, np.zeros(c.log_weights.shape)) for _, c in flat]).ravel()
        for name in names
    )
    features = sparse.vstack([sparse.csr_array(column[None]) for column in columns])

    def objective(point: Array) -> tuple[float, Array]:
        gate, scales = point[: len(names)], np.exp(point[len(names) :])[task_of, None]
        weights = softmax(log_weights + (gate @ features).reshape(log_weights.shape), 1)
        logits = scales * (weights[:, None] @ scores)[:, 0]
        shares = softmax(logits, 1)
        truth = shares[:, :1] + 0.05  # so that hopeless queries do not decide
        by_logit = (shares - np.eye(1, shares.shape[1])) * shares[:, :1] / truth
        by_weight = scales * (scores @ by_logit[..., None])[..., 0]
        by_exponent = weights * (by_weight - (weights * by_weight).sum(1, keepdims=True))
        by_scale = np.bincount(task_of, (by_logit * logits).sum(1))
        gradient = np.r_[features @ by_exponent.ravel() + 2 * ridge * gate, by_scale]
        return ridge * gate @ gate - np.log(truth).sum(), gradient

    start = np.r_[np.zeros(len(names)), np.full(len(found), 2.5)]
    point = minimize(objective, start, jac=True, method="L-BFGS-B", tol=1e-6).x
    return {name: round(float(value), 2) for name, value in zip(names, point, strict=False)}


if __name__ == "__main__":
    kind = sys.argv[1]
    experiments_tool()  # before any thread would build it
    gate = fit(gather(kind), UNNAMED[kind], RIDGE[kind])
    for name, change in ADJUSTMENTS[kind].items():
        gate[name] = round(gate.get(name, 0) + change, 2)
    path = ROOT / "src" / "kinds" / kind / f"{kind}_gate.json"
    path.write_text(json.dumps(gate, indent=2, sort_keys=True) + "\n")
    print(gate)
