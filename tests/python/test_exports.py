"""Exports that hold more than samples, or say more than their values."""

import zipfile
from datetime import date
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
import vicinal
from conftest import planted, save_pictures
from PIL import Image

pytestmark = pytest.mark.readers

AXIS = np.arange(600, 1800, 20)
CURVES = np.sin(AXIS / np.linspace(90, 200, 6)[:, None]).round(3)


def block(title, data, fields=""):
    return f"##TITLE={title}\n##JCAMP-DX=5.0\n{fields}{data}\n##END=\n"


def values_in(text, name="a.jdx"):
    Path(name).write_text(text)
    return vicinal.read(name).data.tolist()


def test_jcamp_blocks_have_their_own_factors_and_roles(cli):
    pairs = "##XYPOINTS=(XY..XY)\n1,2\n2,4\n3,6"
    blocks = block("a", pairs, "##YFACTOR=\t0.5\n") + block("b", pairs)
    assert values_in(blocks) == [[1, 2, 3], [2, 4, 6]]
    assert values_in(block("a: DARK SPECTRUM", pairs) + block("a", pairs)) == [[2, 4, 6]]
    commas = "##XYPOINTS=(XY..XY)\n1,5, 2,25\n2,5, -4,5"
    assert values_in(block("a", commas)) == [[2.25, -4.5]]


@pytest.mark.parametrize(
    ("fields", "data", "complaint"),
    [
        ("##FIRSTX=1\n##LASTX=6\n", "##XYDATA=(X++(Y..Y))\n1 1 2\n5 5 6\n3 3 4", "out of order"),
        ("##DATA TYPE=MASS SPECTRUM\n", "##XYDATA=(XY..XY)\n40,9\n43,2\n57,5", "list of peaks"),
    ],
)
def test_jcamp_that_would_be_misread(cli, fields, data, complaint):
    Path("a.jdx").write_text(block("a", data, fields))
    assert complaint in cli.error("info", "a.jdx")


def test_a_ts_file_s_tags_may_come_in_any_order(cli):
    text = "@classLabel true a b\n@problemName x\n@data\n1.5,2.5:a\n2.5,3.5:b\n"
    assert values_in(text, "a.ts") == [[1.5, 2.5], [2.5, 3.5]]


def test_a_workbook_reads_as_its_table_would(cli):
    book = openpyxl.Workbook()
    book.active.append(["measured", "size", "label"])
    for day, label in enumerate(["a", "b", "a", "#REF!"], 1):
        book.active.append([date(2024, 1, day), day + 0.5, label])
    book.create_sheet("lists").append(["a", "b"])
    book["lists"].sheet_state = "hidden"
    book.save("a.xlsx")
    assert "as in '2024-01-01'" in cli.error("info", "a.xlsx")
    values, labels = cli.read("a.xlsx", "--drop", "measured", "--skip-incomplete")
    assert (values, labels) == ([[1.5], [2.5], [3.5]], ["a", "b", "a"])


def test_cells_without_a_place_or_with_two_texts(cli):
    def text(word):
        return f'<c t="inlineStr"><v>{word}</v><is><t>{word}</t></is></c>'

    rows = [text("a") + text("b") + text("label"), "<c/><c><v>9</v></c>" + text("z")]
    rows += [f"<c><v>1.5</v></c><c><v>{k}.5</v></c>{text(word)}" for k, word in enumerate("xy")]
    sheet = f"<worksheet><sheetData><row>{'</row><row>'.join(rows)}</row></sheetData></worksheet>"
    openpyxl.Workbook().save("empty.xlsx")
    with zipfile.ZipFile("empty.xlsx") as empty, zipfile.ZipFile("a.xlsx", "w") as book:
        for name in empty.namelist():
            book.writestr(name, sheet if name.endswith("sheet1.xml") else empty.read(name))
    assert cli.read("a.xlsx", "--skip-incomplete") == ([[1.5, 0.5], [1.5, 1.5]], ["x", "y"])


def test_an_axis_is_never_a_sample(cli):
    pairs = np.stack([np.broadcast_to(AXIS, CURVES.shape), CURVES], 1).reshape(12, -1).T
    pd.DataFrame(pairs, columns=6 * ["Wavelength (nm)", "Abs"]).to_csv("pairs.csv", index=False)
    assert "another axis" in cli.error("info", "pairs.csv")
    Path("named.csv").write_text(",,".join("abcdef") + ",\n" + Path("pairs.csv").read_text())
    assert "another axis" in cli.error("info", "named.csv", "--layout", "columns")
    names = ["Sample", "Dark", "Reference", "Result"]
    pd.DataFrame(CURVES[:4].T, pd.Index(AXIS, name="Wave"), names).to_csv("lamp.csv")
    assert "--variable" in cli.error("info", "lamp.csv")
    np.testing.assert_allclose(vicinal.read("lamp.csv", variable=5).data[0], CURVES[3], atol=1e-6)
    long = {"class": np.repeat(list("aabbcc"), 60), "wavenumber": np.tile(AXIS, 6)}
    pd.DataFrame(long | {"intensity": CURVES.ravel()}).to_csv("long.csv", index=False)
    assert "a line for each point" in cli.error("info", "long.csv")
    assert cli.json("info", "long.csv", "--layout", "rows")["n_samples"] == 360


def test_places_on_a_map_are_no_features(cli):
    table = pd.DataFrame(CURVES, columns=[f"WL{place}" for place in AXIS])
    table.assign(x=np.arange(6) / 2, y=0.5, label=list("aabbcc")).to_csv("map.csv", index=False)
    assert "--drop x --drop y" in cli.error("info", "map.csv")
    assert vicinal.read("map.csv", drop=["x", "y"]).axis.tolist() == AXIS.tolist()


def test_a_pattern_finds_labels_in_the_columns_names(cli):
    names = [f"{name}_{k}" for name in ("pet", "pvc") for k in range(3)]
    pd.DataFrame(CURVES.T, pd.Index(AXIS, name="wavenumber"), names).to_csv("matrix.csv")
    assert cli.read("matrix.csv", "--label-pattern", "(.*)_")[1] == 3 * ["pet"] + 3 * ["pvc"]
    pd.DataFrame(CURVES).assign(label=names).to_csv("rows.csv", index=False)
    assert "no effect" in cli("info", "rows.csv", "--label-pattern", "(.*)_")


def test_previews_are_no_samples(cli):
    X, y = planted(2, 2, 256)
    save_pictures("parts", X, y)
    save_pictures("parts/0/@eaDir", X, y)
    picture = Image.open("parts/0/0.png")
    picture.save("parts/1/paged.tif", save_all=True, append_images=[picture.resize((6, 6))])
    assert cli.read("parts")[1] == ["0", "0", "1", "1", "1"]


def test_labels_that_come_with_an_export(cli):
    X, y = planted(2, 2, 64)
    save_pictures("set", X, 4 * [""])
    table = pd.DataFrame({"file_name": [f"{k}.png" for k in range(4)], "label": list("abba")})
    table.to_csv("set/metadata.csv", index=False)
    assert cli.read("set")[1] == list("abba")
    Path("set/metadata.csv").unlink()
    for k, label in enumerate(y):
        Path(f"set/{k}.png").rename(f"set/{['bolt', 'nut'][label]}-!-{k}.png")
    assert cli.read("set")[1] == ["bolt", "bolt", "nut", "nut"]


def test_a_test_set_that_was_trained_on(cli):
    X, y = planted()
    np.savez("a.npz", X=X, y=y)
    assert "24 of the 24 test" in cli.run("evaluate", "a.npz", "--test", "a.npz").stderr
    assert "test samples" not in cli.run("evaluate", "a.npz", "--folds", 2).stderr


def test_one_colour_picture_gets_one_label():
    X, y = planted(4, 2, 300)
    pictures = X.reshape(-1, 10, 10, 3)
    assert vicinal.LCLRDClassifier().fit(pictures, y).predict(pictures[1]).tolist() == [1]


def test_labels_cannot_steer_a_terminal(cli):
    Path("a.csv").write_text("size,label\n1.5,a\u009bb\n2.5,c\u202ed\n")
    assert "(a?b, c?d)" in cli("info", "a.csv")


def test_one_bad_file_does_not_stop_the_others(cli):
    save_pictures("parts", *planted(3, 2, 64))
    cli("train", "parts", "-o", "m.vicinal")
    Path("parts/0/2.png").write_bytes(Path("parts/0/2.png").read_bytes()[:60])
    assert "2.png" in cli.error("predict", "m.vicinal", "parts", "-o", "answers.csv", "-q")
    answers = pd.read_csv("answers.csv")
    assert answers.label[:5].tolist() == [0, 0, 1, 1, 1]
    assert answers["sample"][answers.label.isna()].tolist() == ["parts/0/2.png"]


def test_answers_carry_a_table_s_names_and_places(cli):
    table = pd.DataFrame(CURVES, columns=AXIS)
    table.assign(label=list("aabbcc")).to_csv("library.csv", index=False)
    cli("train", "library.csv", "-o", "m.vicinal")
    table.assign(id=list("uvwxyz")).to_csv("named.csv", index=False)
    table.assign(x=np.arange(6), y=7).to_csv("map.csv", index=False)
    assert cli.rows("predict", "m.vicinal", "named.csv")[1]["sample"] == "v"
    assert cli.rows("predict", "m.vicinal", "map.csv")[1]["sample"] == "x=1, y=7"
