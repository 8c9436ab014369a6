"""Several quantities in one model."""

import json

import numpy as np
import pandas as pd
import pytest
import vicinal
from numpy.testing import assert_allclose
from sklearn.cross_decomposition import PLSRegression
from test_regression import AXIS, BANDS
from vicinal import PLSRegressor, Regressor

NAMES = ["C", "N", "clay"]
SIZES = np.array([10, 0.1, 500])


def soils(count, seed, gaps=0.0):
    random = np.random.default_rng(seed)
    amounts = random.uniform(0.5, 1.5, (count, 4))
    X = amounts @ BANDS + random.normal(0, 0.004, (count, len(AXIS)))
    Y = SIZES * (amounts[:, :3] + random.normal(0, 0.01, (count, 3)))
    Y[:, 1:][random.random((count, 2)) < gaps] = np.nan
    return pd.DataFrame(X, columns=AXIS), pd.DataFrame(Y, columns=NAMES)


@pytest.mark.parametrize("kind", [Regressor, PLSRegressor])
def test_each_target_is_answered_as_by_a_model_of_its_own(kind):
    (X, Y), (Q, truth) = soils(40, 0, gaps=0.3), soils(30, 1)
    model = kind().fit(X, Y)
    found, bounds = model.predict(Q), model.predict_interval(Q)
    assert found.shape == (30, 3) and bounds.shape == (30, 3, 2)
    for t, name in enumerate(NAMES):
        known = Y[name].notna()
        alone = kind().fit(X[known], Y[name][known])
        assert_allclose(found[:, t], alone.predict(Q), atol=0.02 * SIZES[t])
        assert model.rmse_[t] == pytest.approx(alone.rmse_, rel=0.35)
    assert model.score(Q, truth) > 0.99


def test_pls_has_scikit_learns_coefficients():
    X, Y = soils(30, 0)
    ours = PLSRegressor(n_components=4).fit(X, Y)
    theirs = PLSRegression(4, scale=False).fit(X.to_numpy(), Y["C"])
    assert_allclose(ours.coef_[0], theirs.coef_[0], atol=1e-4)
    assert_allclose(X @ ours.coef_.T + ours.intercept_, ours.predict(X), rtol=1e-4)


@pytest.mark.parametrize("route", ["table", "sheet", "plan"])
def test_the_command_learns_what_python_does(cli, route):
    (X, Y), (Q, _) = soils(30, 0, gaps=0.3), soils(5, 1)
    ids = pd.Series([f"soil{k}" for k in range(30)], name="id")
    pd.concat([ids, Y[::-1].sort_index(axis=1), X], axis=1).to_csv("all.csv", index=False)
    pd.concat([ids, X], axis=1).to_csv("x.csv", index=False)
    pd.concat([ids, Y], axis=1)[::-1].to_csv("lab.csv", index=False, sep=";", decimal=",")
    Q.to_csv("q.csv", index=False)
    given = ["x.csv", "--labels", "lab.csv"] if route == "sheet" else ["all.csv"]
    given += ["--target", "c,N,clay"]
    if route == "plan":
        cli("info", *given, "--plan", "plan.json")
        given = ["all.csv", "--plan", "plan.json"]
    cli("train", *given, "-o", "m.vicinal")
    targets = cli.json("info", "m.vicinal")["targets"]
    assert [target["name"] for target in targets] == NAMES
    assert_allclose([target["greatest"] for target in targets], Y.max(), rtol=1e-5)
    rows = pd.DataFrame(cli.rows("predict", "m.vicinal", "q.csv"))
    assert list(rows)[1:] == [n + end for n in NAMES for end in ("", "_low", "_high")] + ["outside"]
    assert_allclose(rows[NAMES].astype(float), Regressor().fit(X, Y).predict(Q), rtol=1e-3)


def test_a_late_value_fills_its_gap(cli):
    (X, Y), (Q, _) = soils(30, 0), soils(5, 1)
    early = Y.assign(clay=Y["clay"].where(np.arange(30) < 10))
    pd.concat([early, X], axis=1).to_csv("early.csv", index=False)
    pd.concat([Y.assign(C=np.nan), X], axis=1)[10:].to_csv("late.csv", index=False)
    cli("train", "early.csv", "--target", "C,N,clay", "-o", "m.vicinal")
    cli("enroll", "m.vicinal", "late.csv", "-o", "m.vicinal")
    assert_allclose(vicinal.load("m.vicinal").predict(Q), Regressor().fit(X, Y).predict(Q), 1e-3)


def test_each_target_is_evaluated(cli):
    X, Y = soils(40, 0, gaps=0.2)
    pd.concat([Y, X], axis=1).to_csv("all.csv", index=False)
    results = json.loads(cli("evaluate", "all.csv", "--target", "C,N,clay", "--json"))["results"]
    assert [result["target"] for result in results] == NAMES
    assert_allclose([result["rmse"]["mean"] for result in results], 0.012 * SIZES, rtol=0.4)


def test_what_cannot_be_several_targets_is_refused(cli):
    X, Y = soils(12, 0)
    table = pd.concat(
        [Y.assign(site=6 * ["north", "south"], **{"C,N": Y["C"] / Y["N"]}), X], axis=1
    )
    table.to_csv("d.csv", index=False)
    assert "'sand'" in cli.error("train", "d.csv", "--target", "C,sand", "-o", "m.vicinal")
    assert "'site'" in cli.error("train", "d.csv", "--target", "C,site", "-o", "m.vicinal")
    assert "target: C,N, from" in cli("train", "d.csv", "--target", "C,N", "-o", "m.vicinal")
    with pytest.raises(ValueError, match="3 samples with a value for N"):
        Regressor().fit(X, Y.assign(N=[1, 2, *10 * [np.nan]]))
