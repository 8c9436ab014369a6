"""Categories and gaps, by every route and for every task."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
import vicinal
from numpy.testing import assert_allclose, assert_array_equal
from vicinal import Inspector, LCLRDClassifier, Regressor

pytestmark = [pytest.mark.readers, pytest.mark.filterwarnings("ignore:ids, which")]


def flats(count, seed):
    """The rent needs the area, the district, and whether the floor is given."""
    random = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "id": [f"flat-{seed}-{k}" for k in range(count)],
            "area": random.uniform(30, 90, count).round(1),
            "district": random.choice(["Old town", "north, far", "port"], count),
            "floor": random.choice([1, 2, 3, np.nan], count),
            "lift": random.choice([True, False], count),
        }
    )
    rent = 5 * table.area + 300 * (table.district == "port") + 200 * table.floor.isna()
    return table, rent.to_numpy()


(KNOWN, RENT), (NEW, NEW_RENT) = flats(80, 0), flats(40, 1)
TASKS = {
    "lclrd": (LCLRDClassifier, np.where(RENT > 450, "dear", "cheap"), "label"),
    "regress": (Regressor, RENT, "value"),
    "inspect": (Inspector, None, "score"),
}


def answers_of(model, X):
    return model.score_samples(X) if isinstance(model, Inspector) else model.predict(X)


def assert_alike(found, expected):
    if expected.dtype.kind == "U":
        assert_array_equal(found, expected)
    else:
        assert_allclose(np.array(found, float), expected, rtol=1e-4, atol=1e-4)


def test_categories_and_gaps_are_learned():
    assert Regressor().fit(KNOWN, RENT).score(NEW, NEW_RENT) > 0.98
    assert LCLRDClassifier().fit(KNOWN, RENT > 450).score(NEW, NEW_RENT > 450) > 0.85


@pytest.mark.parametrize("method", TASKS)
def test_every_route_gives_the_same_answers(cli, method):
    estimator, y, column = TASKS[method]
    model = estimator().fit(KNOWN, y)
    expected = answers_of(model, NEW)
    (KNOWN if y is None else KNOWN.assign(y=y)).to_csv("d.csv", index=False, na_rep="?")
    cli("train", "d.csv", "--method", method, *["--target", "y"] * (y is not None), "-o", "m")
    model.save("python.vicinal")
    NEW[NEW.columns[::-1]].rename(columns=str.upper).to_excel("q.xlsx", index=False)
    for path in ("m", "python.vicinal"):
        rows = cli.rows("predict", path, "q.xlsx")
        assert_alike([row[column] for row in rows], expected)
        assert [row["sample"] for row in rows] == NEW.id.tolist()
        for table, separator in [(NEW, ","), (NEW.drop(columns="id"), ";")]:
            lines = table.to_csv(header=False, index=False, sep=separator)
            replies = cli.run("predict", path, "-", input=lines).stdout.splitlines()[1:]
            assert_alike([line.split(",")[2 if y is None else 1] for line in replies], expected)
    polars = pl.DataFrame({name: NEW[name].tolist() for name in NEW})
    for X in (NEW, NEW.drop(columns="id"), NEW.convert_dtypes(), polars, NEW.to_numpy()):
        assert_alike(answers_of(vicinal.load("m"), X), expected)
    found = vicinal.read("d.csv", target=None if y is None else "y", labels="none" * (y is None))
    again = estimator().fit(found.data, found.target)
    assert_alike(answers_of(again, NEW.drop(columns="id").to_numpy()), expected)


@pytest.mark.parametrize("method", TASKS)
def test_the_other_commands_take_such_tables(cli, method):
    y = TASKS[method][1]
    KNOWN.assign(label="good" if y is None else y).to_csv("d.csv", index=False)
    NEW.assign(label="good" if y is None else y[:40], district="lake").to_csv("q.csv", index=False)
    cli("train", "d.csv", "--method", method, "-o", "m")
    cli("enroll", "m", "q.csv", "-o", "more")
    assert cli.json("info", "more")["n_features"] == 4
    cli("report", "m", "q.csv", "-o", "r.html")
    assert len(cli.rows("suspects", "d.csv", "--method", method)) == 80
    if y is not None:
        assert json.loads(cli("evaluate", "d.csv", "--target", "label", "--json"))["results"]


def test_a_fault_is_found_in_the_table_s_own_column(cli):
    model = Inspector().fit(KNOWN)
    query = NEW[:1].assign(floor=40.0)
    assert model.errors(query).shape == (1, 4) and model.faults(query)[0][0].box == (2, 2)


def test_a_repair_has_the_table_s_own_words(cli):
    KNOWN.assign(label=TASKS["lclrd"][1]).to_csv("d.csv", index=False)
    cli("train", "d.csv", "-o", "m")
    cli("repair", "m", "d.csv", "-o", "out.csv")
    repaired = pd.read_csv("out.csv")
    assert np.mean(repaired.district == KNOWN.district) > 0.9 and not repaired.floor.isna().any()
    assert_array_equal(vicinal.load("m").repair(KNOWN)[:, 1], repaired.district)


def test_a_category_that_occurs_once_stays_out_of_the_model(cli):
    table = KNOWN.assign(district=["Dr Quill's house", *KNOWN.district[1:]])
    Regressor().fit(table, RENT).save("m.vicinal")
    held = Path("m.vicinal").read_bytes()
    assert b"Old town" in held and not re.search(b"Quill|flat-0", held)


def test_words_among_numbers_are_gaps_only_where_training_had_them(cli):
    table = KNOWN.assign(rent=RENT, floor=KNOWN.area.where(KNOWN.floor.notna(), "<1"))
    table.to_csv("d.csv", index=False)
    assert "'<1'" in cli.run("train", "d.csv", "--target", "rent", "-o", "m").stderr
    assert len(cli.rows("predict", "m", "d.csv")) == 80
    table.assign(area=["5O", *KNOWN.area[1:]]).to_csv("q.csv", index=False)
    assert "line 2 has '5O' in 'area'" in cli.error("predict", "m", "q.csv")


def test_a_clock_keeps_its_digits(cli):
    random = np.random.default_rng(0)
    X = np.c_[1.7e9 + random.uniform(0, 300, 60).round(2), random.normal(size=60)]
    y = (X[:, 0] - 1.7e9) / 30 + X[:, 1]
    assert_allclose(Regressor().fit(X[:40], y[:40]).predict(X[40:]), y[40:], atol=0.05)
    pd.DataFrame(X, columns=["clock", "load"]).assign(wear=y).to_csv("d.csv", index=False)
    np.savez("d.npz", X=X, wear=y)
    for name in ("d.csv", "d.npz"):
        assert_allclose(vicinal.read(name, target="wear").data, X, atol=1e-4, rtol=0)
        cli("train", name, "--target", "wear", "-o", "m")
        assert_allclose(
            [float(row["value"]) for row in cli.rows("predict", "m", name)], y, atol=0.05
        )


def test_a_column_that_repeats_the_labels_is_set_aside(cli):
    is_dear = RENT > 450
    labels = np.where(is_dear, "dear", "cheap")
    copies = {"band": is_dear * 1, "lux": np.where(is_dear, "yes", "no"), "tag": labels}
    table = KNOWN.assign(**copies)
    table.assign(label=labels).to_csv("flats.csv", index=False)
    assert "3 columns repeating the target: band, lux, tag" in said(cli, "flats.csv")
    assert not set(copies) & set(vicinal.read("flats.csv").feature_names)
    model = LCLRDClassifier().fit(table, labels)
    lies = table.assign(**{name: column[::-1] for name, column in copies.items()})
    assert (model.predict_proba(lies) == model.predict_proba(table)).all()


def test_a_perfect_category_is_learned_and_named(cli):
    table = KNOWN.assign(label=(RENT > 450) * 1, door=np.where(RENT > 450, "red", "blue"))
    table.to_csv("flats.csv", index=False)
    assert "'door'" in re.search(".*tells the target exactly", said(cli, "flats.csv"))[0]
    assert "exactly" not in said(cli, "flats.csv", "--drop", "door")


def test_times_of_day_that_keep_coming_back_are_a_factor(cli):
    table = KNOWN.assign(shift=np.resize(["9:00", "13:00", "17:00"], len(KNOWN)), rent=RENT)
    table.to_csv("flats.csv", index=False)
    assert "shift" in vicinal.read("flats.csv", target="rent").feature_names


def said(cli, *arguments):
    result = cli.run("train", *arguments, "-o", "flats.vicinal")
    assert result.returncode == 0, result.stderr
    return result.stderr


def test_a_number_for_each_level_of_a_quantity_is_set_aside_but_a_factor_is_not():
    level, batch = np.arange(60) % 5, np.arange(60) % 3
    table = pd.DataFrame({"signal": np.sqrt(np.arange(60.0)[::-1]), "step": level, "batch": batch})
    table.assign(dose=0.25 * 2.0**level).to_csv("doses.csv", index=False)
    assert list(vicinal.read("doses.csv", target="dose").feature_names) == ["signal", "batch"]
    table.assign(dose=0.25 * 2.0**level + batch / 100).to_csv("doses.csv", index=False)
    assert "step" in vicinal.read("doses.csv", target="dose").feature_names


def test_finer_labels_give_the_target_away(cli):
    finer = np.char.add(
        np.where(RENT > 450, "dear ", "cheap "), np.resize(["flat", "room"], len(RENT))
    )
    table = KNOWN.assign(dear=RENT > 450)
    table.assign(**{"class": finer}).to_csv("flats.csv", index=False)
    assert "repeating the target: class" in said(cli, "flats.csv", "--target", "dear")
    table.assign(advert=finer).to_csv("flats.csv", index=False)
    assert "tells the target exactly" in said(cli, "flats.csv", "--target", "dear")


@pytest.mark.parametrize("points", [2, 80], ids=["table", "spectrum"])
@pytest.mark.parametrize(
    "names", [np.arange(1, 13), [f"hen {letter}" for letter in "abcdefghijkl"]], ids=["1", "a"]
)
def test_a_column_with_one_target_for_each_of_many_values_makes_groups(names, points):
    values = np.random.default_rng(0).normal(size=(60, points)).round(3)
    table = pd.DataFrame(values, columns=400.5 + np.arange(points) if points > 2 else ["u", "v"])
    table.insert(0, "bird", np.repeat(names, 5))
    table.assign(diet=np.repeat(["oats", "corn"], 30)).to_csv("hens.csv", index=False)
    found = vicinal.read("hens.csv", target="diet")
    assert (found.data.shape[1], len(set(found.groups))) == (points, 12)
