"""Estimators take paths, Pillow images and stacks."""

from pathlib import Path

import numpy as np
import pytest
import vicinal
from conftest import planted, save_pictures
from numpy.testing import assert_array_equal
from PIL import Image
from sklearn.model_selection import cross_val_score

X, y = planted(features=64)


@pytest.fixture
def paths(cli):
    save_pictures("d", X, y)
    return [f"d/{label}/{number}.png" for number, label in enumerate(y)]


def test_every_form_gives_the_same_model(paths):
    stack = X.reshape(-1, 8, 8)
    forms = [
        paths,
        np.array(paths),
        list(map(Path, paths)),
        list(map(Image.open, paths)),
        stack,
        list(stack),
        stack[..., None],
    ]
    expected = vicinal.LCLRDClassifier(shape="8x8").fit(X, y).predict_proba(X)
    for form in forms:
        model = vicinal.LCLRDClassifier().fit(form, y)
        assert_array_equal(model.predict_proba(form), expected)
        assert_array_equal(model.predict_proba(paths), expected)
    assert cross_val_score(vicinal.SLSDA(), paths, y, cv=2).min() == 1
    assert vicinal.LCLRDClassifier().fit("d").score(paths, y) == 1


def test_a_model_from_the_command_takes_a_photograph(cli, paths):
    cli("train", "d", "--resize", "8x8", "-o", "m")
    Image.open(paths[1]).resize((64, 48), Image.NEAREST).convert("RGB").save("photo.jpg")
    model = vicinal.load("m")
    assert list(model.predict(["photo.jpg"])) == [1]
    with pytest.raises(OSError, match=r"nothing\.jpg"):
        model.predict(["nothing.jpg"])
    model.report(paths, y, "report.html")
    assert paths[0] in Path("report.html").read_text()
    with pytest.raises(OSError, match="another kind"):
        model.report(paths, y, "photo.jpg")


def test_read_names_its_own_options(paths):
    found = vicinal.read("d", resize=(4, 2))
    assert found.images.shape == (24, 2, 4) and set(found.names) == set(paths)
    Path("d.csv").write_text("a,b,label\n1,2,x\n3,y\n5,6,y\n")
    with pytest.raises(ValueError, match="the option skip_incomplete"):
        vicinal.read("d.csv")
    with pytest.raises(TypeError, match="no reading option 'size'"):
        vicinal.read("d", size=3)
