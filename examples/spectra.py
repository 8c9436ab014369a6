"""Tells three made-up minerals apart from three spectra each, though the queries are faulty."""

import matplotlib.pyplot as plt
import numpy as np
from minerals import AXIS, PEAKS, measure
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from vicinal import LCLRDClassifier

random = np.random.default_rng(0)
labels, truth = 3 * list(PEAKS), 50 * list(PEAKS)
library = np.array([measure(mineral, random) for mineral in labels])
queries = np.array([measure(mineral, random, faulty=True) for mineral in truth])
ours = LCLRDClassifier()
for model in (ours, LinearDiscriminantAnalysis(solver="lsqr", shrinkage="auto")):
    print(f"{type(model).__name__}: {model.fit(library, labels).score(queries, truth):.1%}")

figure, chart = plt.subplots(figsize=(9, 3), layout="constrained")
chart.plot(AXIS, queries[0], color="silver", label="the query")
chart.plot(
    AXIS, ours.repair(queries[:1])[0], label=f"repaired, and named {ours.predict(queries[:1])[0]}"
)
chart.plot(AXIS, library[0], label=f"{labels[0]} in the library")
chart.set(xlabel="Raman shift, 1/cm", ylim=(-0.1, 3.5))
chart.legend()
figure.savefig("spectra.png")
