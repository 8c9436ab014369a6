"""Quantities, beside scikit-learn."""

import json

import numpy as np
import pandas as pd
import pytest
import vicinal
from numpy.testing import assert_allclose
from sklearn.cross_decomposition import PLSRegression
from sklearn.datasets import load_diabetes
from sklearn.linear_model import RidgeCV
from vicinal import PLSRegressor, Regressor

AXIS = np.arange(1100, 1700, 4.0)
BANDS = np.exp(-(((AXIS - np.array([[1250], [1300], [1450], [1560]])) / 45) ** 2))


def spectra(count, seed):
    random = np.random.default_rng(seed)
    amounts = random.uniform(0.5, 1.5, (count, 4))
    X = 0.5 + amounts @ BANDS + random.normal(0, 0.004, (count, len(AXIS)))
    return X, 10 * amounts[:, 0] + random.normal(0, 0.1, count)


def rmse(model, X, y):
    return np.sqrt(np.mean((model.predict(X) - y) ** 2))


@pytest.mark.parametrize("scaling", ["none", "standard"])
@pytest.mark.parametrize("components", [1, 4, 9])
def test_pls_is_scikit_learns(scaling, components):
    (X, y), (Q, _) = spectra(30, 0), spectra(10, 1)
    ours = PLSRegressor(n_components=components, scaling=scaling).fit(X, y)
    theirs = PLSRegression(components, scale=scaling == "standard").fit(X, y)
    assert_allclose(ours.predict(Q), theirs.predict(Q), atol=1e-3)


def test_a_table_is_learned_as_well_as_by_ridge_regression():
    X, y = load_diabetes(return_X_y=True)
    errors = []
    for seed in range(20):
        train, test = np.split(np.random.default_rng(seed).permutation(len(y)), [30])
        models = Regressor(), RidgeCV(np.logspace(-3, 3, 13))
        errors.append([rmse(model.fit(X[train], y[train]), X[test], y[test]) for model in models])
    ours, theirs = np.mean(errors, 0)
    assert ours < 1.03 * theirs


def test_spikes_are_repaired_and_cost_little():
    model, (Q, truth) = Regressor().fit(*spectra(30, 0)), spectra(40, 1)
    spiked = Q + 5 * np.eye(40, len(AXIS), 20)
    assert rmse(model, spiked, truth) < 1.5 * rmse(model, Q, truth) < 0.3
    assert_allclose(model.repair(spiked), Q, atol=0.05)


@pytest.mark.parametrize("kind", [Regressor, PLSRegressor])
def test_intervals_hold_their_share(kind):
    Q, truth = spectra(100, 99)
    for coverage in 0.5, 0.9:
        bounds = [
            kind().fit(*spectra(30, seed)).predict_interval(Q, coverage) for seed in range(10)
        ]
        low, high = np.moveaxis(bounds, 2, 0)
        assert np.mean((low <= truth) & (truth <= high)) == pytest.approx(coverage + 0.04, abs=0.09)


@pytest.mark.filterwarnings("ignore:most of these samples")
@pytest.mark.parametrize("kind", [Regressor, PLSRegressor])
def test_five_samples_adapt_it_to_another_instrument_for_good(kind):
    model, (Q, truth) = kind().fit(*spectra(30, 0)), spectra(60, 1)
    Q += 0.2 * BANDS[0] + 0.1
    assert rmse(model, Q, truth) > 1
    assert rmse(model.calibrate(Q[:5], truth[:5]), Q, truth) < 0.25
    assert rmse(model.enroll(*spectra(10, 2)), Q, truth) < 0.25


def test_a_wrong_reference_value_is_the_first_suspect():
    X, y = spectra(30, 0)
    y[7] += 2
    found = Regressor().suspects(X, y)
    assert found.rows[0] == 7 and found.looks_like[0] == pytest.approx(y[7] - 2, abs=0.4)


def test_the_command_from_training_to_a_comparison(cli):
    X, y = spectra(40, 0)
    table = pd.DataFrame(X, columns=AXIS).assign(fat=y)
    table.to_csv("fat.csv", sep=";", decimal=",", index=False)
    assert "--method regress" in cli.error(
        "train", "fat.csv", "-q", "--labels", "fat", "-o", "m.vicinal"
    )
    said = cli("train", "fat.csv", "--method", "regress", "-o", "m.vicinal")
    assert float(said.split("RMSE ")[1].split(",")[0]) == pytest.approx(0.1, abs=0.03)
    rows = pd.DataFrame(cli.rows("predict", "m.vicinal", "fat.csv", "--coverage", 0.5))
    assert list(rows) == ["sample", "value", "low", "high", "outside"]
    expected = vicinal.load("m.vicinal").predict_interval(table.iloc[:, :-1], 0.5)
    assert_allclose(rows[["low", "high"]].astype(float), expected, atol=1e-3)
    flags = (
        "--method",
        "regress",
        "--method",
        "pls",
        "--corrupt",
        "spikes:0.02",
        "--corrupt-on",
        "test",
    )
    ours, pls = json.loads(cli("evaluate", "fat.csv", *flags, "--json"))["results"]
    assert 2 * ours["rmse"]["mean"] < pls["rmse"]["mean"] and ours["r2"]["mean"] > 0.9
    pooled = np.sqrt(np.mean(np.square(pls["rmse"]["runs"])))
    assert pls["rmse"]["pooled"] == pytest.approx(pooled)
    assert f" {pooled:.4g} ±" in cli("evaluate", "fat.csv", *flags)


def test_a_target_that_is_no_number_gets_its_row(cli):
    X, y = spectra(8, 0)
    with pytest.raises(ValueError, match="row 3 has the value 'nan'"):
        Regressor().fit(X, np.where(np.arange(8) == 2, np.nan, y))
    table = pd.DataFrame(X, columns=AXIS).assign(value=[*y[:4], "<0.1", *y[5:]])
    table.to_csv("d.csv", index=False)
    done = cli.run("train", "d.csv", "--method", "regress", "-o", "m.vicinal")
    assert "on 7 samples" in done.stdout and "without a label: line 6" in done.stderr
    table.drop(columns="value").assign(fat=y, water=1 - y).to_csv("d.csv", index=False)
    assert "'water'" in cli.error("train", "d.csv", "--method", "pls", "-o", "m.vicinal")


@pytest.mark.filterwarnings("ignore:most of these samples")
def test_it_goes_on_past_the_training_range():
    x = np.linspace(0, 1, 20)[:, None]
    assert_allclose(Regressor().fit(x, 2 * x[:, 0]).predict([[1.5], [3]]), [3, 6], atol=0.01)
    random = np.random.default_rng(2)
    places = np.r_[random.uniform(0.05, 0.95, 40), 0.02, 0.98]
    X = np.exp(-(((np.arange(120) - 50 - 20 * places[:, None]) / 5) ** 2))
    X += random.normal(0, 0.01, X.shape)
    assert_allclose(Regressor().fit(X[:40], places[:40]).predict(X[40:]), places[40:], atol=0.05)
    with pytest.raises(ValueError, match="common offset"):
        Regressor().fit(x, 1e8 + x[:, 0])
