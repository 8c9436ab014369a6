"""Recognition from few samples, even damaged ones, as scikit-learn estimators."""

import importlib
from typing import TYPE_CHECKING, Any

from . import _core

__version__ = _core.version()

if TYPE_CHECKING:
    from ._api import *  # noqa: F403
else:
    # scikit-learn takes a second to load, which the command does without.
    def __getattr__(name: str) -> Any:
        if name.startswith("_") and name != "__all__":
            raise AttributeError(f"module 'vicinal' has no attribute '{name}'")
        api = importlib.import_module("._api", __name__)
        globals().update({own: getattr(api, own) for own in [*api.__all__, "__all__"]})
        if name not in globals():
            raise AttributeError(f"module 'vicinal' has no attribute '{name}'")
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*__getattr__("__all__"), *globals()})
