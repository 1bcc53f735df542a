"""How far searches agree on a subset."""

from collections import Counter
from collections.abc import Collection

import numpy as np


def stability(subsets: list[list[int]], features: int, required: Collection[int] = ()) -> float | None:
    """Nogueira, Sechidis and Brown's measure (JMLR 18, 2018). It takes at least two subsets.

    Every subset has the required features, so they are left out.
    """
    if (count := len(subsets)) < 2:
        return None
    chosen = Counter(index for subset in subsets for index in subset if index not in required)
    if not chosen:
        return None
    shares, features = np.array(list(chosen.values())) / count, features - len(required)
    mean_share = shares.sum() / features
    if mean_share == 1:
        return 1.0
    variance = count / (count - 1) * (shares * (1 - shares)).sum() / features
    return float(1 - variance / (mean_share * (1 - mean_share)))
