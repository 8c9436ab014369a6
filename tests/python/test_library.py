"""Spectra against a library: other ranges and units, hit lists and mixtures."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import vicinal
from scipy.ndimage import gaussian_filter1d
from vicinal import LCLRDClassifier

pytestmark = pytest.mark.readers

AXIS = np.arange(600.0, 1800, 3)
NAMES = np.array(["nylon", "pet", "pp", "ps", "pvc"])


def spectra(axis=AXIS, seed=0, noise=0.002):
    """An absorbance for each substance, of 12 peaks of its own."""
    peaks = np.random.default_rng(0).uniform([620, 0.2], [1780, 1], (5, 12, 2))
    curves = peaks[..., 1:] * np.exp(-(((axis - peaks[..., :1]) / 11) ** 2))
    return 0.03 + curves.sum(1) + np.random.default_rng(seed).normal(0, noise, (5, len(axis)))


def frame(values, axis=AXIS):
    return pd.DataFrame(np.atleast_2d(values), columns=axis)


def save(path, axis, values, header=""):
    Path(path).parent.mkdir(exist_ok=True)
    np.savetxt(path, np.c_[axis, values], delimiter=",", header=header, comments="")


def save_jcamp(path, axis, values, x_units, y_units):
    head = f"##TITLE=\n##JCAMP-DX=4.24\n##XUNITS={x_units}\n##YUNITS={y_units}\n##XYPOINTS=(XY..XY)"
    save(path, axis, values, head)


@pytest.fixture(scope="module")
def model():
    return LCLRDClassifier().fit(frame(spectra()).set_axis([f"{n} 1" for n in NAMES]), NAMES)


@pytest.fixture
def library(cli):
    for name, values in zip(NAMES, spectra(), strict=True):
        save(f"library/{name}.csv", AXIS, values)
    cli("train", "library", "-o", "library.vicinal")
    return "library.vicinal"


def test_another_instrument(model):
    axis = np.arange(640.0, 1760, 2)
    blurred = gaussian_filter1d(spectra(axis + 7, seed=1), 3)
    queries = np.sqrt(blurred.clip(0)) * np.linspace(2, 1, len(axis)) + np.sin(axis / 150)
    assert model.predict(frame(queries, axis)).tolist() == NAMES.tolist()


def test_a_short_query_is_compared_on_what_both_have(model):
    short = frame(spectra(AXIS[200:], seed=1), AXIS[200:])
    assert model.predict(short).tolist() == NAMES.tolist()
    assert model.matches(short, 1).similarities.min() > 0.95
    np.testing.assert_array_equal(model.classes_[model.unmix(short).argmax(1)], NAMES)


def test_references_may_have_empty_ends(cli):
    table = pd.DataFrame(spectra().T, pd.Index(AXIS, name="Wavenumber"), NAMES)
    table.iloc[:40, 1], table.iloc[-70:, 3] = np.nan, np.nan
    table.to_csv("library.csv")
    frame(spectra(seed=1)).to_csv("queries.csv", index=False)
    cli("train", "library.csv", "-o", "m.vicinal")
    assert cli.labels("m.vicinal", "queries.csv") == NAMES.tolist()
    assert LCLRDClassifier().fit(table.T, NAMES).score(frame(spectra(seed=1)), NAMES) == 1
    table.iloc[100, 0] = np.nan
    table.to_csv("library.csv")
    assert "filled from their neighbours" in cli("info", "library.csv")
    assert vicinal.read("library.csv").data[0, 100] == pytest.approx(
        table.iloc[[99, 101], 0].mean()
    )


def test_matches_are_named_and_in_order(model, tmp_path):
    model.save(tmp_path / "m.vicinal")
    hits = vicinal.load(tmp_path / "m.vicinal").matches(frame(spectra()), 9)
    assert hits.names.shape == (5, 5)
    assert hits.names[:, 0].tolist() == [f"{name} 1" for name in NAMES]
    assert hits.classes[:, 0].tolist() == NAMES.tolist()
    np.testing.assert_allclose(hits.similarities[:, 0], 1, atol=1e-4)
    assert (np.diff(hits.similarities) <= 0).all() and hits.similarities[:, 1].max() < 0.6


def test_names_outlast_an_enrolment(cli, library):
    save("new.csv", AXIS, spectra()[0, ::-1])
    cli("enroll", library, "new.csv", "--as", "new", "--remove", "pp", "-o", library)
    rows = cli.rows("predict", library, "new.csv", "library/pvc.csv", "--matches", 2)
    assert [(row["match"], row["match_label"]) for row in rows] == [
        ("new.csv", "new"),
        ("pvc.csv", "pvc"),
    ]
    assert float(rows[0]["similarity"]) > 0.99 > float(rows[0]["similarity_2"])


def test_planted_shares(model):
    shares = np.array([[1, 0, 0, 0, 0], [0, 0.7, 0, 0.3, 0], [0.2, 0, 0.5, 0, 0.3]])
    queries = 3 * shares @ spectra(seed=1) + np.linspace(0, 1, len(AXIS)) / 10
    found, unexplained = model.unmix(frame(queries), return_unexplained=True)
    np.testing.assert_array_equal(found > 0, shares > 0)
    np.testing.assert_allclose(found, shares, atol=0.02)
    assert unexplained.max() < 0.02
    found, unexplained = model.unmix(frame(spectra()[0, ::-1]), return_unexplained=True)
    assert found.sum() == pytest.approx(1) and unexplained[0] > 0.5


def test_transmittances_are_unmixed_as_absorbances():
    model = LCLRDClassifier().fit(frame(10 ** -spectra()), NAMES)
    shares = np.array([[0, 0.75, 0, 0.25, 0]])
    np.testing.assert_allclose(model.unmix(frame(10 ** -(shares @ spectra()))), shares, atol=0.02)


def test_the_command_tells_of_a_mixture(cli, library):
    save("blend.csv", AXIS, [0, 0.6, 0, 0, 0.4] @ spectra(seed=1))
    rows = cli.rows("unmix", library, "blend.csv", "library/pp.csv")
    assert [(row["substance"], round(float(row["share"]), 1)) for row in rows] == [
        ("pet", 0.6),
        ("pvc", 0.4),
        ("pp", 1),
    ]
    assert "blend.csv (pet, pvc)" in cli.run("predict", library, "blend.csv").stderr
    assert "mixture" not in cli.run("predict", library, "library").stderr
    cli("report", library, "blend.csv", "-o", "report.html")
    assert '"residual":"' in Path("report.html").read_text()


def test_python_tells_of_a_mixture(model):
    with pytest.warns(UserWarning, match=r"mixture.*row 1 \(pet, pvc\)"):
        model.predict(frame([0, 0.6, 0, 0, 0.4] @ spectra(seed=1)))


def test_only_signals_are_unmixed():
    X = np.random.default_rng(0).normal(size=(6, 4))
    with pytest.raises(ValueError, match="needs a model of signals"):
        LCLRDClassifier().fit(X, [0, 1] * 3).unmix(X)


@pytest.mark.parametrize(
    ("axis", "header", "flags"),
    [
        (AXIS, "cm-1,%T", []),
        (AXIS, "Wavenumber,Reflectance (%)", []),
        (AXIS, "", []),
        (1e7 / AXIS, "Wavelength (nm),Transmittance", []),
        (1e4 / AXIS, "XUNITS MICROMETERS\nYUNITS %T\nXYDATA", []),
        (1e4 / AXIS, "", ["--units", "transmittance,um"]),
    ],
)
def test_units_are_converted(cli, library, axis, header, flags):
    save("query.csv", axis, 100 * 10 ** -spectra(seed=1)[3], header)
    result = cli.run("predict", library, "query.csv", "--matches", 1, *flags)
    *_, name, _, similarity = result.stdout.splitlines()[1].split(",")
    assert name == "ps.csv" and float(similarity) > 0.97
    assert "converted" in result.stderr
    assert ("warning" in result.stderr) == (not header and not flags)


def test_a_library_keeps_its_units(cli):
    for k, (name, values) in enumerate(zip(NAMES, spectra(), strict=True)):
        if k < 3:
            save_jcamp(f"library/{name}.jdx", AXIS, values, "1/CM", "ABSORBANCE")
        else:
            save_jcamp(f"library/{name}.jdx", 1e4 / AXIS, 10**-values, "MICRONS", "TRANSMITTANCE")
    np.testing.assert_allclose(vicinal.read("library").data, spectra(), atol=1e-3)
    cli("train", "library", "-o", "m.vicinal")
    units = cli.json("info", "m.vicinal")["schema"]["units"]
    assert (units["values"], units["axis"]) == ("absorbance", "cm-1")


def test_python_converts_plain_rows(model):
    with pytest.warns(UserWarning, match="look like transmittance"):
        assert model.predict(10 ** -spectra(seed=1)).tolist() == NAMES.tolist()


def test_units_that_cannot_be_converted(cli):
    for name, values in zip(NAMES, spectra(), strict=True):
        save(f"library/{name}.csv", AXIS, values, "Raman shift (cm-1),Counts")
    cli("train", "library", "-o", "m.vicinal")
    save("nm.csv", AXIS, spectra()[0], "Wavelength (nm),Counts")
    assert "laser's wavelength" in cli.error("predict", "m.vicinal", "nm.csv")
    save("far.csv", AXIS + 1100, spectra()[0])
    assert "hardly overlap" in cli.error("predict", "m.vicinal", "far.csv")
    assert "not allowed" in cli.error("predict", "m.vicinal", "nm.csv", "--units", "feet", status=2)


def test_every_reference_of_a_large_library_can_be_found_shifted():
    random, axis = np.random.default_rng(0), np.arange(400)
    library = np.exp(-(((axis - random.uniform(0, 400, (2000, 8, 1))) / 4) ** 2)).sum(1)
    model = LCLRDClassifier(shape="signal").fit(library, np.arange(2000))
    queries = np.roll(library[::50], 3, axis=1) + random.normal(0, 0.05, (40, 400))
    assert model.predict(queries).tolist() == list(range(0, 2000, 50))
    assert model.matches(queries, 1).classes[:, 0].tolist() == list(range(0, 2000, 50))
