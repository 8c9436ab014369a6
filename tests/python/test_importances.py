"""What matters, on data in which that is planted."""

import numpy as np
import pandas as pd
import pytest
from scipy.ndimage import gaussian_filter
from sklearn.feature_selection import SelectFromModel
from vicinal import LCLRDClassifier, PLSRegressor, Regressor

EACH = pytest.mark.parametrize("kind", [LCLRDClassifier, Regressor, PLSRegressor])


def shares_of(kind, X, amounts):
    shares = kind().fit(X, amounts > 0 if kind._classifies else amounts).feature_importances_
    assert shares.shape == (np.prod(X.shape[1:]),) and shares.min() >= 0
    assert shares.sum() == pytest.approx(1, abs=1e-4)
    return shares


@EACH
def test_the_band_that_carries_the_answer_outweighs_larger_ones(kind):
    random = np.random.default_rng(0)
    bands = np.exp(-(((np.arange(150) - np.array([[25], [75], [125]])) / 6) ** 2))
    amounts = random.uniform(-1, 1, (60, 3))
    X = (2 + amounts * [1, 0.3, 1]) @ bands + random.normal(0, 0.003, (60, 150))
    assert shares_of(kind, X, amounts[:, 1])[60:90].sum() > 0.7


@EACH
def test_a_column_counts_whatever_its_units_and_a_category_as_one(kind):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(120, 4)) * [1e4, 1e-3, 1, 1], columns=list("abcd"))
    table.insert(1, "oven", random.choice(["gas", "coal", "wood"], 120))
    amounts = 1e3 * table["b"] + 2 * (table["oven"] == "gas") - 0.7
    shares = shares_of(kind, table, amounts.to_numpy())
    assert shares[[1, 2]].min() > 0.2 and shares[[0, 3, 4]].sum() < 0.15


@EACH
@pytest.mark.parametrize("side", [24, 96])
def test_the_place_in_a_picture_is_found_at_its_given_size(kind, side):
    random, spot = np.random.default_rng(0), np.zeros((side, side))
    spot[side // 8 : side // 3, -side // 3 : -side // 8] = 50
    amounts = random.uniform(-1, 1, 60)
    clouds = gaussian_filter(random.normal(size=(61, side, side)), (0, side / 12, side / 12))
    X = 120 + (30 * clouds[60] + 3 * clouds[:60]) / clouds.std() + amounts[:, None, None] * spot
    shares = shares_of(kind, X, amounts).reshape(side, side)
    assert shares[: side // 2, side // 2 :].sum() > 0.7


def test_scikit_learn_selects_by_them():
    X = np.random.default_rng(0).normal(size=(60, 8))
    chosen = SelectFromModel(Regressor()).fit(X, X[:, 2] - X[:, 5]).get_support(indices=True)
    assert chosen.tolist() == [2, 5]


@pytest.mark.filterwarnings("ignore:.*not learned")
def test_a_frames_id_keeps_its_place_with_no_share():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 2)), columns=["heat", "time"])
    table.insert(0, "id", [f"run{k}" for k in range(40)])
    model = Regressor().fit(table, table["time"])
    shares = dict(zip(model.feature_names_in_, model.feature_importances_, strict=True))
    assert shares["id"] == 0 and shares["time"] > 0.9
