"""The roles and the cells of a table's columns."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import vicinal
from laboratory import AMOUNTS, AXIS, FAT, IDS, SPECTRA, roles, trials
from numpy.testing import assert_allclose

pytestmark = pytest.mark.readers


def test_ids_dates_and_remarks_are_set_aside_and_listed(cli):
    trials().to_csv("d.csv", index=False)
    assert roles("d.csv", target=" yield (%)") == {
        "Trial No": "id",
        "day": "skip",
        "year": "feature",
        "oven": "category",
        "heat": "feature",
        "Octane number": "feature",
        "Remarks": "skip",
        "grade": "feature",
        "Yield (%)": "target",
    }
    said = cli.run("train", "d.csv", "--target", 9, "-o", "m").stderr
    assert all(name in said for name in ("Trial No", "day", "Remarks"))


def test_a_sum_without_a_name_is_skipped_but_a_class_called_average_is_not(cli):
    table = pd.DataFrame(AMOUNTS, columns=list("abc"))
    pd.concat([table, table.sum().to_frame().T]).to_csv("d.csv", index=False)
    assert_allclose(vicinal.read("d.csv", target="c").target, AMOUNTS[:, 2])
    table.assign(label=6 * ["good"] + 6 * ["average"])[["label", "a"]].to_csv("d.csv", index=False)
    assert len(vicinal.read("d.csv").data) == 12


@pytest.mark.parametrize("ending", [";", ";;", ";;;;", ";;,,"])
def test_empty_cells_after_each_row(cli, ending):
    lines = ["a;b;c", *(";".join(map(str, row)) for row in AMOUNTS)]
    Path("d.csv").write_text("".join(f"{line}{ending}\n" for line in lines))
    assert_allclose(vicinal.read("d.csv", target="a").data, AMOUNTS[:, 1:], 1e-6)


def test_every_route_takes_a_category_alike(cli):
    ligands = np.resize(["None", "XPhos", "SPhos"], 36)
    heat = np.random.default_rng(0).normal(size=36).round(2)
    table = pd.DataFrame({"yield": heat + 9 * (ligands == "None"), "heat": heat, "ligand": ligands})
    table.to_csv("d.csv", index=False)
    cli("train", "d.csv", "--target", "yield", "-o", "m")
    model = vicinal.load("m")
    assert_allclose(model.predict("d.csv"), table["yield"], atol=1)
    assert_allclose(model.predict(pd.read_csv("d.csv")), model.predict("d.csv"), atol=1e-3)
    rows = f"0,{heat[1]},'XPhos'\n{heat[1]},XPhos,\n0,{heat[0]},\n"
    answers = [
        line.split(",")[1] for line in cli.run("predict", "m", "-", input=rows).stdout.split()
    ]
    assert_allclose(np.array(answers[1:], float), model.predict("d.csv")[[1, 1, 0]], atol=1e-2)


def test_a_last_separator_that_could_be_a_gap(cli):
    pd.DataFrame(AMOUNTS, columns=["fat", "a", "b"]).to_csv("d.csv", index=False)
    cli("train", "d.csv", "--target", "fat", "-o", "m")
    assert "write NA for a gap" in cli.run("predict", "m", "-", input="1,2,\n").stderr


def test_a_column_that_marks_a_split_is_no_target(cli):
    table = pd.DataFrame(SPECTRA, columns=AXIS)
    table.assign(train=np.arange(12) < 8, oil=6 * ["rape", "olive"]).to_csv("d.csv", index=False)
    assert roles("d.csv")["oil"] == "target"


def test_a_frame_with_words_and_numbers_for_names():
    table = pd.DataFrame(SPECTRA, columns=AXIS).assign(ID=IDS)
    assert vicinal.Regressor().fit(table, FAT).score(table, FAT) > 0.95


def test_short_decimals_are_rounded_as_python_rounds_them(cli):
    random = np.random.default_rng(0)
    texts = [
        f"{x:.{k}f}" for x, k in zip(random.normal(0, 1e4, 300), 25 * [*range(12)], strict=True)
    ]
    texts += ["-.5", "7.", "007", "-0.000", "1e3"]
    Path("d.csv").write_text("a,b\n" + "".join(f"{text},{text}\n" for text in texts))
    found = vicinal.read("d.csv", target="b")
    assert found.data[:, 0].tolist() == np.array(texts, float).astype(np.float32).tolist()


def test_a_file_s_own_column_is_not_learned_from_itself(cli):
    trials().to_csv("d.csv", index=False)
    with pytest.raises(ValueError, match=r"own 'heat'.*give target=heat"):
        vicinal.Regressor().fit("d.csv", trials().heat)


def test_a_lone_decimal_comma_is_no_separator(cli):
    pd.DataFrame(SPECTRA, pd.Index(IDS, name="ID"), AXIS).to_csv("d.csv")
    sheet = pd.DataFrame({"ID": IDS, "day": "2024-03-01", "fat": FAT.round(1)})
    sheet.to_csv("lab.csv", index=False, sep=";", decimal=",")
    assert_allclose(vicinal.read("d.csv", labels="lab.csv", target="fat").target, FAT.round(1))


@pytest.mark.parametrize("code", [-9999, -99.9, -200])
def test_a_logger_s_code_is_a_gap_in_training_and_in_queries(cli, code):
    table = trials()[["heat"]].assign(
        dew=np.linspace(-9, 9, 30) ** 3 / 50, wet=lambda t: 2 * t.heat
    )
    table.loc[[3, 4], "dew"] = table.loc[[8, 9], "wet"] = np.nan
    table.to_csv("clean.csv", index=False)
    table.fillna(code).to_csv("d.csv", index=False)
    for name in ("clean", "d"):
        cli("train", f"{name}.csv", "--target", "wet", "-o", name)
    assert cli("predict", "d", "d.csv") == cli("predict", "clean", "clean.csv")


def test_a_low_value_near_the_others_is_no_code(cli):
    table = pd.DataFrame({"cold": [-200, -200, *range(-190, 90, 10)], "y": np.arange(30) / 7})
    table.to_csv("d.csv", index=False)
    assert vicinal.read("d.csv", target="y").data[:, 0].tolist() == table.cold.tolist()


def test_what_would_give_the_target_away_or_only_counts(cli):
    table = trials()[["heat", "oven"]].assign(
        measurement=np.delete(np.arange(1, 32), 14),
        scales=[f"P{k % 6}" for k in range(30)],
        label=15 * ["dry", "wet"],
    )
    table.to_csv("d.csv", index=False)
    found = roles("d.csv")
    assert [found[name] for name in ("measurement", "scales", "oven")] == [
        "id",
        "group",
        "category",
    ]


def test_a_counter_of_which_many_rows_are_gone_is_no_feature():
    kept = np.flatnonzero(np.random.default_rng(0).random(80) < 0.7)
    table = pd.DataFrame({"obs": kept + 1, "heat": np.sin(kept)})
    table.assign(label=np.where(kept < 40, "dry", "wet")).to_csv("d.csv", index=False)
    assert list(vicinal.read("d.csv").feature_names) == ["heat"]


def test_a_counter_that_was_rounded_is_no_feature():
    rows = [f"{k:.2g},{np.sin(k):.3f},{'ab'[k // 75]}" for k in range(150)]
    Path("d.csv").write_text("\n".join(rows))
    found = vicinal.read("d.csv")
    assert found.data.shape[1] == 1 and found.groups is None


def test_statistics_under_a_trial(cli):
    rows = [f"Acme,N{k},{fat},{k % 5 + 0.5}" for k, fat in enumerate(FAT)]
    below = [",AVERAGE,5.1,2.2", ",CV (%),8.4,0.3", ",LSD (0.05),5.2,0.3"]
    Path("d.csv").write_text("\n".join(["brand,name,fat,moisture", *rows, *below]))
    assert_allclose(vicinal.read("d.csv", target="fat").target, FAT)


def test_a_few_temperatures_are_a_quantity(cli):
    heats = [800, 1000, 860, 950, 850, 1050, 925, 800, 950, 850, 990, 1000]
    pd.DataFrame(AMOUNTS, columns=[*"abc"]).assign(T=heats).to_csv("d.csv", index=False)
    assert "a quantity" in cli("info", "d.csv", "--target", "T")


def test_a_column_of_codes_holds_categories(cli):
    trials().assign(**{"STATION CODE": np.resize([1330, 1475, 3181], 30)}).to_csv("d.csv")
    assert roles("d.csv", target="heat")["STATION CODE"] == "category"


def test_negative_cells_as_accountants_write_them(cli):
    Path("d.csv").write_text('gain,label\n(1.5),a\n2.5-,b\n"(1,200.5)",a\n4.25,b\n')
    assert vicinal.read("d.csv").data.ravel().tolist() == [-1.5, -2.5, -1200.5, 4.25]


def test_whole_numbers_amid_measurements_are_not_taken_for_the_labels(cli):
    random = np.random.default_rng(0)
    mixes = {"cement": random.normal(size=30), "age": np.resize([3, 7, 28], 30)}
    pd.DataFrame(mixes | {"strength": random.normal(size=30)}).to_csv("mixes.csv", index=False)
    said = cli.run("train", "mixes.csv", "-o", "m.vicinal").stderr
    assert "cannot tell" in said and "--target age" in said and "--target strength" in said


def test_a_split_and_a_subject_are_no_features_and_a_limit_is_no_gap():
    push = np.r_[-1000, 1000, -1000, np.arange(57) - 20]
    columns = {"idnum": np.arange(60) * 7 % 30 + 100, "push": push, "is_train": np.arange(60) // 40}
    pd.DataFrame(columns).assign(label=30 * ["dry", "wet"]).to_csv("d.csv", index=False)
    found = vicinal.read("d.csv")
    assert (found.data.tolist(), len(set(found.groups))) == (push[:, None].tolist(), 30)


@pytest.mark.parametrize(("slips", "is_learned"), [(1, False), (20, True)])
def test_a_serial_number_may_repeat_by_a_slip(slips, is_learned):
    serial = np.random.default_rng(0).permutation(60)
    serial[:slips] = serial[-slips:]
    table = pd.DataFrame({"heat": np.sin(np.arange(60)), "SL. Number": serial})
    table.assign(life=np.arange(60) + 0.5).to_csv("d.csv", index=False)
    assert ("SL. Number" in vicinal.read("d.csv", target="life").feature_names) == is_learned


@pytest.mark.parametrize("is_plan", [False, True])
def test_the_units_of_a_wear_test_are_groups_and_the_factor_of_a_plan_is_not(is_plan):
    random = np.random.default_rng(0)
    lengths = np.full(12, 6) if is_plan else random.integers(3, 12, 12)
    step = np.concatenate([np.arange(length) + 1 for length in lengths])
    columns = {"force": random.normal(size=len(step)), "step": step}
    table = pd.DataFrame(columns).assign(tool=np.repeat(random.permutation(12), lengths))
    table.assign(wear=step + random.random(len(step))).to_csv("d.csv", index=False)
    found = vicinal.read("d.csv", target="wear")
    assert ("tool" in found.feature_names, found.groups is None) == (is_plan, is_plan)
    assert is_plan or len(set(found.groups)) == 12


def test_subjects_with_several_values_are_groups_and_numbers_of_replicates_are_not():
    random, rows = np.random.default_rng(0), np.arange(96)
    table = pd.DataFrame({"heat": random.normal(size=96), "dose": random.random(96)})
    table.assign(subject=rows % 12).to_csv("subjects.csv", index=False)
    assert len(set(vicinal.read("subjects.csv", target="dose").groups)) == 12
    table.assign(replicate=rows % 12, dose=rows // 12 + 0.5).to_csv("levels.csv", index=False)
    assert vicinal.read("levels.csv", target="dose").groups is None
