"""Five handwritten digits in two dimensions. Writes slsda.png."""

import matplotlib.pyplot as plt
from sklearn.datasets import load_digits
from vicinal import SLSDA

X, y = load_digits(n_class=5, return_X_y=True)
points = SLSDA(n_components=2).fit(X[::2], y[::2]).transform(X[1::2])

dots = plt.scatter(points[:, 0], points[:, 1], c=y[1::2], cmap="tab10", s=12)
plt.legend(*dots.legend_elements(), title="digit")
plt.title("Held-out digits, projected by SLSDA")
plt.savefig("slsda.png", dpi=120)
