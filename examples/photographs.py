"""Tells clothes apart wherever they lie in a scene, from five pictures of each kind.

Needs `vicinal[photos]`, and downloads facebook/dinov2-small from Hugging Face.
"""

import numpy as np
from fashion import draw, load_fashion, scenes
from vicinal import LCLRDClassifier

random = np.random.default_rng(0)
X, y = load_fashion("train", per_class=5)
queries, truth = load_fashion("t10k", per_class=10)
X, queries = scenes(X, random), scenes(queries, random)
rows = {}
for title, encoder in {"no encoder": None, "DINOv2": "dinov2-small"}.items():
    answers = LCLRDClassifier(encoder=encoder).fit(X, y).predict(queries)
    print(f"{title}: {(answers == truth).mean():.1%}")
    rows[title] = queries[::10], answers[::10]  # the first of each class
draw(rows, truth[::10], "photographs.png")
