"""What a plan makes of real habits, and that it is obeyed."""

import json
import struct
import zlib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import vicinal
from conftest import planted, save_pictures
from numpy.testing import assert_allclose
from PIL import Image
from scipy.io import savemat
from scipy.io.matlab import MatlabObject

pytestmark = pytest.mark.readers

AXIS = np.arange(1100, 1700, 10)
AMOUNTS = np.random.default_rng(0).uniform(1, 9, (12, 3)).round(3)
SPECTRA = (AMOUNTS @ np.exp(-(((AXIS - np.array([[1200], [1400], [1550]])) / 45) ** 2))).round(4)
FAT, IDS = AMOUNTS[:, 0], [f"soil{k}" for k in range(1, 13)]


def roles(*arguments, **flags):
    return {
        column["name"]: column["role"] for column in vicinal.plan(*arguments, **flags)["columns"]
    }


def trials():
    random = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "Trial No": random.permutation(30) + 100,
            "day": pd.date_range("2024-01-01", periods=30).strftime("%d.%m.%Y"),
            "year": 2000 + np.arange(30) // 3,
            "oven": np.resize(["gas", "coal"], 30),
            "heat": random.normal(size=30).round(2),
            "Octane number": random.integers(88, 96, 30),
            "Remarks": [f"as in batch {k}, but wet" for k in range(30)],
            "grade": np.arange(30) % 3,
            "Yield (%)": random.uniform(20, 80, 30).round(1),
        }
    )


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


@pytest.mark.parametrize(
    ("target", "flags", "method"),
    [
        ("Yield (%)", [], "regress"),
        ("oven", [], "lclrd"),
        ("grade", [], "lclrd"),
        ("grade", ["--method", "pls"], "pls"),
    ],
)
def test_the_task_follows_from_the_target(cli, target, flags, method):
    trials().to_csv("d.csv", index=False)
    cli("train", "d.csv", "--target", target, *flags, "-o", "m")
    about, known = cli.json("info", "m"), trials()[target]
    assert (about["method"], about["n_features"]) == (method, 5)
    if method != "lclrd":
        ends = {"least": pytest.approx(known.min()), "greatest": pytest.approx(known.max())}
        assert about["targets"] == [{"name": target, **ends}]


def test_a_plan_is_obeyed_as_it_is_and_when_edited(cli):
    trials().to_csv("d.csv", index=False, sep=";", decimal=",")
    cli("info", "d.csv", "--target", "Yield (%)", "--plan", "p.json")
    cli("train", "d.csv", "--target", "Yield (%)", "-o", "guessed")
    cli("train", "d.csv", "--plan", "p.json", "-o", "planned")
    assert Path("guessed").read_bytes() == Path("planned").read_bytes()
    plan = json.loads(Path("p.json").read_text())
    assert [column["by"] for column in plan["columns"]][-2:] == ["guess", "user"]
    for column in plan["columns"]:
        changes = {"Yield (%)": "skip", "oven": "target", "Trial No": "feature"}
        column["role"] = changes.get(column["name"], column["role"])
    Path("p.json").write_text(json.dumps(plan))
    found = vicinal.read("d.csv", plan="p.json")
    assert found.feature_names == ["Trial No", "year", "heat", "Octane number", "grade"]
    assert found.target.tolist() == trials().oven.tolist()


def test_a_plan_that_does_not_suit_the_data_is_refused(cli):
    text = trials().to_csv(index=False)
    Path("d.csv").write_text(text + "Total,,,,1.5,2,,,9.5\n")
    cli("info", "d.csv", "--target", "grade", "--plan", "p.json")
    plan = Path("p.json").read_text()
    for data, edited, words in [
        (text.replace("heat", "cold"), plan, "'cold'"),
        (text + text.splitlines()[1], plan, "skips line 32"),
        (text, plan.replace('"category"', '"sort"'), "choose from"),
        (text, plan[:200], "JSON"),
    ]:
        Path("d.csv").write_text(data)
        Path("p.json").write_text(edited)
        assert words in cli.error("train", "d.csv", "--plan", "p.json", "-o", "m")
    assert "overwrite" in cli.error("info", "d.csv", "--plan", "d.csv", status=2)


def test_folders_and_arrays_have_plans_too(cli):
    X, y = planted(3, 2, 64)
    save_pictures("set", X, y)
    plan = vicinal.plan("set")
    plan["files"][0]["label"], plan["files"][1]["role"] = "odd", "skip"
    Path("p.json").write_text(json.dumps(plan))
    assert vicinal.read("set", plan="p.json").target.tolist() == ["odd", "0", "1", "1", "1"]
    save_pictures("set/more", X[:1], y[:1])
    assert "no role" in cli.error("train", "set", "--plan", "p.json", "-o", "m")
    np.savez("d.npz", X=X, y=y, other=1 - y)
    plan = json.dumps(vicinal.plan("d.npz"))
    Path("p.json").write_text(plan.replace('"y"', '"other"', 1))
    assert vicinal.read("d.npz", plan="p.json").target.tolist() == (1 - y).tolist()


def test_a_question_ends_in_a_command_that_works(cli):
    table = pd.DataFrame(SPECTRA, columns=AXIS).assign(**{"year": 2020, "it's $(fat)": FAT})
    table.to_csv("my data.csv", index=False)
    said = cli.follow("train", "my data.csv", "--method", "regress", "-o", "m")
    assert "target: it's $(fat)" in said and "of 60 features" in said
    with pd.ExcelWriter("d.xlsx") as book:
        for name in ("May", "-June"):
            table.to_excel(book, sheet_name=name)
    assert "'-June'" in cli.follow("info", "d.xlsx", "--target", "year")


def lab_sheet(ids=IDS):
    sheet = pd.DataFrame({"Year": 2024, "Code": ids, "fat": FAT, "water": AMOUNTS[:, 1]})
    return sheet.sample(frac=1, random_state=0)


@pytest.mark.parametrize(
    "names", ["{id}.{k}", "{id}_rep{k}.txt", "{id}/scan{k}.csv", "{ID}-{k}.txt"]
)
def test_replicates_find_their_row_and_form_a_group(cli, names):
    for name, values in zip(IDS[:10], SPECTRA, strict=False):
        for k in range(2):
            path = Path("spectra", names.format(id=name, ID=name.upper(), k=k))
            path.parent.mkdir(parents=True, exist_ok=True)
            np.savetxt(path, np.c_[AXIS, values + k / 100])
    lab_sheet().to_excel("lab.xlsx", index=False)
    found = vicinal.read("spectra", labels="lab.xlsx", target="FAT")
    assert_allclose(found.target, FAT[:10].repeat(2))
    assert found.groups.tolist() == np.repeat(IDS[:10], 2).tolist()


def test_values_on_another_sheet_and_those_below_a_limit(cli):
    sheet = lab_sheet().astype({"fat": object})
    sheet.loc[3, "fat"], sheet.loc[5, "fat"] = "<0.5", None
    with pd.ExcelWriter("d.xlsx") as book:
        sheet.to_excel(book, sheet_name="reference", index=False)
        pd.DataFrame(SPECTRA, pd.Index(IDS, name="ID"), AXIS).to_excel(book, sheet_name="NIR")
    found = vicinal.read("d.xlsx", target="fat")
    assert_allclose(found.target, np.delete(FAT, [3, 5]))
    assert_allclose(found.data, np.delete(SPECTRA, [3, 5], 0), atol=1e-6)
    assert "skipped 2 samples without a label: soil4, soil6" in found.notes


def test_ids_that_do_not_match_stop_the_command(cli):
    pd.DataFrame(SPECTRA, pd.Index(IDS, name="Sample"), AXIS).to_csv("d.csv")
    lab_sheet([f"X{k}" for k in range(12)]).rename(columns={"Code": "ID"}).to_csv(
        "lab.csv", index=False
    )
    flags = "info", "d.csv", "--labels", "lab.csv", "--target", "fat"
    assert "do not match" in cli.error(*flags)
    assert "samples: 12" in cli.follow(*flags)


def test_row_numbers_from_0_and_from_1_do_not_slip(cli):
    pd.DataFrame(SPECTRA, columns=AXIS).to_csv("d.csv")
    pd.DataFrame({"id": range(1, 13), "fat": FAT}).to_csv("lab.csv", index=False)
    assert_allclose(vicinal.read("d.csv", labels="lab.csv", target="fat").target, FAT)


def test_the_target_may_head_a_line_above_spectra_in_columns(cli):
    lines = [["Specimen", *np.arange(12) // 2], ["Fat:", *FAT[::2].repeat(2)], ["nm", *IDS]]
    pd.DataFrame([*lines, *np.c_[AXIS, SPECTRA.T]]).to_csv("d.csv", header=False, index=False)
    found = vicinal.read("d.csv", target="fat:")
    assert_allclose(found.data, SPECTRA, atol=1e-6)
    assert_allclose(found.target, FAT[::2].repeat(2))
    assert len(set(found.groups)) == 6


def test_a_sum_without_a_name_is_skipped_but_a_class_called_average_is_not(cli):
    table = pd.DataFrame(AMOUNTS, columns=list("abc"))
    pd.concat([table, table.sum().to_frame().T]).to_csv("d.csv", index=False)
    assert_allclose(vicinal.read("d.csv", target="c").target, AMOUNTS[:, 2])
    table.assign(label=6 * ["good"] + 6 * ["average"])[["label", "a"]].to_csv("d.csv", index=False)
    assert len(vicinal.read("d.csv").data) == 12


def test_a_log_is_not_taken_for_spectra_in_columns(cli):
    time = np.arange(200) / 10
    log = {"Time (s)": time, "flow": np.sin(time), "heat": time**2, "load": np.cos(3 * time)}
    pd.DataFrame(log).to_csv("log.csv", index=False)
    about = cli.json("info", "log.csv", "--method", "inspect")
    assert (about["n_samples"], about["n_features"]) == (200, 3)


def test_a_column_of_a_matrix_by_the_names_in_another_variable(cli):
    names = np.array(["fat", "water", "ash"], object)
    savemat("d.mat", {"NIR": SPECTRA, "Y": AMOUNTS, "analytes": names, "wavelength": AXIS})
    found = vicinal.read("d.mat", target="Water")
    assert_allclose(found.target, AMOUNTS[:, 1])
    assert found.axis.tolist() == AXIS.tolist()
    savemat(
        "d.mat",
        {"Xcal": SPECTRA[:8], "Ycal": AMOUNTS[:8], "Xval": SPECTRA[8:], "Yval": AMOUNTS[8:]},
    )
    found = vicinal.read("d.mat", target=3)
    assert_allclose(found.target, AMOUNTS[:, 2])
    assert found.split[1].tolist() == [8, 9, 10, 11]


@pytest.mark.parametrize("packed", [False, True])
def test_an_object_of_an_old_class_is_a_struct(cli, packed):
    fields = np.array([(SPECTRA, np.arange(12) % 2 + 1)], [("data", object), ("class", object)])
    savemat("d.mat", {"oils": MatlabObject(fields, "dataset")}, do_compression=packed)
    values, labels = cli.read("d.mat", "--target", "class")
    assert_allclose(values, SPECTRA, atol=1e-6)
    assert labels == 6 * ["1", "2"]
    if packed:
        whole = Path("d.mat").read_bytes()
        cut = zlib.compress(zlib.decompress(whole[136:])[:300])
        Path("d.mat").write_bytes(whole[:132] + struct.pack("<I", len(cut)) + cut)
        cli.error("info", "d.mat")


def test_a_scene_with_a_map_of_its_classes(cli):
    classes = np.arange(12).reshape(3, 4) % 3
    savemat("scene.mat", {"scene": SPECTRA.reshape(3, 4, -1)})
    np.save("truth.npy", classes)
    found = vicinal.read("scene.mat", labels="truth.npy")
    x, y = found.places.astype(int).T
    assert found.target.tolist() == classes[y, x].tolist() and len(x) == 8
    assert_allclose(found.data, SPECTRA[4 * y + x], atol=1e-6)


def test_exports_of_pictures(cli):
    X, y = planted(2, 2, 64)
    for part in ("Train Data", "Testing_set"):
        save_pictures(f"set/{part}", X, y)
    for path in Path("set").rglob("*.png"):  # each PNG is now the mask of a JPEG
        Image.open(path).save(path.with_suffix(".jpg"))
    found = vicinal.read("set")
    assert [len(rows) for rows in found.split] == [4, 4] and found.names[0].endswith(".jpg")
    save_pictures("flat", X, 4 * [""])
    rows = "".join(f"{k}.png, {1 - label}, {label}\n" for k, label in enumerate(y))
    Path("flat/_classes.csv").write_text(f"filename, bolt, nut\n{rows}")
    assert vicinal.read("flat").target.tolist() == 2 * ["bolt", "nut"]


def test_headings_with_an_exponent_and_a_unit(cli):
    names = [f"{x}.0cm-1" if x < 1400 else f"{x:.5e}cm-1" for x in AXIS]
    pd.DataFrame(SPECTRA, columns=names).assign(fat=FAT).to_csv("d.csv", index=False)
    assert_allclose(vicinal.read("d.csv", target="fat").axis, AXIS)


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


def test_each_class_may_number_its_own_specimens(cli):
    table = pd.DataFrame(np.tile(SPECTRA, (4, 1)), columns=AXIS)
    table = table.assign(sample=np.arange(48) // 2 % 12, meat=np.repeat(["pork", "beef"], 24))
    table.to_csv("d.csv", index=False)
    assert roles("d.csv")["sample"] == "group"
    assert vicinal.read("d.csv", drop=["sample"]).groups is None


@pytest.mark.parametrize("names", [("image/{}", "label/{}"), ("all/image_{}", "all/mask_{}")])
def test_masks_are_no_samples(cli, names):
    for name in (pattern.format(k) for pattern in names for k in range(3)):
        Path("d", name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("L", (8, 8), 90 if "image" in name else 255).save(f"d/{name}.png")
    assert vicinal.read("d").data.tolist() == 3 * [64 * [90]]


def test_a_folder_s_list_of_labels_needs_no_header(cli):
    Path("d/images").mkdir(parents=True)
    for k in range(4):
        Image.new("L", (8, 8), k).save(f"d/images/{k}.png")
    Path("d/labels.csv").write_text("".join(f"images/{k}.png  {'ab'[k % 2]}\n" for k in range(4)))
    assert vicinal.read("d").target.tolist() == ["a", "b", "a", "b"]


def test_datasets_for_calibration_and_validation(cli):
    def dataset(values):
        names = np.array([np.array(IDS[:6]), np.zeros(0)], object)
        return {"data": values, "label": names, "axisscale": [], "class": [], "date": np.ones(6)}

    parts = {"Xcal": SPECTRA[:6], "Ycal": FAT[:6, None], "Xval": SPECTRA[6:], "Yval": FAT[6:, None]}
    savemat("d.mat", {name: dataset(values) for name, values in parts.items()})
    found = vicinal.read("d.mat", target="Ycal")
    assert_allclose(found.target, FAT)
    assert found.split[1].tolist() == list(range(6, 12))
    assert_allclose(vicinal.read("d.mat", variable="Xval", target="Ycal").target, FAT[6:])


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


def test_replicates_in_several_tables_and_in_a_frame(cli):
    table = pd.DataFrame(SPECTRA, columns=AXIS).assign(ID=range(100, 112))
    table.to_csv("first.csv", index=False)
    table.to_csv("second.csv", index=False)
    pd.DataFrame({"ID": table.ID, "fat": FAT}).to_csv("lab.csv", index=False)
    for join in ("ID", "position"):
        found = vicinal.read(["first.csv", "second.csv"], labels="lab.csv", target="fat", join=join)
        assert found.groups.astype(int).tolist() == 2 * table.ID.tolist()
    twice, fat = pd.concat([table, table]), np.tile(FAT, 2)
    told = vicinal.Regressor().fit(twice, fat, groups=twice.ID)
    assert vicinal.Regressor().fit(twice, fat).rmse_ == told.rmse_


def test_replicates_by_the_stems_of_their_ids(cli):
    ids = [f"{300 + k // 3}_{k % 3 + 1}" for k in range(12)]
    table = pd.DataFrame(SPECTRA, columns=AXIS).assign(MouseID=ids, label=6 * ["a"] + 6 * ["b"])
    table.to_csv("d.csv", index=False)
    cli("info", "d.csv", "--plan", "plan.json")
    for flags in ({}, {"plan": "plan.json"}, {"groups": "^(.*)_"}):
        assert vicinal.read("d.csv", **flags).groups.tolist() == [name[:3] for name in ids]
    table.assign(label=6 * ["a", "b"]).to_csv("d.csv", index=False)
    assert vicinal.read("d.csv").groups is None


def test_a_file_s_own_column_is_not_learned_from_itself(cli):
    trials().to_csv("d.csv", index=False)
    with pytest.raises(ValueError, match="give target='heat'"):
        vicinal.Regressor().fit("d.csv", trials().heat)


def test_a_stream_gives_no_answer_to_wavelengths(cli):
    pd.DataFrame(SPECTRA, columns=AXIS).assign(fat=FAT).to_csv("d.csv", index=False)
    cli("train", "d.csv", "--target", "fat", "-o", "m")
    result = cli.run("predict", "m", "-", input=Path("d.csv").read_text())
    assert "line 1: this is a header" in result.stderr
    assert result.stdout.count(",,,") == 1


def test_an_axis_under_a_line_of_names(cli):
    lines = [["patientID", "ill", *(f"Var{k}" for k in range(60))], ["shift", "NaN", *AXIS]]
    lines += [[name, k % 2, *row] for k, (name, row) in enumerate(zip(IDS, SPECTRA, strict=True))]
    pd.DataFrame(lines).to_csv("d.csv", index=False, header=False)
    for flags in ({}, {"target": "ill"}):
        found = vicinal.read("d.csv", **flags)
        assert (found.axis.tolist(), found.target.tolist()) == (AXIS.tolist(), 6 * [0, 1])


def test_ids_that_count_up_alike_and_labels_on_one_line(cli):
    pd.DataFrame(SPECTRA, range(100, 112), AXIS).to_csv("d.csv")
    pd.DataFrame({"Sample": range(100, 112), "fat": FAT}).to_csv("lab.csv", index=False)
    assert_allclose(vicinal.read("d.csv", labels="lab.csv", target="fat").target, FAT)
    Path("line.csv").write_text(",".join(6 * "12"))
    assert vicinal.read("d.csv", labels="line.csv").target.tolist() == 6 * [1, 2]
    Path("groups.txt").write_text("\n".join([*map(str, range(10)), "J1", "J2"]))
    assert vicinal.read("d.csv", labels="line.csv", groups="groups.txt").groups[-1] == "J2"


@pytest.mark.parametrize("cell", ["", "n/a", "about 5"])
def test_a_sheet_s_first_row_may_lack_its_value(cli, cell):
    ids = [f"S{k:02}" for k in range(12)]
    pd.DataFrame(SPECTRA, pd.Index(ids, name="ID"), AXIS).to_csv("d.csv")
    pd.DataFrame({"ID": ids, "fat": [cell, *FAT[1:]]}).to_csv("lab.csv", index=False)
    assert_allclose(vicinal.read("d.csv", labels="lab.csv", target="fat").target, FAT[1:])


@pytest.mark.parametrize(("mark", "decimal"), [(",", "."), (".", ",")])
def test_wavelengths_with_marks_for_thousands(cli, mark, decimal):
    table = pd.DataFrame(SPECTRA + 0.00001, columns=[f"{x:,}".replace(",", mark) for x in AXIS])
    table.to_csv("d.csv", index=False, sep=";", decimal=decimal, float_format="%.5f")
    assert vicinal.read("d.csv").axis.tolist() == AXIS.tolist()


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


def test_statistics_under_a_trial(cli):
    rows = [f"Acme,N{k},{fat},{k % 5 + 0.5}" for k, fat in enumerate(FAT)]
    below = [",AVERAGE,5.1,2.2", ",CV (%),8.4,0.3", ",LSD (0.05),5.2,0.3"]
    Path("d.csv").write_text("\n".join(["brand,name,fat,moisture", *rows, *below]))
    assert_allclose(vicinal.read("d.csv", target="fat").target, FAT)


def test_a_few_temperatures_are_a_quantity(cli):
    heats = [800, 1000, 860, 950, 850, 1050, 925, 800, 950, 850, 990, 1000]
    pd.DataFrame(AMOUNTS, columns=[*"abc"]).assign(T=heats).to_csv("d.csv", index=False)
    assert "a quantity" in cli("info", "d.csv", "--target", "T")


def test_jcamp_after_a_long_comment(cli):
    points = "\n".join(f"{x},{y}" for x, y in zip(AXIS, SPECTRA[0], strict=True))
    fields = "##TITLE=a\n##JCAMP-DX=4.24\n##NPOINTS=60\n##XYPOINTS=(XY..XY)"
    Path("a.dx").write_text(f"$$ {30 * 'made '}\n{fields}\n{points}\n##END=\n")
    assert_allclose(vicinal.read("a.dx").data, SPECTRA[:1], 1e-6)
