"""The estimators keep scikit-learn's conventions."""

import doctest
import pickle

import numpy as np
import pandas as pd
import pytest
import vicinal
from conftest import ESTIMATORS, planted
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks
from vicinal import PCA, SLSDA, LCLRDClassifier, _core


def instance(kind):
    """The checks give every estimator arbitrary labels, about which an inspector would ask."""
    return kind(good="all") if kind is vicinal.Inspector else kind()


@estimator_checks.parametrize_with_checks([instance(kind) for kind in ESTIMATORS])
def test_conventions(estimator, check):
    check(estimator)


@pytest.mark.filterwarnings("ignore:X (has|does not have valid) feature names")
def test_feature_names_and_set_output(kind):
    estimator_checks.check_dataframe_column_names_consistency(kind.__name__, kind(tune=False))
    estimator_checks.check_transformer_get_feature_names_out_pandas(kind.__name__, kind(tune=False))
    estimator_checks.check_set_output_transform_pandas(kind.__name__, kind(tune=False))


def test_every_method_has_an_estimator_with_its_options():
    declared = {
        method.name: {option.key for option in method.options} for method in _core.methods()
    }
    extra = {"random_state", "n_jobs", "verbose", "unlabelled"}
    assert declared == {
        kind._method: set(kind().get_params()) - extra - set(kind._reading_options)
        for kind in ESTIMATORS
    }


@pytest.mark.parametrize("kind", ESTIMATORS)
def test_docstring_example(kind):
    example = doctest.DocTestParser().get_doctest(kind.__doc__, {}, kind.__name__, None, None)
    outcome = doctest.DocTestRunner().run(example)
    assert outcome.attempted and not outcome.failed


def test_grid_search_over_a_pipeline():
    X, y = planted()
    pipeline = make_pipeline(SLSDA(tune=False), LCLRDClassifier(tune=False))
    search = GridSearchCV(pipeline, {"slsda__n_components": [2, 3]}, cv=2).fit(X, y)
    assert pickle.loads(pickle.dumps(search)).score(*planted(seed=2)) == 1


def test_an_unsupervised_step_ignores_a_regression_target():
    X, _ = planted()
    target = X[:, 0] + 0.5
    assert make_pipeline(PCA(8, scaling="none"), Ridge()).fit(X, target).score(X, target) > 0.9


def test_learned_state():
    X, y = planted()
    model = LCLRDClassifier(atoms_per_class=2).fit(X, np.array(["c", "a", "b"])[y])
    assert model.atoms_.shape == (6, 40)
    assert list(model.atom_classes_) == list("ccaabb")
    assert model.options_["atoms_per_class"] == 2
    assert model.converged_


def test_warns_when_a_solver_runs_out():
    with pytest.warns(ConvergenceWarning, match="max_iter"):
        assert not LCLRDClassifier(max_iter=1, shape="flat").fit(*planted()).converged_


def test_verbose_shows_progress(capsys):
    LCLRDClassifier(verbose=True).fit(*planted())
    assert "fitting" in capsys.readouterr().err
    LCLRDClassifier(verbose=True, shape="flat").fit(*planted())
    assert "tuning" in capsys.readouterr().err


@pytest.mark.parametrize(
    "names", [["1", "02", "3"], [-4, 900, 7], [2.0, 1.0, 3.0], [True, False, True]]
)
def test_a_file_keeps_the_labels_type_and_the_feature_names(names, tmp_path):
    X, y = planted()
    frame, labels = pd.DataFrame(X).add_prefix("f"), np.array(names)[y]
    LCLRDClassifier().fit(frame, labels).save(tmp_path / "m.vicinal")
    loaded = vicinal.load(tmp_path / "m.vicinal")
    assert list(loaded.feature_names_in_) == list(frame)
    np.testing.assert_array_equal(loaded.predict(frame), labels, strict=True)


def test_a_loaded_model_can_be_cross_validated(kind, tmp_path):
    kind(tune=False, random_state=2**32 - 1).fit(*planted()).save(tmp_path / "m")
    assert (
        cross_val_score(vicinal.load(tmp_path / "m"), *planted(), cv=2, error_score="raise").min()
        > 0.8
    )


def test_whole_numbers_may_be_a_regression_target():
    X, _ = planted(20)
    assert not len(PCA().fit(X, X[:, 0].astype(int)).classes_)
