"""How long predictions take through REST, the client and the command.

python -m benchmarks.prediction_latency
"""

import subprocess
import threading
from functools import partial
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory

import httpx
import pandas as pd

from benchmarks.common import show
from benchmarks.speed.clock import ms, seconds
from tests.support import Serve
from tests.support.wolfsift import COMMAND
from tests.support.work import WAIT, accepted, upload
from wolfsift_cli.samples import sample
from wolfsift_client import Client

REQUESTS, BULK_COPIES = 300, 1500


def latencies(http: httpx.Client, path: str, **request: object) -> list[str]:
    first, *warm = (seconds(lambda: http.post(path, **request).raise_for_status(), 1) for _ in range(REQUESTS + 1))
    return [ms(first), ms(median(warm)), ms(quantiles(warm, n=100)[98])]


def through_interfaces(url: str, job: str, new: pd.DataFrame, folder: Path) -> list[list[str]]:
    def command(*arguments: object) -> None:
        subprocess.run([*COMMAND, *map(str, arguments)], check=True, capture_output=True)

    with Client(url) as client:
        model, saved, rows = client.model(job), folder / "model.wolfsift", []
        model.save(saved)
        tables = {folder / "one.csv": new[:1], folder / "many.csv": pd.concat([new] * BULK_COPIES)}
        for file, frame in tables.items():
            frame.to_csv(file, index=False)
        for name, predict in {
            "The library, from a DataFrame": lambda file: model.answer(tables[file]),
            "The client, from a DataFrame": lambda file: client.predict(job, tables[file]),
            "The client, from a CSV file": partial(client.predict, job),
            "`wolfsift predict`": partial(command, "predict", saved),
            "`wolfsift predict --server`": lambda file: command("predict", job, file, "--server", url),
        }.items():
            rows.append([name, *(ms(seconds(partial(predict, file), 3)) for file in tables)])
    return rows


def main() -> None:
    with TemporaryDirectory() as folder, Serve(Path(folder), workers=1) as service, service.client() as http:
        sample([Path(folder, "cancer.csv")])
        job = accepted(upload(http, "/jobs", Path(folder, "cancer.csv").read_bytes(), WAIT, target="diagnosis"))
        path, new = f"/jobs/{job['id']}/predictions", pd.read_csv(Path(folder, "cancer-new.csv"))
        new = new[job["result"]["names"]]
        as_json = partial(latencies, http, path, json={"X": new[:1].to_numpy().tolist(), "feature_names": list(new)})
        rows = [
            ["JSON", *as_json()],
            ["A CSV file", *latencies(http, path, files={"file": new[:1].to_csv(index=False)})],
        ]

        many, done = pd.concat([new] * BULK_COPIES).to_csv(index=False), threading.Event()

        def predict_in_bulk() -> None:
            with service.client() as other:
                while not done.is_set():
                    other.post(path, files={"file": many}).raise_for_status()

        (bulk := threading.Thread(target=predict_in_bulk)).start()
        rows.append([f"JSON, while others send {len(new) * BULK_COPIES:,} rows at a time", *as_json()])
        done.set()
        bulk.join()
        interfaces = through_interfaces(service.url, job["id"], new, Path(folder))
    title = f"One row through REST: {job['result']['model']['name']} on {new.shape[1]} features"
    show(title, ["", "First, ms", "Median, ms", "99th percentile, ms"], rows)
    show("Each interface", ["", "One row, ms", f"{len(new) * BULK_COPIES:,} rows, ms"], interfaces)


if __name__ == "__main__":
    main()
