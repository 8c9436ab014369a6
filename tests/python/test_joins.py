"""Sheets of labels, and replicates."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import vicinal
from laboratory import AMOUNTS, AXIS, FAT, IDS, SPECTRA, lab_sheet, roles
from numpy.testing import assert_allclose
from PIL import Image

pytestmark = pytest.mark.readers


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


def test_each_class_may_number_its_own_specimens(cli):
    table = pd.DataFrame(np.tile(SPECTRA, (4, 1)), columns=AXIS)
    table = table.assign(sample=np.arange(48) // 2 % 12, meat=np.repeat(["pork", "beef"], 24))
    table.to_csv("d.csv", index=False)
    assert roles("d.csv")["sample"] == "group"
    assert vicinal.read("d.csv", drop=["sample"]).groups is None


def test_a_folder_s_list_of_labels_needs_no_header(cli):
    Path("d/images").mkdir(parents=True)
    for k in range(4):
        Image.new("L", (8, 8), k).save(f"d/images/{k}.png")
    Path("d/labels.csv").write_text("".join(f"images/{k}.png  {'ab'[k % 2]}\n" for k in range(4)))
    assert vicinal.read("d").target.tolist() == ["a", "b", "a", "b"]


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


def test_a_frame_s_codes_of_specimens_are_no_categories():
    frame = pd.DataFrame(AMOUNTS[:, 1:], columns=["a", "b"]).assign(tray=IDS)
    twice, fat = pd.concat([frame, frame.assign(a=frame.a + 1)]), np.tile(FAT, 2)
    told = vicinal.Regressor().fit(twice[["a", "b"]], fat, groups=twice.tray)
    assert vicinal.Regressor().fit(twice, fat).rmse_ == told.rmse_


def test_rows_that_only_share_categories_are_no_replicates(cli):
    random = np.random.default_rng(0)
    sorts = {
        name: np.resize([f"{name} {c}" for c in "abcdefghijklmnopqrst"], 80) for name in "uvwxyz"
    }
    pd.DataFrame({**sorts, "t": random.normal(size=80), "gain": random.normal(size=80)}).to_csv(
        "d.csv", index=False
    )
    assert "duplicate" not in cli("train", "d.csv", "--target", "gain", "-o", "m.vicinal")
