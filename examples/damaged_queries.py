"""Ten pictures a class, and queries with a fifth of their pixels destroyed, beside an SVM."""

import numpy as np
from fashion import load_fashion
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer
from sklearn.svm import SVC
from vicinal import LCLRDClassifier

X, y = load_fashion("train", per_class=10)
clean, truth = load_fashion("t10k", per_class=100)
damaged = np.where(np.random.default_rng(0).random(clean.shape) < 0.2, 255, clean)

models = {"LC-LRD": LCLRDClassifier(), "SVM": make_pipeline(Normalizer(), SVC(C=100))}
for name, model in models.items():
    model.fit(X, y)
    print(
        f"{name}: clean {model.score(clean, truth):.1%}, damaged {model.score(damaged, truth):.1%}"
    )
