"""Completes an estimator's docstring from the options that the core declares."""

import inspect

from . import _core

READING_OPTIONS = (
    "resize",
    "encoder",
    "encoder_size",
    "encoder_mean",
    "encoder_std",
    "units",
    "range",
    "window",
    "hop",
)

PARAMETERS = """\
resize : int or (width, height), default=None
    Scale pictures to this size. An inspector then looks at all of those pixels.
encoder : str or path-like, default=None
    Describe photographs by a pretrained network: "dinov2-small", a folder that holds its weights,
    or an ONNX file. It needs ``vicinal[photos]``.
encoder_size : int or (width, height), default=None
    The size at which the network sees pictures. Left alone, it is what an ONNX file says, or 224;
    an inspector gives dinov2-small the area of 364 by 364, in the pictures' own proportions.
encoder_mean, encoder_std : float or three of them, default=None
    The normalisation of its values from 0 to 1. Left alone, ImageNet's.
units : str, default=None
    Of spectra whose files do not say, such as "transmittance" or "absorbance,nm". Queries in other
    units than the training data's are converted: set it anew for them.
range : str or pairs of numbers, default=None
    The parts of the spectra's axis to use, as in "900:1800,2800:3100". The model keeps them.
window, hop : int, default=None
    Cut recordings into samples of so many points, one at each hop, which is else the window. The
    model keeps them, and answers for each window.
unlabelled : label, default=None
    The label that marks a sample without one, such as -1. Their classes are inferred, and learned.
random_state : int or RandomState, default=None
    scikit-learn's name for ``seed``.
n_jobs : int, default=None
    Threads. ``None`` is every core, or as many as ``OMP_NUM_THREADS`` says.
verbose : bool, default=False
    Show progress on standard error."""

OWN_PARAMETERS = {
    "inspect": [
        """\
region : (left, top, right, bottom), default=None
    Look only at this box of each picture, in pixels. The model keeps it.
mask : path-like, Pillow image or array, default=None
    Look only where this picture is white, or true. The model keeps it."""
    ]
}

ATTRIBUTES = """\
classes_ : ndarray of shape (n_classes,)
    The labels, sorted.
options_ : dict
    Every option, at the value that the fit used.
transduction_ : ndarray of shape (n_samples,)
    With ``unlabelled``, each training sample's given or inferred label. One that is unlike every
    class keeps the mark.
n_given_, n_inferred_ : int
    How many labels of each kind the model holds.
notes_ : list of str
    What you should know of the last fit or enrolment.
axis_ : ndarray of shape (n_features_in_,) or None
    Where the values of spectra lie, if the training data said.
views_ : dict
    Each view's share of the vote.
best_params_ : dict
    The options that the fit chose, at the values that it kept.
best_score_ : float or None
    Their accuracy on held-out training samples.
converged_ : bool
    Whether every solver converged.
n_iter_ : int
    The most iterations that a solver took.
n_features_in_ : int
    The number of features.
feature_names_in_ : ndarray of shape (n_features_in_,)
    Their names, if the training data had any."""

EXAMPLE = """\
>>> from sklearn.datasets import load_wine
>>> from vicinal import {name}
>>> X, y = load_wine(return_X_y=True)
>>> model = {name}().fit(X[::2], y[::2])
>>> model.score(X[1::2], y[1::2]) > 0.8
True"""

INSPECTION = """\
>>> from sklearn.datasets import load_wine
>>> from vicinal import {name}
>>> X, y = load_wine(return_X_y=True)
>>> model = {name}().fit(X[y == 0])
>>> set(model.predict(X[y == 2]).tolist())
{{-1}}"""

QUANTITY = """\
>>> from sklearn.datasets import load_diabetes
>>> from vicinal import {name}
>>> X, y = load_diabetes(return_X_y=True)
>>> model = {name}().fit(X[::2], y[::2])
>>> model.score(X[1::2], y[1::2]) > 0.3
True"""

EXAMPLES = {"inspect": INSPECTION, "regress": QUANTITY, "pls": QUANTITY}

OPTIONS = {method.name: method.options for method in _core.methods()}


def _describe(option: _core.Option) -> str:
    start = (
        "a value that suits the data's shape" if option.default is None else repr(option.default)
    )
    rule = option.rule + (", or a dict by class" if option.key == "class_weight" else "")
    return (
        f"{option.key} : {rule}, default=None\n"
        f"    {option.help[0].upper()}{option.help[1:]}.\n    Left alone, it starts from {start}."
    )


def complete(estimator: type, method: str, attributes: str) -> str:
    sections = {
        "Parameters": "\n".join(
            [*map(_describe, OPTIONS[method]), *OWN_PARAMETERS.get(method, []), PARAMETERS]
        ),
        "Attributes": f"{inspect.cleandoc(attributes)}\n{ATTRIBUTES}".strip(),
        "Examples": EXAMPLES.get(method, EXAMPLE).format(name=estimator.__name__),
    }
    parts = (f"{title}\n{'-' * len(title)}\n{text}" for title, text in sections.items())
    return "\n\n".join([inspect.cleandoc(estimator.__doc__ or ""), *parts])
