"""The projections against dense NumPy forms of their definitions, and scikit-learn."""

import numpy as np
import pytest
import scipy.io
import scipy.linalg
import vicinal
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import cdist
from sklearn import decomposition, discriminant_analysis, neighbors

y = np.arange(36) % 3
X = np.random.default_rng(0).normal(size=(36, 5)) + np.eye(3, 5)[y]
Z, EYE, SAME, SQUARES = X - X.mean(0), np.eye(36), y[:, None] == y, cdist(X, X, "sqeuclidean")
PLAIN = {"tune": False, "scaling": "none"}


def picks(allowed, k):
    ranks = np.where(allowed & (EYE == 0), SQUARES, np.inf).argsort(1).argsort(1)
    return 1.0 * (ranks < k)


def edges(allowed, k):
    return np.maximum(picks(allowed, k), picks(allowed, k).T)


def heat(graph):
    return graph * np.exp(-SQUARES / (2 * SQUARES[graph > 0].mean()))


def degrees(graph):
    return np.diag(graph.sum(1))


def laplacian(graph):
    return degrees(graph) - graph


def pencils():
    within, between = edges(SAME, 5), edges(~SAME, 10)
    yield "LDA", SAME / 12, EYE - SAME / 12
    yield "LPP", heat(within), degrees(heat(within))
    yield "LDE", laplacian(heat(between)), laplacian(heat(within))
    yield "IsoP", shortest_path(edges(True, 5) * SQUARES**0.5) ** 2 / -2, EYE
    yield (
        "LSDA",
        0.1 * laplacian(between) * within.sum() / between.sum() + 0.9 * within,
        degrees(within),
    )
    apart = laplacian(heat(between)) * within.sum() / heat(between).sum()
    yield "SLSDA", 0.1 * apart + 0.9 * (within + laplacian(within - heat(within))), degrees(within)

    patches = picks(SAME, 5) - 0.5 * picks(~SAME, 2)
    yield "DLA", -laplacian(patches + patches.T), None

    reach = (picks(SAME, 5) * SQUARES).max(1) ** 0.5
    affinity = SAME * np.exp(-SQUARES / np.outer(reach, reach))
    yield "LFDA", laplacian(affinity * (1 / 36 - 1 / 12) + ~SAME / 36), laplacian(affinity / 12)

    margin = np.zeros((36, 36), bool)
    for c in range(3):
        cross = np.where(np.outer(y == c, y != c), SQUARES, np.inf)
        margin |= cross <= np.sort(cross, axis=None)[119]
    yield "MFA", laplacian(1.0 * (margin | margin.T)), laplacian(within)

    misses = EYE.copy()
    for i, near in enumerate(picks(True, 5) > 0):
        gram = (X[near] - X[i]) @ (X[near] - X[i]).T
        weights = np.linalg.solve(gram + 1e-3 * np.trace(gram) * np.eye(5), np.ones(5))
        misses[i, near] = -weights / weights.sum()
    yield "NPE", EYE - misses.T @ misses, EYE


@pytest.mark.parametrize("name, P, Q", [pytest.param(*case, id=case[0]) for case in pencils()])
def test_definition(name, P, Q):
    B = np.eye(5) if Q is None else Z.T @ Q @ Z + 0.1 * np.trace(Z.T @ Q @ Z) / 5 * np.eye(5)
    values, vectors = scipy.linalg.eigh(Z.T @ P @ Z, B)
    model = getattr(vicinal, name)(2, **PLAIN).fit(X, y)
    assert_allclose(model.eigenvalues_, values[:-3:-1], rtol=1e-4)
    assert_allclose(
        abs(model.components_[0] @ vectors[:, -1]), np.linalg.norm(vectors[:, -1]), rtol=1e-4
    )


def test_pca_is_scikit_learns():
    assert_allclose(
        abs(vicinal.PCA(3, **PLAIN).fit_transform(X)),
        abs(decomposition.PCA(3).fit_transform(X)),
        atol=1e-5,
    )


@pytest.mark.parametrize("model", [vicinal.LDA(shrinkage=0, **PLAIN), vicinal.Fisherfaces(**PLAIN)])
def test_lda_is_scikit_learns(model):
    theirs = discriminant_analysis.LinearDiscriminantAnalysis().fit(X, y).scalings_
    assert_allclose(
        abs(model.fit(X, y).components_.T), abs(theirs) / np.linalg.norm(theirs, axis=0), atol=1e-5
    )


def test_knn_is_scikit_learns():
    queries = np.random.default_rng(1).normal(size=(50, 5))
    ours = vicinal.KNNClassifier(n_neighbors=5, **PLAIN).fit(X, y > 0)
    assert_array_equal(
        ours.predict(queries), neighbors.KNeighborsClassifier().fit(X, y > 0).predict(queries)
    )


@pytest.mark.parametrize(
    "name, eigenvalues, right",
    [
        ("LDA", [116.4575, 79.971724, 60.998793], 223),
        ("LSDA", [0.97248314, 0.94565932, 0.92882699], 222),
        ("SLSDA", [0.9746867, 0.94970904, 0.93185269], 220),
    ],
)
def test_reference_values_on_orl(data, name, eigenvalues, right):
    orl = scipy.io.loadmat(data / "orl" / "ORL_32x32.mat")
    faces, people, train = orl["fea"], orl["gnd"].ravel(), np.arange(400) % 10 < 4
    model = getattr(vicinal, name)(tune=False, metric="euclidean").fit(faces[train], people[train])
    assert_allclose(model.eigenvalues_[:3], eigenvalues, rtol=1e-5)
    assert (model.predict(faces[~train]) == people[~train]).sum() == right
