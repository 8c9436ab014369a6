"""Packs a model for MLflow's server: serve.py MODEL FOLDER

Then `mlflow models serve -m FOLDER --env-manager local` answers at /invocations, where
{"inputs": [...]} holds rows of numbers, or pictures as nested lists.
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
        return self.model.predict(np.asarray(model_input, np.float32))


if __name__ == "__main__":
    mlflow.pyfunc.save_model(
        sys.argv[2],
        python_model=Recogniser(),
        artifacts={"model": sys.argv[1]},
        pip_requirements=["vicinal"],
    )
