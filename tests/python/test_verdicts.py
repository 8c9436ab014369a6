"""One rule says which samples an inspector takes for good."""

import numpy as np
import pandas as pd
import pytest
import vicinal
from test_inspection import washers
from test_line import save_all
from vicinal import Inspector

RANDOM = np.random.default_rng(0)
GOOD, FAULTS = RANDOM.normal(size=(90, 4)), RANDOM.normal(size=(90, 4)) + np.array([9, 0, 0, 0])


def mixed(good, faulty, name="label", faults=30):
    table = pd.DataFrame(np.r_[GOOD[:40], FAULTS[:faults]], columns=list("abcd"))
    return table, pd.Series(40 * [good] + faults * [faulty], name=name)


def assert_tells_them_apart(model):
    good, faults = (pd.DataFrame(X[60:], columns=list("abcd")) for X in (GOOD, FAULTS))
    assert (model.predict(faults) == -1).all() and np.mean(model.predict(good) == 1) > 0.8


@pytest.mark.parametrize(
    "good, faulty, name",
    [
        ("OK", "grinding_sound", "label"),
        ("no defect", "not ok", "label"),
        ("Good parts", "normal_wear", "label"),
        ("+1", "-1", "label"),
        (0, -1, "label"),
        (0, 1, "label"),
        (False, True, "is_faulty"),
        (1, 0, "passed"),
        ("yes", "no", "ok"),
        (-1, 1, "defect"),
        (None, "x", "Defect"),
    ],
)
def test_every_route_and_call_takes_the_same_label_for_good(cli, good, faulty, name):
    X, y = mixed(good, faulty, name)
    X.assign(**{name: y}).to_csv("d.csv", index=False)
    cli("train", "d.csv", "--target", name, "--method", "inspect", "-o", "m.vicinal")
    unlabelled = Inspector().fit(X[:20])
    for model in vicinal.load("m.vicinal"), Inspector().fit(X, y), unlabelled.enroll(X, y):
        assert_tells_them_apart(model)
        assert list(model.samples_.values()).count("good") == 40
    assert (Inspector().fit_predict(X, y)[40:] == -1).all()
    assert_tells_them_apart(Inspector().fit(X[:20]).calibrate(X[20:], y[20:]))


@pytest.mark.parametrize(
    "good, faulty, faults",
    [
        ("in spec", "out of spec", 10),
        ("yes", "no", 10),
        (1, 2, 3),
        (1, 0, 5),
        (-1, 1, 5),
        ("A", "broken", 9),
    ],
)
def test_a_fit_that_cannot_tell_asks_and_then_remembers(cli, good, faulty, faults):
    X, y = mixed(good, faulty, faults=faults)
    with pytest.raises(ValueError, match="marks the good samples"):
        Inspector().fit(X, y)
    X.assign(label=y).to_csv("d.csv", index=False)
    train = "train", "d.csv", "--method", "inspect", "-q", "-o", "m.vicinal"
    assert "--good" in cli.error(*train)
    assert "no sample has that label" in cli.error(*train, "--good", "fine")
    cli(*train, "--good", good)
    model = vicinal.load("m.vicinal")
    model.enroll(pd.DataFrame(GOOD[40:50], columns=X.columns), 5 * [good] + 5 * [faulty])
    assert list(model.samples_.values()).count("good") == 45
    assert_tells_them_apart(model)


@pytest.mark.parametrize("good", [["left", "right"], "left,right", "all"])
def test_several_labels_may_be_good(good):
    model = Inspector(good=good).fit(*mixed("left", "right"))
    assert set(model.samples_.values()) == {"good"}


def test_folders_label_their_samples_however_the_shell_spells_them(cli):
    save_all("data/good", washers(20, 0))
    save_all("data/spot", washers(6, 1, (20, 37)))
    paths = save_all("faults/chip", washers(6, 2, (10, 24)))
    save_all("today", washers(6, 3, (10, 24)))
    cli("train", "data/good", "data/spot", "--method", "inspect", "-o", "m.vicinal")

    def good_ones(model):
        return [row["label"] for row in cli.rows("info", model, "--samples")].count("good")

    assert good_ones("m.vicinal") == 20
    for given in ["faults"], ["faults/chip"], paths, ["today", "--as", "stain"]:
        cli("enroll", "m.vicinal", *given, "-o", "new.vicinal")
        assert good_ones("new.vicinal") == 20
    assert "6 of these 6" in cli.error("enroll", "m.vicinal", "today", "-o", "new.vicinal")
    cli.follow("enroll", "m.vicinal", "today", "-o", "new.vicinal")
    assert good_ones("new.vicinal") == 20


@pytest.mark.parametrize("good, faulty, name", [(0, 1, "Machine failure"), (1, 0, "QC passed")])
def test_a_flag_is_found_by_its_heading(cli, good, faulty, name):
    X, y = mixed(good, faulty, name)
    X.assign(**{name: y}).to_csv("d.csv", index=False)
    cli("train", "d.csv", "--method", "inspect", "-o", "m.vicinal")
    assert_tells_them_apart(vicinal.load("m.vicinal"))
