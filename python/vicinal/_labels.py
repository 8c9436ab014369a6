"""The core and its model files know labels as text."""

from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray


def as_text(labels: NDArray[Any]) -> list[str]:
    """Whole numbers lose their decimal point, as they do when the command reads them."""
    return [
        str(int(label) if isinstance(label, float) and label.is_integer() else label)
        for label in labels.tolist()
    ]


def type_name(labels: NDArray[Any]) -> str:
    return {"i": "int", "u": "int", "f": "float", "b": "bool"}.get(labels.dtype.kind, "str")


def from_text(texts: list[str], kind: str) -> NDArray[Any]:
    """Without a kind, labels are numbers if nothing of their text is lost that way."""
    if kind == "bool":
        return np.array([text == "True" for text in texts])
    for number in {"": (int, float), "int": (int,), "float": (float,)}.get(kind, ()):
        with suppress(ValueError):
            labels = np.array([number(text) for text in texts])
            if as_text(labels) == texts:
                return labels
    return np.array(texts)
