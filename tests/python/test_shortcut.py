"""An easy query skips the corrections, and gets the same answer from every call."""

import numpy as np
import pandas as pd
import pytest
from contract import CLASSIFY, PICTURE, SIGNAL
from sklearn.datasets import load_digits
from sklearn.preprocessing import normalize
from vicinal import LCLRDClassifier


def test_labels_agree_with_probabilities_in_any_batch():
    X, y = load_digits(return_X_y=True)
    model, queries = LCLRDClassifier().fit(X[:100], y[:100]), X[100:700]
    queries[-1] = 5  # blank
    labels = model.predict(queries)
    assert (labels == model.predict_proba(queries).argmax(1)).all()
    assert (labels == model.decision_function(queries).argmax(1)).all()
    assert (labels[::-1] == model.set_params(n_jobs=1).predict(queries[::-1])).all()
    assert [model.predict(row[None])[0] for row in queries[:40]] == labels[:40].tolist()
    known = model.predict(queries, reject=0.1)
    assert (known == labels)[known != "unknown"].all()


@pytest.mark.parametrize("kind", [PICTURE, SIGNAL], ids=lambda kind: kind.name)
def test_a_stranger_is_never_settled(kind):
    known = CLASSIFY.samples(kind, 30, 0)
    model = LCLRDClassifier().fit(known.X, known.y)
    with pytest.warns(UserWarning, match="100 % of these samples are unlike"):
        model.predict(CLASSIFY.strangers(kind, 40).X)


def test_a_blend_among_many_pure_spectra_is_still_remarked_on():
    axis, random = np.arange(600, 1800, 4.0), np.random.default_rng(0)
    bands = np.exp(-(((axis - np.array([[720], [1100], [1500]])) / 12) ** 2))
    y = np.arange(112) % 3
    X = pd.DataFrame(bands[y] + random.normal(0, 0.005, (112, 300)), columns=axis)
    X.iloc[70] = 0.6 * bands[0] + 0.4 * bands[1]
    with pytest.warns(UserWarning, match="at least 1 sample looks like a mixture.*row 59"):
        LCLRDClassifier().fit(X[:12], y[:12]).predict(X[12:])


def test_a_library_answers_matches_and_other_queries_in_one_batch():
    random, axis = np.random.default_rng(0), np.arange(400)
    library = np.exp(-(((axis - random.uniform(0, 400, (2600, 8, 1))) / 4) ** 2)).sum(1)
    model = LCLRDClassifier(shape="signal").fit(library, np.arange(2600))
    queries = library[:40] + random.normal(0, 0.002, (40, 400))
    queries[::2] = np.roll(queries[::2], 3, axis=1) + random.normal(0, 0.05, (20, 400))
    queries[::4, 100] += 20
    assert model.predict(queries).tolist() == list(range(40))
    for call in (model.decision_function, model.score_samples):
        alone = np.concatenate([call(row[None]) for row in queries])
        np.testing.assert_allclose(call(queries), alone, atol=2e-3)
    familiarity = model.score_samples(queries)
    assert familiarity[1::2].min() > familiarity[::2].max()


def test_a_large_library_finds_what_a_search_of_every_reference_finds():
    random = np.random.default_rng(0)
    library = random.normal(size=(2600, 300))
    model = LCLRDClassifier(shape="flat", tune=False, n_neighbors=4, repair_scope="none")
    model.fit(library, np.arange(2600))
    for noise in (0.1, 2.5):  # only the first is clear in a sketch
        queries = library[:200] + random.normal(0, noise, (200, 300))
        nearest = (queries @ normalize(library).T).argmax(1)
        assert np.mean(model.predict(queries) == nearest) > 0.99
