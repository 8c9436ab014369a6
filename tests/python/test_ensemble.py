"""The closed form, and what every expert knows of damage and of strangers."""

import numpy as np
import pytest
from conftest import planted
from PIL import Image
from sklearn.base import is_classifier
from vicinal import Inspector, LCLRDClassifier, Regressor, SVMClassifier


def waves(count, seed):
    """Three sorts of burst, anywhere along a noisy line."""
    random, y, t = np.random.default_rng(seed), np.arange(count) % 3, np.arange(120)
    envelope = np.exp(-(((t - random.uniform(25, 95, (count, 1))) / 14) ** 2))
    return envelope * np.sin(t / (1.5 + y[:, None])) + random.normal(0, 0.03, (count, 120)), y


def bands(count, seed):
    random, y = np.random.default_rng(seed), np.arange(count) % 3
    shapes = 1 + 0.2 * np.exp(-(((np.arange(100) - np.array([[25], [50], [75]])) / 12) ** 2))
    return shapes[y] + random.normal(0, 0.01, (count, 100)), y


def test_the_default_searches_no_options_and_obeys_those_that_are_set():
    X, y = planted()
    assert LCLRDClassifier().fit(X, y).best_params_ == {"repair_scope": "queries"}
    for options in {"n_neighbors": 3}, {"atoms_per_class": 2}, {"repair_scope": "none"}:
        model = LCLRDClassifier(**options).fit(X, y)
        assert options.items() <= model.options_.items() and model.score(X, y) == 1
    assert (LCLRDClassifier(n_neighbors=3).fit(X, y).transform(X) != 0).sum(1).max() == 3


def test_damaged_training_samples_are_repaired():
    X, y = planted(20, 6, 200)
    X = 128 + (X - 128) / 8
    X[np.random.default_rng(0).random(X.shape) < 0.2] = 255
    assert LCLRDClassifier().fit(X, y).best_params_ == {"repair_scope": "all"}


def test_spikes_cost_a_series_nothing():
    model, (queries, truth) = LCLRDClassifier().fit(*waves(18, 0)), waves(60, 1)
    clean = model.score(queries, truth)
    queries[np.arange(60)[:, None], np.random.default_rng(2).integers(120, size=(60, 3))] += 6
    assert clean > 0.9 and model.score(queries, truth) >= clean - 0.04


def test_bands_of_zeros_are_gaps():
    model, (queries, truth) = LCLRDClassifier(shape="signal").fit(*bands(15, 0)), bands(30, 1)
    queries[:, np.r_[:6, 35:42, 85:90]] = 0
    assert model.score(queries, truth) == 1


@pytest.mark.parametrize("estimator", [LCLRDClassifier, Regressor])
def test_familiarity_has_one_scale(estimator):
    model = estimator().fit(*bands(45, 0))
    assert 0.3 < np.median(model.score_samples(bands(60, 1)[0])) < 0.7
    assert model.score_samples(1 + waves(20, 1)[0][:, :100]).max() < 0.05


def test_a_value_in_a_column_of_zeros_makes_no_stranger():
    random, y = np.random.default_rng(0), np.arange(210) % 10
    peaks = (random.random((10, 900)) < 0.04)[y] | (random.random((210, 900)) < 0.01)
    X = peaks * random.uniform(2e4, 4e4, peaks.shape)
    model = LCLRDClassifier().fit(X[:60], y[:60])
    assert np.mean(model.score_samples(X[60:]) < model.rejection_threshold(0.05)) < 0.15


def test_a_line_is_found_among_more_columns_than_centres():
    random = np.random.default_rng(0)
    X = random.normal(size=(700, 450))
    y = X @ random.normal(size=450)
    assert Regressor().fit(X[:600], y[:600]).score(X[600:], y[600:]) > 0.999


def test_a_pool_that_does_harm_is_not_used():
    """Each sample's nearest neighbours share its scene, and not its class."""
    random, y = np.random.default_rng(0), np.arange(400) % 2
    X = 3 * random.normal(size=(6, 40))[random.integers(6, size=400)]
    X += 0.7 * np.eye(2, 40)[y] + random.normal(0, 0.3, X.shape) * (np.arange(40) > 1)
    labels = np.where(np.arange(300) < 40, y[:300], -1)
    model = LCLRDClassifier(unlabelled=-1).fit(X[:300], labels)
    alone = LCLRDClassifier().fit(X[:40], y[:40]).score(X[300:], y[300:])
    assert model.score(X[300:], y[300:]) >= alone - 0.05
    assert model.best_score_ <= model.score(X[300:], y[300:]) + 0.15


def test_flat_pixels_of_a_cube_are_of_no_class(cli):
    X, y = bands(15, 0)
    LCLRDClassifier(shape="signal").fit(X, y).save("m.vicinal")
    np.save("cube.npy", np.stack([np.zeros((4, 100)), X[[1, 4, 7, 10]]]))
    assert {row["y"] for row in cli.rows("unmix", "m.vicinal", "cube.npy")} == {"1"}
    cli("predict", "m.vicinal", "cube.npy", "-o", "map.png")
    assert np.ptp(np.array(Image.open("map.png").convert("RGB"))[60, 60]) == 0


def test_only_classifiers_have_classes_and_those_order_the_coefficients():
    X, y = bands(15, 0)
    for model in Regressor().fit(X, y), Inspector().fit(X), LCLRDClassifier().fit(X, y):
        assert hasattr(model, "classes_") == is_classifier(model)
    rows = np.eye(3)[y] + 0.01 * X[:, :3]
    assert SVMClassifier(tune=False).fit(rows[::-1], y[::-1]).coef_.argmax(1).tolist() == [0, 1, 2]


def test_a_spike_leaves_a_one_shot_answer_its_confidence():
    model, queries = LCLRDClassifier(shape="signal").fit(*bands(3, 0)), bands(30, 1)[0]
    clean = model.predict_proba(queries).max(1).mean()
    queries[:, 40] += 1
    assert model.predict_proba(queries).max(1).mean() > clean - 0.05 > 0.6


def test_a_pool_of_channels_is_linked_by_its_patterns():
    (first, y), second = waves(63, 0), waves(63, 1)[0]
    marked = np.where(np.arange(63) < 3, y, -1)
    model = LCLRDClassifier(unlabelled=-1).fit(np.stack([first, second], 1), marked)
    assert np.mean(model.transduction_ == y) > 0.9
