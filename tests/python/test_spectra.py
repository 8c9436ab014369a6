"""Spectra: their files, their axis, and what instruments do to them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import vicinal
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_breast_cancer

AXIS = np.arange(200.0, 1400, 4)
NAMES = np.array(["calcite", "gypsum", "quartz"])


def spectra(per_class=4, axis=AXIS, seed=0):
    """Peaks that all classes share, and a weak one of each class's own."""
    random, y = np.random.default_rng(seed), np.arange(3 * per_class) % 3
    X = random.normal(1, 0.002, (len(y), len(axis)))
    for centre, height in [(400, 1), (1000, 0.6), (620 + 24 * y[:, None], 0.15), (1200, 0.4)]:
        X += height * random.uniform(0.9, 1.1, (len(y), 1)) * np.exp(-(((axis - centre) / 14) ** 2))
    return X.round(4), NAMES[y]


def columns(axis, values, line="{}\t{}\n"):
    return "".join(line.format(*pair) for pair in zip(axis, values, strict=True))


def save(folder, X, y, axis=AXIS):
    for number, (values, label) in enumerate(zip(X, y, strict=True)):
        Path(folder, label).mkdir(parents=True, exist_ok=True)
        Path(folder, label, f"{number}.txt").write_text(columns(axis, values))


def jcamp(data, count, form="(X++(Y..Y))"):
    head = f"##TITLE=t\n##JCAMP-DX=4.24\n##FIRSTX=10\n##LASTX={8 + 2 * count}\n##YFACTOR=0.5\n"
    return f"{head}##NPOINTS={count}\n##XYDATA={form}\n{data}\n##END=\n"


VALUES = spectra()[0][0]
PLAIN = columns(AXIS, VALUES)
EXPORTS = {
    "RRUFF": "##NAMES=Calcite\n##ID=1\n" + columns(AXIS, VALUES, "{}, {}\r\n") + "##END=\n\n",
    "Latin-1 header": "#Detector (°C)=\t-50.3\n#Grating=\t685\n" + PLAIN + "; a remark",
    "decimal commas": "Shift;Counts\n" + columns(AXIS, VALUES, "{};{};\n").replace(".", ","),
    "blanks": "2048 1 3\n>>>Begin<<<\n" + columns(AXIS, VALUES, "  {}   {}\n\n") + ">>>End<<<",
    "quoted": '"x","y"\n' + columns(AXIS, VALUES, '"{}","{}"\n'),
    "quoted with blanks": columns(AXIS, VALUES, '"{}"," {}"\n'),
    "named columns": "Gain,1.9\n\nPixel,Wavelength,Wavenumber,Processed\n0,1,196,NA\n"
    + columns(AXIS, VALUES, "7,800,{},{}\n"),
}


@pytest.mark.readers
@pytest.mark.parametrize("text", EXPORTS.values(), ids=EXPORTS)
def test_exports_read_as_the_plain_file(cli, text):
    for name, content in (("a", PLAIN), ("b", text)):
        Path("set", name).mkdir(parents=True)
        Path("set", name, "1.csv").write_bytes(content.encode("latin-1"))
    assert_allclose(cli.read("set")[0], [VALUES, VALUES], atol=1e-6)
    assert_array_equal(vicinal.read("set/b/1.csv").axis, AXIS)


@pytest.mark.readers
@pytest.mark.parametrize(
    "data",
    [
        "10 12 14 16 16 $$ a remark\n18 16 -3 1E+1",
        "10+12+14+16+16\n18+16-3+10",
        "10A2A4A6U\n20cA0",
        "10A2KT%\n16A6%j9J3\n22A0",
    ],
    ids=["AFFN", "PAC", "SQZ", "DIFDUP"],
)
def test_each_form_of_jcamp(cli, data):
    Path("s.jdx").write_text(jcamp(data, 7))
    found = vicinal.read("s.jdx")
    assert_array_equal(2 * found.data, [[12, 14, 16, 16, 16, -3, 10]])
    assert cli.json("info", "s.jdx")["schema"]["axis"] == list(range(10, 24, 2))


@pytest.mark.readers
@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("s.jdx", jcamp("10 1 2 3", 5), "cut short"),
        ("s.jdx", jcamp("10A2KK\n14C0K", 4), "damaged"),
        ("s.jdx", jcamp("10A2s99999999", 4), "limit"),
        ("s.txt", PLAIN.replace("\n600.0", "\noops\n600.0"), "line 101"),
        ("s.txt", PLAIN + PLAIN, "turns back"),
        ("s.txt", columns(AXIS, VALUES, "{}\t{}\t3\n"), "--variable"),
        ("s.txt", columns(AXIS / 1000, VALUES), "0.2 to 1.396, and the other spectra's from 200"),
        ("s.spc", "\0K\0\0", "two-column text"),
        ("s.wdf", "WDF1\0", "cut short"),
    ],
    ids=range(9),
)
def test_a_bad_file_is_named(cli, name, content, words):
    save("set", *spectra(2))
    Path("set/quartz", name).write_text(content)
    message = cli.error("info", "set")
    assert name in message and words in message


@pytest.mark.readers
def test_tables_in_rows_and_columns_and_series(cli):
    X, y = spectra()
    rows = pd.DataFrame(X, columns=AXIS).assign(label=y)
    rows.to_csv("rows.csv", index=False)
    pd.DataFrame(X.T, pd.Index(AXIS, name="Wavenumber"), y).to_csv("columns.csv")
    series = "".join(f"{','.join(map(str, x))}:{label}\n" for x, label in zip(X, y, strict=True))
    Path("series.ts").write_text(f'# "a remark\n@problemName p\n@classLabel true\n@data\n{series}')
    for name in ("rows.csv", "columns.csv", "series.ts"):
        values, labels = cli.read(name)
        assert_allclose(values, X, atol=1e-6)
        assert labels == list(y)
    assert_array_equal(vicinal.read("columns.csv").axis, AXIS)


def test_a_sorted_table_of_two_columns_is_still_a_table(cli):
    Path("t.csv").write_text(columns(np.arange(50) * 1.5, np.arange(50) // 25, "{},{}\n"))
    assert cli.json("info", "t.csv")["n_samples"] == 50


@pytest.mark.parametrize(
    "axis",
    [AXIS[::-1], np.arange(100, 1600, 0.7), np.arange(203, 1400, 7.0), np.arange(500, 1300, 3.0)],
    ids=["reversed", "finer", "coarser", "part"],
)
def test_queries_on_another_axis(cli, axis):
    save("set", *spectra())
    cli("train", "set", "-o", "m")
    Q, truth = spectra(1, axis, seed=1)
    save("new", Q, truth, axis)
    frame = pd.DataFrame(Q, columns=axis)
    frame.to_csv("new.csv", index=False)
    model = vicinal.load("m")
    for labels in (cli.labels("m", "new"), cli.labels("m", "new.csv"), model.predict(frame)):
        assert list(labels) == list(truth)
    assert len(model.enroll(["new/quartz/2.txt"], ["opal"]).classes_) == 4


def test_a_narrow_peak_keeps_its_area(cli):
    fine = np.arange(200, 1400, 0.25)
    for place in (1000, 1003, 1008):
        save(f"set{place}", *spectra(2))
        Path(f"set{place}/quartz/fine.txt").write_text(columns(fine, 64 * (fine == fine[place])))
        assert_allclose(vicinal.read(f"set{place}").data[-1].sum() * 4, 64 * 0.25, rtol=1e-5)


def faults(X):
    random, t = np.random.default_rng(0), np.linspace(0, 1, X.shape[1])
    return {
        "spikes": X + 4 * (random.random(X.shape) < 0.01),
        "drift": 2 * X + np.sin(3 * t + random.uniform(0, 6, (len(X), 1))),
        "shift": np.roll(X, 4, axis=1),
        "gap": np.where(abs(t - 0.7) < 0.06, 0, X),
        "saturation": np.minimum(X, 1.5),
    }


def test_rows_are_found_to_be_signals_and_survive_their_faults():
    X, y = spectra()
    Q, truth = spectra(10, seed=1)
    model, flat = (vicinal.LCLRDClassifier(shape=shape).fit(X, y) for shape in (None, "flat"))
    assert model.options_["shape"] == "signal"
    for name, damaged in faults(Q).items():
        assert model.score(damaged, truth) > 0.95, name
    assert flat.score(faults(Q)["shift"], truth) < 0.7


def test_embeddings_and_tables_are_no_signals():
    X, y = load_breast_cancer(return_X_y=True)
    normal = np.random.default_rng(0).normal
    for rows in (np.c_[X, X**2], normal(np.arange(50), size=(60, 50)), normal(size=(60, 384))):
        model = vicinal.LCLRDClassifier(tune=False).fit(rows[:60], y[:60])
        assert model.options_["shape"] == "flat"


def test_pixels_beside_an_embedding_are_no_signal():
    X, y = spectra(4)
    embedding = X @ np.random.default_rng(0).normal(size=(X.shape[1], 140)) / 1000
    assert vicinal.LCLRDClassifier().fit(np.c_[X, embedding], y).options_["shape"] == "flat"


def test_a_narrow_peak_of_a_class_is_no_spike():
    X, y = spectra(4)
    X[:, 100:130] = 1 + np.random.default_rng(0).normal(0, 0.002, (12, 30))
    X[np.arange(12), 20 + 60 * (np.arange(12) % 3)] += 2
    model = vicinal.LCLRDClassifier().fit(X[:9], y[:9])
    assert_allclose(model.repair(X[9:]), X[9:], atol=1e-5)
    assert model.score(X[9:], y[9:]) == 1


def test_repair_writes_spectra_on_their_own_axis(cli):
    save("set", *spectra())
    cli("train", "set", "-o", "m")
    axis = np.arange(1500, 100, -4.0)
    clean = spectra(1, axis, seed=1)[0][0]
    Path("hit.txt").write_text(columns(axis, clean + 5 * (axis == 800)))
    cli("repair", "m", "hit.txt", "-o", "mended.txt")
    places, values = np.loadtxt("mended.txt", delimiter=",", unpack=True)
    assert_array_equal(places, axis)
    assert_array_equal(values[axis != 800], clean[axis != 800])
    assert_allclose(values, clean, atol=0.02)
    cli("repair", "m", "set", "-o", "all.csv")
    assert_array_equal(vicinal.read("all.csv").axis, AXIS)


@pytest.mark.parametrize("damage", ["spikes:0.02", "drift:1", "shift:5"])
def test_each_corruption_harms_a_plain_method_and_not_ours(cli, damage):
    save("set", *spectra(12))
    methods = "--method", "lclrd", "--method", "knn:shape=flat", "--train-per-class", 3
    results = cli.json("evaluate", "set", *methods, "--corrupt", damage, "--corrupt-on", "test")
    ours, plain = (result["accuracy"]["mean"] for result in results["results"])
    assert ours > 0.9 > plain


def test_real_files(cli, data):
    folder = data / "formats" / "spectra"
    toluene = vicinal.read(folder / "jcamp" / "toluene.jdx")
    assert (toluene.axis[[0, -1]].tolist(), toluene.data.shape) == ([456, 3784], (1, 3329))
    assert vicinal.read(folder / "jcamp" / "tannic_acid.jdx").data.shape == (1, 1949)
    assert vicinal.read(folder / "ucr" / "GunPoint_TRAIN.ts").data.shape == (50, 150)
    assert vicinal.read(folder / "csv" / "collagen_in_columns_CONVERTED.csv").data.shape[1] == 234
    assert set(vicinal.read(folder / "rruff_folders").target) == {"Calcite", "Forsterite", "Quartz"}
    one_substance = vicinal.read(folder / "grids")
    strongest = one_substance.data[:, abs(one_substance.axis - 2250) < 150].argmax(1)
    assert len(strongest) == 3 and np.ptp(strongest) < 6
