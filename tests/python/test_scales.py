"""Scale and units are decided once for a data set, and what a file states wins."""

from pathlib import Path

import instruments
import numpy as np
import onnx
import pytest
import tifffile
import vicinal
from conftest import planted
from numpy.testing import assert_allclose
from onnx import helper
from PIL import Image
from vicinal import LCLRDClassifier, Regressor

pytestmark = pytest.mark.readers

AXIS = np.linspace(400, 2400, 60)
DIP = 1 - 0.2 * np.exp(-(((AXIS - 1700) / 90) ** 2))
X, Y = planted(4, 2, 64)
STACK = X.reshape(-1, 8, 8)


def save_paints(folder, levels, heading):
    Path(folder).mkdir()
    for k, level in enumerate(levels):
        path = f"{folder}/{k}.csv"
        np.savetxt(path, np.c_[AXIS, level * DIP], "%g", ",", header=f"nm,{heading}", comments="")
    return [f"{folder}/{k}.csv" for k in range(len(levels))]


@pytest.mark.parametrize("heading", ["Reflectance (%)", "Reflectance"])
def test_a_black_paint_stays_black(cli, heading):
    levels = np.array([1.2, 1.5, 4, 20, 50, 85])
    assert_allclose(vicinal.read(save_paints("a", levels, heading)).data[:, 0], levels, rtol=1e-4)
    model = Regressor().fit(save_paints("b", levels, heading), levels)
    assert_allclose(model.predict(save_paints("black", [1.4], heading)), 1.4, atol=0.3)
    assert_allclose(model.predict(save_paints("shares", [0.5], "Reflectance")), 50, atol=1)


def save_deep(folder, stack):
    for k, pixels in enumerate(stack):
        Path(folder, str(Y[k])).mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels.astype(np.uint16)).save(f"{folder}/{Y[k]}/{k}.png")


def test_12_bit_pictures_fill_the_scale_and_a_dark_one_stays_dark(cli):
    deep = STACK * 16
    deep[0] /= 16
    save_deep("set", deep)
    values, _ = cli.read("set", tolerance=1e-3)
    assert_allclose(values, deep[np.argsort(Y, kind="stable")].reshape(8, -1) * 255 / 4095, 1e-5)
    model = LCLRDClassifier().fit("set")
    assert model.repair(["set/0/0.png"]).max() < 20
    for query in (deep[1:].astype(np.uint16), list(deep[1:].astype(int)), STACK[1:].astype("u1")):
        assert_allclose(model.repair(query), X[1:], atol=1.5)


def test_a_tiff_s_own_white_wins(cli):
    tifffile.imwrite("a.tif", STACK[0].astype(np.uint16), extratags=[(281, "H", 1, 1023)])
    assert_allclose(vicinal.read("a.tif").data[0], X[0] * 255 / 1023, 1e-5)


def test_queries_come_to_the_scale_of_training_arrays(cli):
    Image.fromarray(STACK[1].astype(np.uint8)).save("q.png")
    for stack in (STACK / 255, (STACK * 4095 / 255).round().astype(np.uint16)):
        model = LCLRDClassifier().fit(stack, Y)
        for query in (["q.png"], stack[1:2]):
            assert_allclose(model.repair(query)[0], stack[1].ravel(), rtol=2e-3)


def test_an_encoder_does_not_take_a_dark_picture_for_a_bright_one(cli):
    pytest.importorskip("onnxruntime")
    shapes = ("x", [1, 3, 8, 8]), ("y", [1, 3])
    ports = [[helper.make_tensor_value_info(name, 1, shape)] for name, shape in shapes]
    node = helper.make_node("ReduceMean", ["x"], ["y"], axes=[2, 3], keepdims=0)
    graph, opset = helper.make_graph([node], "mean", *ports), helper.make_opsetid("", 13)
    onnx.save(helper.make_model(graph, ir_version=8, opset_imports=[opset]), "mean.onnx")
    for level in (1, 255):
        Image.new("RGB", (8, 8), 3 * (level,)).save(f"{level}.png")
    flags = {"encoder": "mean.onnx", "encoder_mean": [0, 0, 0], "encoder_std": [1, 1, 1]}
    assert_allclose(vicinal.read(["1.png", "255.png"], **flags).data[:, -1], [1 / 255, 1], 1e-4)


def test_a_background_is_no_absorbance(cli):
    Path("library").mkdir()
    for name, place in {"ester": 1700, "nylon": 1200}.items():
        peak = np.exp(-(((AXIS - place) / 90) ** 2))
        Path(f"library/{name}.spa").write_bytes(instruments.omnic(AXIS, [peak]))
    Path("library/air.spa").write_bytes(instruments.omnic(AXIS, [30 * DIP], kind=15))
    said = cli.run("train", "library", "-o", "m")
    assert "in 2 classes" in said.stdout and "a background or an interferogram" in said.stderr
    assert "single beam" in cli.error("predict", "m", "library/air.spa")


def save_envi(cube, more, change=("", "")):
    header, values = instruments.envi(AXIS, cube, more=more)
    Path("c.hdr").write_text(header.decode().replace(*change))
    Path("c.img").write_bytes(values)


def test_what_an_envi_header_says(cli):
    gains = ", ".join(30 * ["2"] + 30 * ["4"])
    save_envi(DIP[None, None], f"data gain values = {{{gains}}}\ndata offset values = {{{gains}}}")
    assert_allclose(vicinal.read("c.hdr").data[0], (DIP + 1) * np.repeat([2, 4], 30), 1e-6)
    names = ", ".join(f"Band {k} ({place:.3f} nm)" for k, place in enumerate(AXIS))
    save_envi(DIP[None, None], f"band names = {{{names}}}", ("wavelength =", "other ="))
    assert_allclose(vicinal.read("c.hdr").axis, AXIS, atol=1e-3)
    more = "file type = ENVI Spectral Library\nspectra names = {Wavelengths, clay, sand}\n"
    library = np.array([AXIS, DIP, DIP / 2])
    header, values = instruments.envi([], library[..., None], more=more)
    Path("c.hdr").write_text(f"{header.decode()}reflectance scale factor = 1")
    Path("c.img").write_bytes(values)
    found = vicinal.read("c.hdr")
    assert found.target.tolist() == ["clay", "sand"]
    assert_allclose(found.data, library[1:], 1e-6)


def test_field_and_portable_spectrometers(cli):
    axis = np.r_[AXIS[:30], AXIS[27:]]  # two detectors overlap
    share = 20 + axis / 97
    np.savetxt("a.sig", np.c_[axis, axis, axis * share / 100, share], header="units= Radiance")
    found = vicinal.read("a.sig")
    assert_allclose([found.axis, found.data[0]], [AXIS, 20 + AXIS / 97], 1e-6)
    lines = ["laser;785", "Pixel;Wavenumber;Raman Shift;Dark;Dark Subtracted #1;Absorbance #1;"]
    lines += ["0; ; ;9,5;1,0;0,0;"]
    lines += [f"{k};{9e3 - x};{x};9.5;{DIP[k]};0.0;".replace(".", ",") for k, x in enumerate(AXIS)]
    Path("b.txt").write_text("\n".join(lines))
    found = vicinal.read("b.txt")
    assert_allclose([found.axis, found.data[0]], [AXIS, DIP], 1e-6)


def test_a_short_series_where_lengths_are_declared_equal(cli):
    Path("a.ts").write_text("@equalLength true\n@classLabel true a b\n@data\n1,2,3:a\n1,2:b\n")
    assert "line 5 has 2 values" in cli.error("info", "a.ts")


def test_an_axis_of_pixels_is_not_taken_for_wavenumbers(cli):
    rows = "".join(f"{k},{np.sin(k / 9):.3f}\n" for k in range(200, 400))
    for label, heading in ("a", "Pixels #"), ("b", "Wavenumber"):
        Path("spectra", label).mkdir(parents=True)
        Path("spectra", label, "1.csv").write_text(f"{heading},Intensity\n{rows}")
    assert "export every spectrum in cm-1" in cli.run("info", "spectra").stderr
