"""Every way in gives the same answer."""

import json
import subprocess
import sys
from pathlib import Path

import pandas as pd

from wolfsift.selector import WolfSelector


def test_curl_client_command_and_selector_choose_alike(service, client, folder, shell_path, need):
    need("curl")

    def output(*command):
        return json.loads(subprocess.check_output(command))

    spec = 'spec={"target": "diagnosis"}'
    job = output("curl", "-sf", "-H", "Prefer: wait=200", "-F", "file=@cancer.csv", "-F", spec, f"{service.url}/jobs")
    result, command = job["result"], ("wolfsift", "select", "cancer.csv", "--target", "diagnosis", "--json")
    assert output(*command) == result
    assert output(*command, "--server", service.url) == result
    assert client.select("cancer.csv", target="diagnosis").result.model_dump(mode="json") == result

    X = pd.read_csv("cancer.csv")
    selector = WolfSelector().fit(X, X.pop("diagnosis"))
    assert selector.get_feature_names_out().tolist() == result["names"]
    assert selector.get_support(indices=True).tolist() == result["indices"]


def test_the_demo_prints_a_result_and_leaves_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    printed = subprocess.check_output([sys.executable, Path(__file__).parents[2] / "examples/demo.py"], text=True)
    assert "of 30 features selected for diagnosis" in printed
    assert "Held-out balanced accuracy: 0.9" in printed
    assert list(tmp_path.iterdir()) == []
