"""An installed wheel trains, saves, loads and answers, with only its declared dependencies."""

import subprocess
import sys
import tempfile

import vicinal
from sklearn.datasets import load_digits

X, y = load_digits(return_X_y=True)
with tempfile.TemporaryDirectory() as folder:
    vicinal.LCLRDClassifier().fit(X[:200], y[:200]).save(f"{folder}/digits.vicinal")
    accuracy = vicinal.load(f"{folder}/digits.vicinal").score(X[200:], y[200:])
print(f"vicinal {vicinal.__version__}: {accuracy:.1%} of the digits are right")
assert accuracy > 0.8
subprocess.run([sys.executable, "-m", "vicinal", "methods"], check=True, capture_output=True)
