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


def test_several_slips_do_not_hide_each_other():
    (X, y), (Q, truth) = spectra(30, 0), spectra(50, 1)
    y[[3, 11, 20]] *= 10
    with pytest.warns(UserWarning, match="left out the value"):
        assert rmse(Regressor().fit(X, y), Q, truth) < 0.15


def test_a_slip_among_the_samples_to_calibrate_on_is_left_out():
    model, (Q, truth) = Regressor().fit(*spectra(30, 0)), spectra(60, 1)
    with pytest.warns(UserWarning, match="of sample 3 of the 6"):
        model.calibrate(Q[:6] + 0.1, truth[:6] * [1, 1, 10, 1, 1, 1])
    assert rmse(model, Q + 0.1, truth) < 0.25


def test_a_tables_rare_high_values_count_in_its_error_but_a_slip_does_not():
    X = np.random.default_rng(0).uniform(0, 1, (30, 3))
    y = 1 + 10 * X[:, 0] + 0.05 * np.sin(np.arange(30))
    assert Regressor().fit(X, y + 12 * (np.arange(30) == 4)).rmse_ > 2
    with pytest.warns(UserWarning, match="left out the value"):
        assert Regressor().fit(X, y * (1 + 9 * (np.arange(30) == y.argmax()))).rmse_ < 0.1


def test_a_trial_that_is_run_again_is_not_taken_for_a_correction():
    recipes = np.array([[heat, time] for heat in (150, 175, 200, 225) for time in range(5, 11)])
    yields = recipes @ [0.1, 2] + np.sin(np.arange(24))
    model = Regressor().fit(recipes[:20], yields[:20])
    with pytest.raises(ValueError, match="remove those first"):
        model.enroll(recipes[:3], yields[:3] + 1)
    assert len(model.enroll(recipes[17:], yields[17:] + 1).samples_) == 27


def test_a_rows_number_is_never_taken_for_an_id(cli):
    X, y = spectra(12, 0)
    pd.DataFrame(X, columns=AXIS).assign(id=range(5, 17), fat=y).to_csv("d.csv", index=False)
    cli("train", "d.csv", "--target", "fat", "-o", "m.vicinal")
    assert "keeps no ids" in cli.error("enroll", "m.vicinal", "--remove", 7, "-o", "m.vicinal")
    cli("enroll", "m.vicinal", "--remove", "row 3", "-o", "m.vicinal")
    values = [float(row["label"]) for row in cli.rows("info", "m.vicinal", "--samples")]
    assert_allclose(values, np.delete(y, 2), rtol=1e-6)


@pytest.mark.parametrize("usual", [0, 1])
def test_a_few_high_values_that_agree_are_kept(usual):
    (X, y), is_rich = spectra(40, 0), np.arange(40) < 6
    X[is_rich] += 0.3 * np.exp(-(((AXIS - 1380) / 20) ** 2))
    model = Regressor().fit(X, y * np.where(is_rich, 10, usual))
    assert not any("left out the value" in note for note in model.notes_)


def test_a_column_far_past_its_range_is_outside():
    rows = np.random.default_rng(0).uniform(140, 370, (60, 12))
    model = Regressor().fit(rows[:40], rows[:40, 1:].sum(1))
    assert model.outside(rows[40:]).mean() < 0.4
    rows[:, 0] = 0
    assert model.outside(rows[40:]).all()


def test_samples_that_stop_at_a_floor_are_not_one_specimen():
    X = np.random.default_rng(0).uniform(size=(100, 3))
    assert not any(
        "equal values" in note for note in Regressor().fit(X, np.maximum(X[:, 0] - 0.17, 0)).notes_
    )


def test_a_group_for_each_row_overrules_equal_values():
    random = np.random.default_rng(0)
    X = np.repeat(random.normal(size=(20, 3)), 3, 0)
    X, y = X + random.normal(0, 0.3, X.shape), X[:, 0]
    for groups, are_joined in (None, True), (np.arange(60), False):
        notes = Regressor().fit(X, y, groups=groups).notes_
        assert any("equal values" in note for note in notes) == are_joined
