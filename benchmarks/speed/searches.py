"""Whole searches through REST, on one worker, beside the fastest peer at the same number of evaluations."""

import json
import time
from pathlib import Path
from statistics import geometric_mean, median
from typing import Any, NamedTuple

import httpx

from benchmarks.common import GENE_SETS, MEDICAL_SETS, show
from benchmarks.speed.clock import ms, times
from benchmarks.speed.peers import fitness_spec, peer_costs
from wolfsift.optimizers import REGISTRY

WAIT = {"Prefer": "wait=300"}


class Timing(NamedTuple):
    seconds: float
    run: dict[str, Any]


def time_job(client: httpx.Client, spec: dict[str, Any], file: Path | None = None, repeats: int = 5) -> Timing:
    """The median time from POST to result. Each job is then erased, so that no upload finds its table stored."""
    durations = []
    for _ in range(repeats):
        upload = file and {
            "files": {"file": file.read_bytes()},
            "data": {"spec": json.dumps(spec | {"target": "class"})},
        }
        started = time.perf_counter()
        job = client.post("/jobs", headers=WAIT, **(upload or {"json": spec})).raise_for_status().json()
        durations.append(time.perf_counter() - started)
        assert job["status"] == "succeeded", job
        run = client.get(f"/jobs/{job['id']}/report").json()["runs"][0]
        client.delete(f"/jobs/{job['id']}").raise_for_status()
    return Timing(median(durations), run)


def store(client: httpx.Client, file: Path) -> str:
    upload = {"files": {"file": file.read_bytes()}, "data": {"spec": json.dumps({"target": "class"})}}
    return client.post("/datasets", **upload).raise_for_status().json()["id"]


def compare(
    client: httpx.Client, data: Path, title: str, cases: list[tuple[str, str, Any]], holdout: bool = False
) -> None:
    """`cases` are (label, set, optimizer)."""
    rows, ratios = [], []
    for label, name, optimizer in cases:
        file, spec = data / f"{name}.csv.gz", {"optimizer": optimizer, "fitness": fitness_spec(holdout)}
        spec["validation"] = None
        costs = peer_costs(data, name, holdout)
        peer = min(costs, key=costs.__getitem__)
        repeats = 1 if str(optimizer).startswith("hgdgwo") else 5
        uploaded = time_job(client, spec, file, repeats)
        dataset = store(client, file)
        stored = time_job(client, spec | {"dataset": dataset}, None, repeats)
        client.delete(f"/datasets/{dataset}").raise_for_status()

        evaluations, hits = stored.run["evaluations"], stored.run["cache_hits"]
        theirs = costs[peer] * evaluations
        ratios.append(
            [theirs / uploaded.seconds, theirs / stored.seconds, theirs * (1 - hits / evaluations) / stored.seconds]
        )
        figures = [
            f"{evaluations:,}",
            f"{hits:,}",
            f"{ms(costs[peer])} ({peer})",
            ms(uploaded.seconds),
            ms(stored.seconds),
        ]
        rows.append([label, *figures, *map(times, ratios[-1])])
    rows.append(
        ["Geometric mean", *[""] * 5, *(f"**{times(geometric_mean(each))}**" for each in zip(*ratios, strict=True))]
    )
    header = ["", "Evaluations", "Cache hits", "Fastest peer, ms each", "With upload, ms", "Stored, ms"]
    show(title, [*header, "Ratio, with upload", "Ratio, stored", "Stored, hits not counted"], rows)


def _on(sets: list[str], name: str, transfer: str) -> list[tuple[str, str, Any]]:
    return [(each, each, {"name": name, "transfer": transfer}) for each in sets]


def genes(client: httpx.Client, data: Path) -> None:
    compare(client, data, "ibgwo4-v2 on the gene sets, 5-fold", _on(GENE_SETS, "ibgwo4", "v2"))


def holdout(client: httpx.Client, data: Path) -> None:
    compare(client, data, "ibgwo4-v2 on the gene sets, one 80/20 split", _on(GENE_SETS, "ibgwo4", "v2"), holdout=True)


def dense(client: httpx.Client, data: Path) -> None:
    compare(client, data, "ibgwo3-s2 on the gene sets, 5-fold", _on(GENE_SETS, "ibgwo3", "s2"))


def medical(client: httpx.Client, data: Path) -> None:
    compare(client, data, "ibgwo4-v2 on the medical sets, 5-fold", _on(MEDICAL_SETS, "ibgwo4", "v2"))


def optimizers(client: httpx.Client, data: Path) -> None:
    compare(client, data, "Every optimizer on leukemia1, 5-fold", [(name, "leukemia1", name) for name in REGISTRY])
