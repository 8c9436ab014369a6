"""What a laboratory must be able to rely on, shown by seeded simulations."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from test_regression import AXIS, BANDS, rmse, spectra
from vicinal import PLSRegressor, Regressor

BOTH = pytest.mark.parametrize("kind", [Regressor, PLSRegressor])
pytestmark = pytest.mark.filterwarnings("ignore:.*outside the calibration")


def held(model, X, truth):
    low, high = model.predict_interval(X).T
    return (low <= truth) & (truth <= high)


def hard(count, seed, shots=1):
    """Twelve overlapping substances, so that a few spectra cannot tell them all apart."""
    random = np.random.default_rng(seed)
    bands = np.exp(-(((AXIS - np.linspace(1150, 1650, 12)[:, None]) / 60) ** 2))
    amounts = random.uniform(0, 1, (count, 12)).repeat(shots, 0)
    noise = random.normal(0, 0.01, (count, len(AXIS))).repeat(shots, 0)
    X = amounts @ bands + noise + random.normal(0, 0.002, noise.shape)
    return X, amounts[:, 5] + random.normal(0, 0.03, count).repeat(shots)


@BOTH
@pytest.mark.parametrize("shots", [1, 3])
def test_the_printed_error_and_the_intervals_hold_for_15_specimens(kind, shots):
    Q, truth = hard(200, 999)
    models = [kind().fit(*hard(15, seed, shots)) for seed in range(20)]
    true = np.mean([rmse(model, Q, truth) for model in models])
    assert 0.7 < true / np.mean([model.rmse_ for model in models]) < 1.15
    assert 0.85 < np.mean([held(model, Q, truth) for model in models]) < 0.98


def test_intervals_follow_the_level_where_errors_do():
    def draw(count, seed):
        random = np.random.default_rng(seed)
        amounts = random.uniform(0.1, 3, (count, 4))
        X = amounts @ BANDS + random.normal(0, 0.002, (count, len(AXIS)))
        return X, amounts[:, 0] * random.normal(1, 0.05, count), amounts[:, 0]

    Q, truth, level = draw(400, 99)
    inside = np.mean([held(Regressor().fit(*draw(80, s)[:2]), Q, truth) for s in range(5)], 0)
    assert inside[level > 2.4].mean() > 0.83 and inside[level < 0.7].mean() < 0.99


@BOTH
def test_a_slipped_decimal_is_left_out_and_named(kind):
    (X, y), (Q, truth) = spectra(40, 0), spectra(50, 1)
    y[11] *= 10
    with pytest.warns(UserWarning, match="left out the value of the sample 12"):
        model = kind().fit(X, y)
    assert rmse(model, Q, truth) < 0.15 and model.rmse_ < 0.15
    assert not any("left out" in note for note in model.enroll(X[11:12], y[11:12] / 10).notes_)


def test_a_contaminant_far_past_the_range_is_not_repaired_away():
    random, band = np.random.default_rng(0), np.exp(-(((AXIS - 1380) / 9) ** 2))
    shares = np.r_[random.uniform(0, 0.05, 40), 0.2, 0.4]
    X = spectra(42, 0)[0] + 5 * shares[:, None] * band
    model = Regressor().fit(X[:40], shares[:40])
    assert_allclose(model.predict(X[40:]), shares[40:], rtol=0.15)
    assert model.outside(X[40:]).all()


def test_a_noisy_end_of_the_axis_costs_little():
    def noisy(count, seed):
        X, y = spectra(count, seed)
        X[:, -20:] += np.random.default_rng(seed).normal(0, 3, (count, 20))
        return X, y

    assert rmse(Regressor().fit(*noisy(30, 0)), *noisy(100, 1)) < 0.3


@BOTH
def test_calibrating_corrects_the_slope_too(kind):
    model, (Q, truth) = kind().fit(*spectra(30, 0)), spectra(80, 1)
    Q = 0.7 * Q + 0.1
    assert rmse(model.calibrate(Q[:10], truth[:10]), Q[10:], truth[10:]) < 0.25


@BOTH
def test_one_stranger_in_a_batch_is_outside_and_named(cli, kind):
    kind().fit(*spectra(60, 0)).save("m.vicinal")
    Q = spectra(20, 1)[0]
    Q[6] = 1 + np.sin(AXIS / 15)
    pd.DataFrame(Q).to_csv("q.csv", index=False, header=False)
    marks = [row["outside"] for row in cli.rows("predict", "m.vicinal", "q.csv")]
    assert marks[6] == "yes" and marks.count("yes") <= 3
    assert "1 sample lies far outside" in cli.run("predict", "m.vicinal", "q.csv").stderr
