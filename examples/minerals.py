"""Made-up Raman spectra of three similar minerals."""

import numpy as np
from numpy.typing import NDArray

AXIS = np.linspace(200, 1400, 600)
PEAKS = {"calcite": [282, 712, 1086], "dolomite": [300, 725, 1098], "aragonite": [207, 704, 1085]}


def measure(mineral: str, random: np.random.Generator, faulty: bool = False) -> NDArray[np.float64]:
    centres = np.array(PEAKS[mineral])[:, None] + faulty * random.uniform(-8, 8)
    heights = random.uniform(0.7, 1.3, 3) * [0.3, 0.1, 1]
    counts: NDArray[np.float64] = heights @ (1 / (1 + ((AXIS - centres) / 6) ** 2))
    if faulty:  # fluorescence, and cosmic rays
        counts += random.uniform(0, 2) * np.exp(-(((AXIS - random.uniform(200, 1400)) / 600) ** 2))
        counts[random.integers(0, len(AXIS), 3)] += 5
    return counts + random.normal(0, 0.005, len(AXIS))
