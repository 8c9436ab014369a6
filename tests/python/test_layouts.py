"""Where the samples lie in spectra, arrays and folders."""

import struct
import zlib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import vicinal
from conftest import planted, save_pictures
from laboratory import AMOUNTS, AXIS, FAT, IDS, SPECTRA
from numpy.testing import assert_allclose
from PIL import Image
from scipy.io import savemat
from scipy.io.matlab import MatlabObject

pytestmark = pytest.mark.readers


def test_the_target_may_head_a_line_above_spectra_in_columns(cli):
    lines = [["Specimen", *np.arange(12) // 2], ["Fat:", *FAT[::2].repeat(2)], ["nm", *IDS]]
    pd.DataFrame([*lines, *np.c_[AXIS, SPECTRA.T]]).to_csv("d.csv", header=False, index=False)
    found = vicinal.read("d.csv", target="fat:")
    assert_allclose(found.data, SPECTRA, atol=1e-6)
    assert_allclose(found.target, FAT[::2].repeat(2))
    assert len(set(found.groups)) == 6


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


@pytest.mark.parametrize("names", [("image/{}", "label/{}"), ("all/image_{}", "all/mask_{}")])
def test_masks_are_no_samples(cli, names):
    for name in (pattern.format(k) for pattern in names for k in range(3)):
        Path("d", name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("L", (8, 8), 90 if "image" in name else 255).save(f"d/{name}.png")
    assert vicinal.read("d").data.tolist() == 3 * [64 * [90]]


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


@pytest.mark.parametrize(("mark", "decimal"), [(",", "."), (".", ",")])
def test_wavelengths_with_marks_for_thousands(cli, mark, decimal):
    table = pd.DataFrame(SPECTRA + 0.00001, columns=[f"{x:,}".replace(",", mark) for x in AXIS])
    table.to_csv("d.csv", index=False, sep=";", decimal=decimal, float_format="%.5f")
    assert vicinal.read("d.csv").axis.tolist() == AXIS.tolist()


def test_jcamp_after_a_long_comment(cli):
    points = "\n".join(f"{x},{y}" for x, y in zip(AXIS, SPECTRA[0], strict=True))
    fields = "##TITLE=a\n##JCAMP-DX=4.24\n##NPOINTS=60\n##XYPOINTS=(XY..XY)"
    Path("a.dx").write_text(f"$$ {30 * 'made '}\n{fields}\n{points}\n##END=\n")
    assert_allclose(vicinal.read("a.dx").data, SPECTRA[:1], 1e-6)


def test_a_variable_s_code_for_a_gap_and_its_few_temperatures(cli):
    heat = np.array([300, 350, 400, 450, 500, 550, 600, 650, 700, 300, 350, 400])
    savemat("d.mat", {"X": SPECTRA, "fat": np.r_[FAT[:11], -9999], "heat": heat})
    assert_allclose(vicinal.read("d.mat", target="fat").target, FAT[:11])
    assert "trained regress" in cli("train", "d.mat", "--target", "heat", "-o", "m.vicinal")


def test_headings_that_change_their_style_midway(cli):
    names = [f"{place} nm" if place > 1450 else str(place) for place in AXIS]
    pd.DataFrame(SPECTRA, columns=names).assign(fat=FAT).to_csv("d.csv", index=False)
    assert vicinal.read("d.csv", target="fat").axis.tolist() == AXIS.tolist()
