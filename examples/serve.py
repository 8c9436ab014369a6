"""Packs a model for MLflow's server: serve.py MODEL FOLDER

Then `mlflow models serve -m FOLDER --env-manager local` answers at /invocations, where
{"inputs": [...]} holds rows of numbers, or pictures as nested lists, and
{"dataframe_records": [...]} holds rows with named columns.
"""

import sys
from typing import Any

import mlflow.pyfunc
import numpy as np
import vicinal


class Recogniser(mlflow.pyfunc.PythonModel):  # type: ignore[name-defined, unused-ignore]
    def load_context(self, context: Any) -> None:
        self.model = vicinal.load(context.artifacts["model"])

    def predict(self, context: Any, model_input: Any, params: Any = None) -> Any:
        # Numbers only: a path would let a client read the server's files.
        if not hasattr(model_input, "columns"):
            return self.model.predict(np.asarray(model_input, np.float32))
        # JSON keeps no order of keys, so named columns go by their names.
        names = getattr(self.model, "feature_names_in_", model_input.columns)
        is_named = any(isinstance(name, str) for name in model_input.columns)
        return self.model.predict((model_input[names] if is_named else model_input).astype("f4"))


if __name__ == "__main__":
    mlflow.pyfunc.save_model(
        sys.argv[2],
        python_model=Recogniser(),
        artifacts={"model": sys.argv[1]},
        pip_requirements=["vicinal"],
    )
