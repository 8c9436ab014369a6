"""LC-LRD as the head on a pretrained network's embeddings, beside logistic regression.

Needs `pip install timm`, and downloads timm/resnet18.a1_in1k from Hugging Face.
"""

from typing import Any

import timm
import torch
from fashion import load_fashion
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from vicinal import LCLRDClassifier

network = timm.create_model("resnet18.a1_in1k", pretrained=True, num_classes=0).eval()


def embed(pictures: NDArray[Any]) -> Any:
    batch = torch.tensor(pictures).float().reshape(-1, 1, 28, 28).expand(-1, 3, -1, -1)
    batch = torch.nn.functional.interpolate((batch / 255 - 0.45) / 0.225, size=112, mode="bilinear")
    with torch.no_grad():
        return torch.cat([network(part) for part in batch.split(100)]).numpy()


queries, truth = load_fashion("t10k", per_class=100)
queries = embed(queries)
for per_class in (5, 20, 50):
    X, y = load_fashion("train", per_class)
    X = embed(X)
    logistic = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
    ours, theirs = (head.fit(X, y).score(queries, truth) for head in (LCLRDClassifier(), logistic))
    print(f"{per_class} a class: LC-LRD {ours:.1%}, logistic regression {theirs:.1%}")
