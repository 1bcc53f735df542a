import os
import shutil
import sysconfig

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets

from wolfsift_client import Client


@pytest.fixture(scope="session")
def samples(tmp_path_factory):
    """The files that the docs' examples name."""
    folder = tmp_path_factory.mktemp("samples")

    def save(name, features, **others):
        pd.concat([pd.DataFrame(others), features], axis=1).to_csv(folder / name, index=False)

    X, y = datasets.load_breast_cancer(return_X_y=True, as_frame=True)
    rng = np.random.default_rng(0)
    save("cancer.csv", X, id=rng.permutation(len(y)) + 842_000, diagnosis=np.where(y, "B", "M"))
    X, y = datasets.load_wine(return_X_y=True, as_frame=True)
    save("wine.csv", X, cultivar=y)
    X, y = datasets.load_diabetes(return_X_y=True, as_frame=True, scaled=False)
    save("diabetes.csv", X, progression=y)
    patients = np.arange(60) // 2
    genes = pd.DataFrame(rng.normal(size=(60, 200)).round(3)).add_prefix("gene_")
    genes[["gene_7", "gene_42"]] += 2.0 * (patients % 2)[:, None]
    save("genes.csv", genes, patient=[f"p{n}" for n in patients], **{"class": np.where(patients % 2, "ill", "well")})
    return folder


@pytest.fixture
def folder(samples, tmp_path, monkeypatch):
    """The working folder, with its own copy of the samples."""
    shutil.copytree(samples, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture(autouse=True)
def _no_settings_from_outside(monkeypatch):
    monkeypatch.delenv("WOLFSIFT_SERVER", raising=False)
    monkeypatch.delenv("WOLFSIFT_API_KEY", raising=False)


@pytest.fixture
def client(service):
    with Client(service.url) as client:
        yield client


@pytest.fixture
def shell_path(monkeypatch):
    """Puts this environment's `wolfsift` first on PATH."""
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
