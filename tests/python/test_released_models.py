"""Model files that releases wrote. Nothing in tests/models is ever written again."""

import numpy as np
import pandas as pd
import pytest
import vicinal
from conftest import ROOT
from numpy.testing import assert_allclose, assert_array_equal

MODELS = ROOT / "tests" / "models"


def name_of(path):
    return str(path.relative_to(MODELS))


def assert_is_among_thresholds(old, model, rate):
    """A threshold's rank was rounded, and is now rounded down."""
    half_a_rank = 0.5 / (1 + model._array("familiarities").size)
    assert model.rejection_threshold(rate) <= old == model.rejection_threshold(rate + half_a_rank)


@pytest.mark.parametrize("path", sorted(MODELS.glob("*.vicinal")), ids=name_of)
def test_each_method_of_format_1_still_opens(path):
    """The files were trained on planted(4, 3, 32)."""
    model = vicinal.load(path)
    expected = np.load(MODELS / "transforms.npz")
    assert_array_equal(model.predict(expected["queries"]), [0, 1, 2])
    assert_allclose(model.transform(expected["queries"]), expected[path.stem], atol=5e-3)


@pytest.mark.parametrize("path", sorted(MODELS.glob("format*/methods/*.vicinal")), ids=name_of)
def test_each_method_that_a_later_format_added_still_opens(path):
    model = vicinal.load(path)
    expected = np.load(path.parent / "answers.npz")
    queries = expected["queries"]
    assert_allclose(model.transform(queries), expected[f"{path.stem}.codes"], atol=5e-3)
    assert_allclose(model.predict_proba(queries), expected[f"{path.stem}.probabilities"], atol=5e-3)


@pytest.mark.parametrize("path", sorted(MODELS.glob("format2/*.vicinal")), ids=name_of)
def test_each_kind_of_format_2_answers_as_it_did_and_takes_new_classes(path, tmp_path):
    answers = {
        key.removeprefix(f"{path.stem}."): values
        for key, values in np.load(path.parent / "answers.npz").items()
    }
    queries = answers["queries"]
    vicinal.load(path).save(tmp_path / "again.vicinal")
    for model in map(vicinal.load, (path, tmp_path / "again.vicinal")):
        assert_array_equal(model.predict(queries), answers["labels"])
        assert_is_among_thresholds(answers["threshold"], model, 0.2)
        rejected = [
            one < answers["threshold"]
            for one in (model.score_samples(queries), answers["familiarities"])
        ]
        assert abs(np.mean(rejected[0]) - np.mean(rejected[1])) <= 0.2
        if path.stem == "flat":  # the others may gain from better mending and fusion
            assert_allclose(model.predict_proba(queries), answers["probabilities"], atol=5e-3)
            assert_allclose(model.score_samples(queries), answers["familiarities"], atol=1e-3)
            assert_allclose(model.repair(queries), answers["repairs"], atol=0.1)
    model.enroll(answers["newcomers"][1:], 3 * ["new"])
    assert model.predict(answers["newcomers"][:1]) == ["new"]
    assert_array_equal(model.predict(queries), answers["labels"])


@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
@pytest.mark.parametrize("path", sorted(MODELS.glob("format1/*.vicinal")), ids=name_of)
def test_a_recogniser_answers_as_it_did(path, tmp_path):
    answers = np.load(path.parent / "answers.npz")
    queries = answers["queries"]
    gaps = np.where(np.arange(queries.shape[1]) % 9 == 0, np.nan, queries)
    vicinal.load(path).save(tmp_path / "again.vicinal")
    for model in map(vicinal.load, (path, tmp_path / "again.vicinal")):
        assert_array_equal(model.predict(queries), answers[f"{path.stem}.labels"])
        for name, found, tolerance in [
            ("codes", model.transform(queries), 5e-3),
            ("probabilities", model.predict_proba(queries), 5e-3),
            ("familiarities", model.score_samples(queries), 1e-3),
            ("repairs", model.repair(queries), 0.1),
            ("fills", model.repair(gaps, missing=np.nan), 0.5),  # rounding can add a sweep
        ]:
            assert_allclose(found, answers[f"{path.stem}.{name}"], atol=tolerance, err_msg=name)
        for rate, old in zip((0.05, 0.2, 0.5), answers[f"{path.stem}.thresholds"], strict=True):
            assert_is_among_thresholds(old, model, rate)


def test_a_picture_model_of_format_1_reads_queries_as_it_did(cli):
    folder = MODELS / "format1"
    result = cli.run(
        "transform", folder / "picture.vicinal", folder / "sideways.png", "-o", "codes.npy"
    )
    assert "orientation" in result.stderr
    assert_allclose(np.load("codes.npy"), np.load(folder / "answers.npz")["sideways"], atol=1e-3)


def test_a_format_1_model_without_probabilities_says_so(cli):
    queries = np.load(MODELS / "transforms.npz")["queries"]
    with pytest.raises(ValueError, match="no probabilities; train it again"):
        vicinal.load(MODELS / "src.vicinal").predict_proba(queries)
    np.save("q.npy", queries)
    result = cli.run("predict", MODELS / "src.vicinal", "q.npy")
    assert result.stdout.startswith("sample,label\n1,0\n") and "no probabilities" in result.stderr


@pytest.mark.parametrize("path", sorted(MODELS.glob("format[3-9]/*.vicinal")), ids=name_of)
def test_each_kind_of_the_later_formats_answers_as_it_did(path, tmp_path):
    answers = np.load(path.parent / "answers.npz")
    queries = answers[f"{path.stem}.queries"]
    vicinal.load(path).save(tmp_path / "again.vicinal")
    for model in map(vicinal.load, (path, tmp_path / "again.vicinal")):
        assert_array_equal(model.predict(queries), answers[f"{path.stem}.labels"])
        # A fault may have become plainer, and damage less strange.
        found, old = model.score_samples(queries), answers[f"{path.stem}.scores"]
        is_low = old < (model.offset_ if path.stem == "inspector" else 0.2 * old.max())
        assert_allclose(found[~is_low], old[~is_low], atol=0.05)
        assert (found[is_low] < 0.7 * old.max()).all()
        if (expected := answers.get(f"{path.stem}.probabilities")) is not None:
            assert_allclose(model.predict_proba(queries)[~is_low], expected[~is_low], atol=0.02)
    if path.stem == "library":
        assert model.matches(queries, 1).names[:, 0].tolist() == [f"{n} 1" for n in model.classes_]
        assert model.predict(10**-queries).tolist() == model.classes_.tolist()
    if path.stem == "pool":
        model.enroll(queries[:1], answers["pool.labels"][:1])
        assert (model.n_given_, model.n_inferred_) == (4, 21)


@pytest.mark.parametrize("path", sorted(MODELS.glob("*/networks/*.vicinal")), ids=name_of)
def test_a_model_with_a_network_sees_pictures_as_it_did(cli, monkeypatch, path):
    answers, model = np.load(path.parent / "answers.npz"), vicinal.load(path)
    if path.with_suffix(".onnx").exists():
        monkeypatch.setenv("XDG_CACHE_HOME", "cache")
        model.encoder = path.with_suffix(".onnx")
    elif cli.run("info", MODELS / "format1" / "sideways.png", "--encoder=dinov2-small").returncode:
        pytest.skip("the encoder needs ONNX Runtime and a download")
    found, old = model.transform(answers["queries"]), answers[path.stem]
    assert np.linalg.norm(found - old) < 0.1 * np.linalg.norm(old)  # processors round differently


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("path", sorted(MODELS.glob("*/inspector.vicinal")), ids=name_of)
def test_no_released_inspector_passes_a_black_frame(path):
    queries = np.load(path.parent / "answers.npz")["inspector.queries"]
    assert (vicinal.load(path).predict(np.vstack([0 * queries, queries / 20])) == -1).all()


@pytest.mark.filterwarnings("ignore:most of these samples")
@pytest.mark.parametrize("path", sorted(MODELS.glob("*/quantities/*.vicinal")), ids=name_of)
def test_a_regressor_answers_as_it_did(path, tmp_path):
    answers = np.load(path.parent / "answers.npz")
    queries = answers[f"{path.stem}.queries"]
    vicinal.load(path).save(tmp_path / "again.vicinal")
    for model in map(vicinal.load, (path, tmp_path / "again.vicinal")):
        assert_allclose(model.predict_interval(queries), answers[f"{path.stem}.bounds"], atol=0.02)


@pytest.mark.parametrize("path", sorted(MODELS.glob("*/tables/*.vicinal")), ids=name_of)
def test_a_table_with_categories_and_gaps_is_answered_as_it_was(path):
    model, rows = vicinal.load(path), pd.read_csv(path.with_suffix(".csv"))
    labels, confidences = rows.pop("label"), rows.pop("confidence")
    assert_array_equal(model.predict(rows), labels)
    assert_allclose(model.predict_proba(rows).max(1), confidences, atol=0.02)
