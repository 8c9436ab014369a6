"""Exports that hold more than samples, or say more than their values."""

import gzip
import resource
import zipfile
from datetime import date
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
import tifffile
import vicinal
from conftest import COMMAND, planted, save_pictures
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
    assert vicinal.read("a.xlsx", skip_incomplete=True).names[0] == "2024-01-01"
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
    text = ",,".join("abcdef") + ",\n" + Path("pairs.csv").read_text() + "\nScan rate 600\n"
    Path("named.csv").write_text(text)
    values, labels = cli.read("named.csv", tolerance=1e-6)
    np.testing.assert_allclose(values, CURVES, atol=1e-6)
    assert labels == list("abcdef") and len(vicinal.read("pairs.csv").data) == 6
    pairs[:, 2] += 1
    pd.DataFrame(pairs, columns=6 * ["Wavelength (nm)", "Abs"]).to_csv("own.csv", index=False)
    assert "another axis" in cli.error("info", "own.csv")
    names = ["Sample", "Dark", "Reference", "Result"]
    pd.DataFrame(CURVES[:4].T, pd.Index(AXIS, name="Wave"), names).to_csv("lamp.csv")
    assert "--variable" in cli.error("info", "lamp.csv")
    np.testing.assert_allclose(vicinal.read("lamp.csv", variable=5).data[0], CURVES[3], atol=1e-6)
    matrix = pd.DataFrame(CURVES.T, pd.Index(AXIS, name="wavenumber"), list("abcdef"))
    matrix.assign(remark="checked").to_csv("remarks.csv")
    points = np.c_[np.repeat([0.5, 1.5], 60), np.tile(AXIS, 2), CURVES[:2].ravel()]
    np.savetxt("nameless.txt", points, "%g")
    np.testing.assert_allclose(vicinal.read("remarks.csv").data, CURVES, atol=1e-6)
    np.testing.assert_allclose(vicinal.read("nameless.txt").data, CURVES[:2], atol=1e-6)
    long = {"class": np.repeat(list("aabbcc"), 60), "wavenumber": np.tile(AXIS, 6)}
    pd.DataFrame(long | {"intensity": CURVES.ravel()}).to_csv("long.csv", index=False)
    values, labels = cli.read("long.csv")
    np.testing.assert_allclose(values, CURVES, atol=1e-6)
    assert labels == list("aabbcc")
    assert cli.json("info", "long.csv", "--layout", "rows")["n_samples"] == 360


def test_places_on_a_map_are_no_features(cli):
    table = pd.DataFrame(CURVES, columns=[f"WL{place}" for place in AXIS])
    table.assign(x=np.arange(6) / 2, y=0.5, label=list("aabbcc")).to_csv("map.csv", index=False)
    found = vicinal.read("map.csv")
    assert found.axis.tolist() == AXIS.tolist() and found.places[1].tolist() == [0.5, 0.5]


def test_a_pattern_finds_labels_in_the_columns_names(cli):
    names = [f"{name}_{k}" for name in ("pet", "pvc") for k in range(3)]
    pd.DataFrame(CURVES.T, pd.Index(AXIS, name="wavenumber"), names).to_csv("matrix.csv")
    assert cli.read("matrix.csv", "--label-pattern", "(.*)_")[1] == 3 * ["pet"] + 3 * ["pvc"]
    pd.DataFrame(CURVES).assign(label=names).to_csv("rows.csv", index=False)
    assert cli.read("rows.csv", "--label-pattern", "(.*)_")[1] == 3 * ["pet"] + 3 * ["pvc"]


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


def train_on_curves(cli):
    pd.DataFrame(CURVES, columns=AXIS).assign(label=list("abcdef")).to_csv(
        "library.csv", index=False
    )
    cli("train", "library.csv", "-o", "m.vicinal")


def test_maps_as_microscopes_export_them(cli):
    train_on_curves(cli)
    places = np.c_[np.arange(6) % 3 * 2.5, np.arange(6) // 3]
    points = np.c_[np.repeat(places, 60, 0), np.tile(AXIS, 6), CURVES.ravel()]
    np.savetxt("long.txt", points, "%g", "\t", header="X\tY\t#Wave\t#Intensity", comments="#")
    header = "\t\t" + "\t".join(map(str, AXIS))
    np.savetxt("wide.txt", np.c_[places, CURVES], "%g", "\t", header=header, comments="")
    for name in ("long.txt", "wide.txt"):
        rows = cli.rows("predict", "m.vicinal", name)
        assert [row["label"] for row in rows] == list("abcdef")
        assert [rows[4][key] for key in ("sample", "x", "y")] == [f"{name}#5", "2.5", "1"]
    np.savetxt("tall.txt", np.c_[AXIS, np.tile(CURVES, (3, 1)).T], "%g", "\t")
    assert cli.labels("m.vicinal", "tall.txt") == 3 * list("abcdef")


def test_a_header_that_is_padded_with_zeros(cli):
    train_on_curves(cli)
    header = "Spectrometer: A1" + 30 * "\0" + "\nWave;Value"
    np.savetxt("a.ttt", np.c_[AXIS, CURVES[2]], "%g", ";", header=header, comments="")
    assert cli.labels("m.vicinal", "a.ttt") == ["c"]


def test_the_plan_gives_each_column_a_role(cli):
    Path("a.csv").write_text("note,size,weight,kind\nx,1.5,2.5,a\ny,2.5,3.5,b\n")
    flags = ["a.csv", "--drop", "note", "--labels", "kind"]
    plan = {entry["role"]: entry["names"] for entry in cli.json("info", *flags)["plan"]}
    assert plan == {"skipped": ["note"], "feature": ["size", "weight"], "label": ["kind"]}
    assert "--colour has no effect" in cli("info", *flags, "--colour")
    assert "no effect" not in cli("info", *flags)


def test_a_list_of_peaks_is_no_curve(cli):
    peaks = "".join(f"{40 + 3 * k} {k % 7}\n" for k in range(40))
    Path("a.msp").write_text(f"Name: anisole\nNum Peaks: 40\n{peaks}")
    assert "list of peaks" in cli.error("info", "a.msp")


def test_folders_of_vectors_and_of_workbooks(cli):
    for k, curve in enumerate(CURVES[:4]):
        for folder in ("vectors", "books"):
            Path(folder, "ab"[k // 2]).mkdir(parents=True, exist_ok=True)
        np.save(f"vectors/{'ab'[k // 2]}/{k}.npy", curve)
        table = pd.DataFrame({"wavenumber": AXIS, "absorbance": curve})
        table.to_excel(f"books/{'ab'[k // 2]}/{k}.xlsx", index=False)
    for folder in ("vectors", "books"):
        values, labels = cli.read(folder)
        np.testing.assert_allclose(values, CURVES[:4], atol=1e-6)
        assert labels == list("aabb")


def test_an_archive_s_axis_is_used(cli):
    np.savez("a.npz", X=CURVES, y=np.arange(6), axis=AXIS)
    assert vicinal.read("a.npz").axis.tolist() == AXIS.tolist()


def test_label_studio_s_export(cli):
    save_pictures("photos", planted(2, 2, 64)[0], 4 * [""])
    images = [f"/data/upload/3/0a1b2c3{k}-{k}.png" for k in range(4)]
    table = pd.DataFrame({"annotator": 1, "choice": list("abba"), "id": range(4), "image": images})
    table.to_csv("export.csv", index=False)
    assert cli.read("photos", "--labels", "export.csv")[1] == list("abba")


def test_the_model_s_classes_decide_what_labels_a_query(cli):
    X, y = planted(3, 2, 64)
    save_pictures("parts", X, np.array(["broken", "good"])[y])
    cli("train", "parts", "-o", "m.vicinal")
    for path in sorted(Path("parts").glob("*/*.png")):
        path.rename(path.with_name(f"test_{path.name}"))
    cli("report", "m.vicinal", "parts/broken", "parts/good", "-o", "r.html")
    assert '"test"' not in Path("r.html").read_text()


def test_pages_that_are_channels_get_a_question(cli):
    stack = np.random.default_rng(0).integers(0, 255, (3, 8, 8), np.uint8)
    tifffile.imwrite("a.tif", stack, imagej=True, metadata={"axes": "CYX"})
    assert "--layout rows" in cli.error("info", "a.tif")
    assert cli.json("info", "a.tif", "--layout", "rows")["n_samples"] == 3


COLOURS = np.random.default_rng(0).integers(20, 240, (8, 8, 3), np.uint8)
BAND = COLOURS[..., :1] // 4


@pytest.mark.parametrize(
    ("pixels", "options", "expected"),
    [
        (COLOURS.astype(np.uint16) * 257, {"photometric": "rgb"}, COLOURS),
        (COLOURS.astype(np.float32) / 255, {"photometric": "rgb"}, COLOURS),
        (np.dstack([COLOURS, BAND]), {"photometric": "rgb", "extrasamples": [0]}, COLOURS),
        (255 - BAND[..., 0], {"photometric": "miniswhite"}, BAND),
    ],
    ids=["deep", "shares", "fourth band", "inverted"],
)
def test_tiffs_have_the_same_values_in_the_command_and_in_python(cli, pixels, options, expected):
    for name in "ab":
        Path("set", name).mkdir(parents=True)
        tifffile.imwrite(f"set/{name}/1.tif", pixels, **options)
    values, _ = cli.read("set", *["--colour"] * (pixels.ndim == 3), tolerance=1e-3)
    found = np.array(values[0])
    np.testing.assert_allclose(found / found.max(), expected.ravel() / expected.max(), atol=1e-3)


def test_files_from_0_to_1_meet_a_model_of_bytes(cli):
    X, y = planted(3, 3, 64)
    save_pictures("parts", X, y)
    cli("train", "parts", "-o", "m.vicinal")
    tifffile.imwrite("q.tif", X[1].reshape(8, 8) / 255)
    np.testing.assert_allclose(vicinal.read("q.tif").data[0], X[1], atol=1e-3)
    assert cli.labels("m.vicinal", "q.tif") == ["1"]


def test_small_files_that_unpack_to_huge_ones(cli):
    header = "".join(f"@attribute a{k} numeric\n" for k in range(200_000))
    with gzip.open("sparse.arff.gz", "wt") as file:
        file.write(f"@relation r\n{header}@data\n" + 30_000 * "{1 1}\n")
    openpyxl.Workbook().save("empty.xlsx")
    rows = "".join(f'<row><c r="XFD{k}"><v>1</v></c></row>' for k in range(1, 20_000))
    with zipfile.ZipFile("empty.xlsx") as empty, zipfile.ZipFile("far.xlsx", "w") as book:
        for name in empty.namelist():
            sheet = f"<worksheet><sheetData>{rows}</sheetData></worksheet>"
            book.writestr(name, sheet if name.endswith("sheet1.xml") else empty.read(name))

    def cap():
        if "asan" not in COMMAND:  # the sanitizer reserves terabytes
            resource.setrlimit(resource.RLIMIT_AS, (3 << 30, 3 << 30))

    for name in ("sparse.arff.gz", "far.xlsx"):
        assert "past the limit" in cli.error("info", name, preexec_fn=cap)


def test_python_s_fit_says_what_it_guessed(cli):
    X, y = planted(3, 2, 64)
    save_pictures("photos", X, 6 * [""])
    with pytest.warns(UserWarning, match="order"):
        vicinal.LCLRDClassifier().fit("photos", y)
    with pytest.warns(UserWarning, match="weights"):
        model = vicinal.LCLRDClassifier().fit(X, y, np.linspace(0.1, 0.9, 6))
    X[:, 5] = np.nan
    assert model.predict_proba(X, missing=np.nan).argmax(1).tolist() == y.tolist()
    assert np.isfinite(model.score_samples(X, missing=np.nan)).all()
    with pytest.raises(OSError, match="absent"):
        model.predict(["photos/0.png", "absent.png"])
