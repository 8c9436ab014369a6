"""What tells classes apart is found from the samples, and no rule throws it away."""

import re

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.ndimage import gaussian_filter
from sklearn.datasets import load_digits
from test_model_file import unpack
from vicinal import LCLRDClassifier, load

pytestmark = pytest.mark.filterwarnings("ignore")


def bands(centres, heights, width=4, points=200):
    offsets = (np.arange(points) - np.array(centres)[:, None]) / width
    return heights @ np.exp(-(offsets**2) / 2)


@pytest.mark.parametrize("per_class", [1, 2, 5])
@pytest.mark.parametrize("shape", [(120,), (16, 16)])
def test_classes_may_differ_in_level_alone(shape, per_class):
    random, y = np.random.default_rng(0), np.arange(75) % 3

    def smooth():
        field = gaussian_filter(random.normal(size=shape), 2)
        return field / field.std()

    common = 50 + 10 * smooth()
    X = np.array([(common + smooth()) * 1.7**level for level in y])
    model = LCLRDClassifier().fit(X[: 3 * per_class], y[: 3 * per_class])
    assert model.score(X[15:], y[15:]) >= 0.95


@pytest.mark.parametrize("columns", [31, 32, 60])
def test_a_table_in_mixed_units_has_no_cliff_in_its_width(columns):
    random, y = np.random.default_rng(0), np.arange(230) % 3
    X = random.normal(size=(len(y), columns)) + random.normal(size=(3, columns))[y] + 8
    X *= 10 ** random.uniform(-2, 3, columns)
    assert LCLRDClassifier().fit(X[:30], y[:30]).score(X[30:], y[30:]) > 0.95


def test_one_strong_column_among_many_tells_three_classes():
    y = np.arange(165) % 3
    X = np.random.default_rng(0).normal(size=(165, 40)) + 8 * np.outer(y, np.arange(40) == 7)
    assert LCLRDClassifier().fit(X[:15], y[:15]).score(X[15:], y[15:]) > 0.9


def test_only_a_flat_shape_that_is_asked_for_is_the_method_alone():
    X, y = np.random.default_rng(0).normal(size=(20, 40)), np.arange(20) % 2

    def has_voters(**options):
        return any(
            name.startswith("ridge/") for name in LCLRDClassifier(**options).fit(X, y).views_
        )

    assert has_voters() and has_voters(shape="flat", vote=True)
    assert not has_voters(shape="flat") and not has_voters(vote=False)


def test_smooth_digits_in_rows_are_pictures_and_no_spectra():
    X, y = load_digits(return_X_y=True)
    large = gaussian_filter(np.kron(X[:100].reshape(-1, 8, 8), np.ones((2, 2))), (0, 1, 1))
    assert LCLRDClassifier().fit(large.reshape(100, -1), y[:100]).options_["shape"] == "16x16"


def test_repair_keeps_a_band_of_any_height_and_takes_a_spike():
    random, y = np.random.default_rng(0), np.arange(40) % 2
    heights = random.uniform(0.9, 1.1, (40, 4))
    heights[:, 0] = np.where(np.arange(40) < 10, random.uniform(1, 2, 40), 5)
    X = np.array(
        [bands([40, 80 + 20 * c, 130, 170], h, 2) for c, h in zip(y, heights, strict=True)]
    ) + random.normal(0, 0.003, (40, 200))
    model = LCLRDClassifier().fit(X[:10], y[:10])
    spiked = X[10:] + 3 * (np.arange(200) == 150)
    assert_allclose(model.repair(spiked), X[10:], atol=0.15)


def test_a_model_stores_its_references_as_they_were_given(tmp_path):
    random, y = np.random.default_rng(0), np.arange(12) % 2
    X = np.array([bands([40, 80 + 20 * c], random.uniform(0.9, 1.1, 2)) for c in y], np.float32)
    X[0, 150] = 3
    LCLRDClassifier().fit(X, y).save(tmp_path / "model.vicinal")
    assert_array_equal(unpack(tmp_path / "model.vicinal")[2]["kept/samples"], X)
    assert_array_equal(load(tmp_path / "model.vicinal").predict(X), y)


@pytest.mark.parametrize("columns", [8, 60])
def test_the_held_out_accuracy_of_arbitrary_labels_is_chance(columns):
    y = np.arange(20) % 2
    found = [
        LCLRDClassifier(n_jobs=1).fit(np.random.default_rng(seed).normal(size=(20, columns)), y)
        for seed in range(40)
    ]
    assert 0.4 < np.mean([model.best_score_ for model in found]) < 0.55


def test_the_held_out_accuracy_is_that_of_new_samples():
    y, gaps = np.arange(330) % 3, []
    for seed in range(30):
        random = np.random.default_rng(seed)
        X = random.normal(size=(len(y), 10)) + 1.7 * np.eye(3, 10)[y]
        model = LCLRDClassifier(n_jobs=1).fit(X[:30], y[:30])
        gaps.append(model.best_score_ - model.score(X[30:], y[30:]))
    assert abs(np.mean(gaps)) < 0.04


def test_with_two_samples_a_class_the_accuracy_to_expect_is_given():
    X, y = load_digits(return_X_y=True)
    found = []
    for seed in range(10):
        random = np.random.default_rng(seed)
        rows = np.concatenate([random.choice(np.flatnonzero(y == c), 2, False) for c in range(10)])
        model = LCLRDClassifier(n_jobs=1).fit(X[rows], y[rows])
        (expected,) = re.findall(r"expect about (\d+) %", " ".join(model.notes_))
        found.append([model.best_score_, int(expected) / 100, model.score(X[::9], y[::9])])
    held_out, expected, true = np.mean(found, 0)
    assert abs(expected - true) < 0.08 < true - held_out
    assert "expect about" not in " ".join(LCLRDClassifier().fit(X[:300], y[:300]).notes_)
