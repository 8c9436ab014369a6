"""An inspector's stated rate holds, shown by seeded simulations; and the station's controls."""

import re

import numpy as np
import pandas as pd
import pytest
import vicinal
from scipy.signal import lfilter
from test_inspection import washers
from test_line import save_all
from vicinal import Inspector

pytestmark = pytest.mark.filterwarnings("ignore:left out")


def stated(model):
    return float(re.search(r"about ([\d.]+) % of new", " ".join(model.notes_))[1]) / 100


def failing(model, X):
    return np.mean(model.predict(X) == -1)


DRAWS = {
    "skewed": lambda random, n: random.lognormal(size=(n, 8)),
    "heavy-tailed": lambda random, n: random.standard_t(3, size=(n, 5)),
    "counts": lambda random, n: random.poisson([0.05, 1, 5, 30], size=(n, 4)),
    "with a rare sort": lambda random, n: (
        random.normal(size=(n, 6)) + 9 * (random.random((n, 1)) < 0.07)
    ),
}


@pytest.mark.parametrize("draw", DRAWS.values(), ids=DRAWS)
def test_the_stated_rate_holds_for_rows(draw):
    random = np.random.default_rng(0)
    models = [Inspector(n_jobs=1).fit(draw(random, 20)) for _ in range(80)]
    real = np.mean([failing(model, draw(random, 100)) for model in models])
    assert 0.02 < real < np.mean(list(map(stated, models))) + 0.02


def test_the_stated_rate_holds_for_parts_that_were_photographed_three_times():
    random, rates = np.random.default_rng(0), []
    for seed in range(12):
        shots = washers(12, seed).repeat(3, 0) + random.normal(0, 1, (36, 48, 48))
        model = Inspector(n_jobs=1).fit(shots)
        rates.append(failing(model, washers(30, 100 + seed) + random.normal(0, 1, (30, 48, 48))))
    assert stated(model) == 0.077 and np.mean(rates) < 0.1


@pytest.mark.parametrize("share", [1, 0.25])
def test_calibrating_on_another_product_is_refused(share):
    random = np.random.default_rng(0)
    model, field = Inspector().fit(random.normal(size=(60, 6))), random.normal(size=(60, 6))
    field[: int(60 * share), 0] += 7
    with pytest.raises(ValueError, match="enrol them as good, or train"):
        model.calibrate(field)


def test_a_rare_sort_that_is_enrolled_passes_and_blinds_neither():
    def plates(count, seed, fault=None):
        return 255 - washers(count, seed, fault)

    model = Inspector().fit(washers(100, 0)).enroll(plates(8, 1), 8 * ["good"])
    for draw in washers, plates:
        assert failing(model, draw(40, 2)) < 0.2 and failing(model, draw(10, 3, (20, 37))) == 1
    model.remove([name for name in model.samples_ if int(name) > 100])
    assert failing(model, plates(5, 4)) == 1


def test_later_enrolments_keep_the_samples_that_one_fit_would():
    X = np.random.default_rng(0).normal(size=(4000, 40))
    model = Inspector().fit(X[:1000])
    for batch in np.split(X[1000:], 3):
        model.enroll(batch)
    assert model.samples_ == Inspector().fit(X).samples_


def test_the_rate_is_set_on_a_saved_model(cli):
    X = np.random.default_rng(0).normal(size=(2400, 5))
    Inspector().fit(X[:400]).save("m.vicinal")
    for rate in 0.2, 0.01:
        cli("calibrate", "m.vicinal", "--false-alarms", rate, "-o", "m.vicinal")
        model = vicinal.load("m.vicinal")
        assert model.offset_ == Inspector(false_alarms=rate).fit(X[:400]).offset_
        assert failing(model, X[400:]) == pytest.approx(rate, rel=0.3, abs=0.01)
    assert failing(model.calibrate(false_alarms=0.1), X[400:]) == pytest.approx(0.1, abs=0.04)
    assert "from 0.0001 to 0.5" in cli.error(
        "calibrate", "m.vicinal", "--false-alarms", 5, "-o", "x", status=2
    )


def test_the_fit_says_the_size_at_which_it_inspects(cli):
    save_all("good", np.random.default_rng(0).integers(90, 99, (4, 400, 500), np.uint8))
    said = cli.run("train", "good", "--method", "inspect", "-o", "m.vicinal")
    assert "scaled to 215x172" in said.stderr and "inspected at: 215x172" in said.stdout


def drifting(count, seed):
    """A log of six sensors, each of which wanders slowly."""
    return lfilter([1], [1, -0.97], np.random.default_rng(seed).normal(size=(count + 200, 6)), 0)[
        200:
    ]


def test_a_log_is_not_tested_on_its_neighbouring_rows():
    rates = [
        np.mean(Inspector().fit(drifting(400, s)).predict(drifting(2000, 99)) < 0) for s in range(6)
    ]
    assert np.mean(rates) < 0.17


def test_calibrating_on_unlabelled_faults_stops():
    rows = np.random.default_rng(0).normal(size=(200, 4))
    faults = np.r_[rows[100:170], 6 * rows[170:]]
    with pytest.raises(ValueError, match="plainly faulty"):
        Inspector().fit(rows[:100]).calibrate(faults)


def test_a_lost_value_is_a_fault_unless_good_rows_have_lost_it_too():
    rows = np.random.default_rng(0).normal(size=(120, 4))
    rows[::4, 0] = np.nan
    rows = pd.DataFrame(rows, columns=list("abcd"))
    model = Inspector().fit(rows[:100])
    assert np.mean(model.predict(rows[100:]) == 1) > 0.8
    rows["b"] = np.nan
    assert (model.predict(rows[100:]) == -1).all()
