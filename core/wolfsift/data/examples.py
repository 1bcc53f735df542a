"""Tables to try things on."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pandas import DataFrame

NEW_ROWS = 69


def sample_tables() -> dict[str, "DataFrame"]:
    """Three are scikit-learn's. The genes are made up: two rows for each patient, and two genes that matter."""
    import numpy as np
    import pandas as pd
    from sklearn import datasets

    def table(features: "DataFrame", **leading: object) -> "DataFrame":
        joined = pd.concat([pd.DataFrame(leading), features], axis=1)
        joined.attrs["target"] = list(leading)[-1]
        return joined

    rng = np.random.default_rng(0)
    X, y = datasets.load_breast_cancer(return_X_y=True, as_frame=True)
    order = rng.permutation(len(y))
    cancer = table(X, id=order + 842_000, diagnosis=np.where(y, "B", "M"))
    wine, cultivar = datasets.load_wine(return_X_y=True, as_frame=True)
    diabetes, progression = datasets.load_diabetes(return_X_y=True, as_frame=True, scaled=False)
    patients = np.arange(60) // 2
    genes = pd.DataFrame(rng.normal(size=(60, 200))).add_prefix("gene_")
    genes[["gene_7", "gene_42"]] += 2.0 * (patients % 2)[:, None]
    about = {"patient": [f"p{n}" for n in patients], "class": np.where(patients % 2, "ill", "well")}
    return {
        "cancer.csv": cancer[order >= NEW_ROWS],
        "cancer-new.csv": cancer[order < NEW_ROWS],
        "wine.csv": table(wine, cultivar=cultivar),
        "diabetes.csv": table(diabetes, progression=progression),
        "genes.csv": table(genes.round(3), **about),
    }
