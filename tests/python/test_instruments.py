"""The makers' formats, maps and cubes, and parts of an axis."""

import os
from pathlib import Path

import instruments
import numpy as np
import pandas as pd
import pytest
import vicinal
from conftest import ROOT
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

pytestmark = pytest.mark.readers

AXIS = np.arange(1800, 600, -20.0)
NAMES = np.array(["resin", "<b>fibre & co", "chalk"])
X = np.exp(-(((AXIS - np.array([[800], [1200], [1600]])) / 50) ** 2))
LAYOUT = np.array([[0, 0, 1, 2], [1, 1, 2, 2], [0, 2, 1, 0]])
PLACES = np.array([(x, y) for y in range(3) for x in range(4)])
REAL = Path(os.environ.get("VICINAL_DATA", ROOT.parent / "shared/data")) / "formats/instruments"


def write_cube(cube=X[LAYOUT], **how):
    for name, content in zip(("c.hdr", "c.img"), instruments.envi(AXIS, cube, **how), strict=True):
        Path(name).write_bytes(content)


@pytest.fixture
def library(cli):
    pd.DataFrame(X, columns=AXIS).assign(label=NAMES).to_csv("library.csv", index=False)
    cli("train", "library.csv", "-o", "m.vicinal")


@pytest.mark.parametrize("name", instruments.WRITERS)
def test_a_format_gives_its_spectra_back_unless_it_is_cut(cli, name):
    content = instruments.WRITERS[name](AXIS, X)
    Path("whole").write_bytes(content)
    found = vicinal.read("whole").data
    assert f"samples: {len(found)}" in cli("info", "whole")
    assert_allclose(found, X[: 1 if name in ("opus", "perkin_elmer") else 3], atol=1e-6)
    assert_allclose(vicinal.read("whole").axis, AXIS)
    for size in np.linspace(40, len(content) - 1, 8).astype(int):
        Path("cut").write_bytes(content[:size])
        assert "cut short" in cli.error("info", "cut")


@pytest.mark.parametrize("how", [{}, {"old": True}, {"order": ">"}])
def test_each_spectrum_of_an_spc_file_has_its_exponent(cli, how):
    scaled = (X - 0.5) * [[1], [1000], [0.01]]
    Path("s.spc").write_bytes(instruments.spc(AXIS, scaled, [1, 11, -5], **how))
    assert_allclose(vicinal.read("s.spc").data, scaled, rtol=1e-5, atol=1e-6)


@pytest.mark.skipif(not REAL.exists(), reason="the real files are absent; set VICINAL_DATA")
def test_real_files_agree_with_other_readers():
    paths = list(REAL.glob("expected/*.npz"))
    assert paths
    for path in paths:
        found, expected = vicinal.read(next(REAL.glob(f"*/{path.stem}"))), np.load(path)
        order, values = np.argsort(found.axis), expected["X"]
        assert len(found.data) == expected["n_spectra"]
        assert_allclose(found.axis[order], expected["axis"], rtol=5e-5)  # some have five digits
        assert_allclose(found.data[:20, order], values, atol=1e-4 * np.abs(values).max())


def test_a_model_reads_its_queries_by_the_block_that_it_was_trained_on(cli):
    Path("set").mkdir()
    for k in range(3):
        Path(f"set/{'abc'[k]}.0").write_bytes(instruments.opus(AXIS, X[k:]))
    cli("train", "set", "--variable", "ScSm", "-o", "m.vicinal")
    assert_allclose(vicinal.load("m.vicinal").repair(["set/b.0"])[0], 2 * X[1], atol=1e-5)
    assert "absorbance, sample single channel" in cli.error("info", "set/a.0", "--variable", "TR")


@pytest.mark.parametrize("interleave", ["bsq", "bil", "bip"])
@pytest.mark.parametrize("kind", ["<f4", ">i2"])
def test_a_cube_in_any_order(cli, interleave, kind):
    cube = (1000 * X[LAYOUT]).round() + 1
    cube[0, 1] = -9
    write_cube(cube, interleave=interleave, kind=kind, more="data ignore value = -9")
    found = vicinal.read("c.img")
    assert_array_equal(found.data, np.delete(cube.reshape(12, -1), 1, 0))
    assert_array_equal(found.places, np.delete(PLACES, 1, 0))
    Path("c.img").write_bytes(Path("c.img").read_bytes()[:-4])
    assert "cut short" in cli.error("info", "c.hdr")


@pytest.mark.parametrize("name", ["c.hdr", "c.npy", "f.npy", "m.wdf"])
def test_a_map_is_answered_by_place(cli, library, name):
    write_cube()
    np.save("c.npy", X[LAYOUT])
    np.save("f.npy", np.asfortranarray(X[LAYOUT]))
    Path("m.wdf").write_bytes(instruments.wdf(AXIS, X[LAYOUT.ravel()], PLACES, capacity=20))
    for verb, column in ("predict", "label"), ("unmix", "substance"):
        rows = cli.rows(verb, "m.vicinal", name)
        assert len(rows) == 12 and list(rows[0])[-2:] == ["x", "y"]
        assert all(row[column] == NAMES[LAYOUT[int(row["y"]), int(row["x"])]] for row in rows)


def test_a_picture_has_a_colour_for_each_class_and_replaces_only_its_like(cli, library):
    jitter = np.random.default_rng(0).normal(0, 0.02, PLACES.shape)
    Path("m.wdf").write_bytes(instruments.wdf(AXIS, X[LAYOUT.ravel()], 2.5 * PLACES + jitter))
    for verb in "unmix", "predict":
        cli(verb, "m.vicinal", "m.wdf", "-o", "map.png")
    colours = np.array(Image.open("map.png"))[80:450:150, 80:600:150].sum(2).ravel()
    assert_array_equal(colours[:, None] == colours, LAYOUT.reshape(-1, 1) == LAYOUT.ravel())
    Image.new("L", (2, 2)).save("own.png")
    assert "overwrite" in cli.error("predict", "m.vicinal", "m.wdf", "-o", "own.png", status=2)
    assert "no places" in cli.error("predict", "m.vicinal", "library.csv", "-o", "a.png", status=2)
    cli("report", "m.vicinal", "m.wdf", "-o", "map.html")
    assert f'"classes":{LAYOUT.ravel().tolist()}'.replace(" ", "") in Path("map.html").read_text()


def test_a_model_keeps_its_range_and_takes_whole_queries(cli):
    frame = pd.DataFrame(X, columns=AXIS)
    frame.assign(label=NAMES).to_csv("library.csv", index=False)
    cli("train", "library.csv", "--range", "620:1000,1800:1100", "-o", "m.vicinal")
    kept = (AXIS <= 1000) | (AXIS >= 1100)
    spoiled = np.where(kept, X, 50)
    np.save("rows.npy", spoiled)
    assert cli.labels("m.vicinal", "rows.npy") == NAMES.tolist()
    fitted = vicinal.LCLRDClassifier(range=[(620, 1000), (1100, 1800)]).fit(frame, NAMES)
    for model in fitted, vicinal.load("m.vicinal"):
        assert_array_equal(model.axis_, AXIS[kept])
        for queries in spoiled, X[:, kept], pd.DataFrame(spoiled, columns=AXIS):
            assert_allclose(model.repair(queries), X[:, kept], atol=1e-5)
    assert "no two points" in cli.error("info", "library.csv", "--range", "1:5", status=2)
