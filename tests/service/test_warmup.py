import json
import subprocess
import sys

SCRIPT = """
import gc, json, sys
import numba, numpy as np, pandas as pd, psutil
from wolfsift.data.reader import read_table
from wolfsift.model.building import build_model
from wolfsift.selection.plan import Plan
from wolfsift.selection.assemble import assemble
from wolfsift.selection.search import run_search
from wolfsift.optimizers.watcher import Watcher
from wolfsift.spec.selection import Spec
from wolfsift_services.models import NewModel
from wolfsift_worker.warmup import warm_up

def loaded():
    kernels = [each for each in gc.get_objects() if type(each) is numba.core.registry.CPUDispatcher]
    compiled = {f"{each.__name__}{signature}" for each in kernels for signature in each.signatures}
    return compiled | {name for name in sys.modules if name.count(".") < 2}

rng = np.random.default_rng(1)
table = pd.DataFrame(rng.normal(size=(160, 12))).add_prefix("x").assign(site=list("nsew") * 40, who=np.arange(160) // 2)
table["y"] = table.x0 * table.x1 + table.x2
plans = []
for rows, fields in [
    (table.assign(y=table.y > 0), {}),
    (table[:60].assign(y=np.digitize(table.y[:60], [-0.5, 0.5])), {"groups": "who"}),
    (table[:60], {"task": "regression"}),
    (table.assign(y=table.y > 0), {"optimizer": "ibgwo4"}),
]:
    spec = Spec(target="y", validation={"folds": 2}, **fields)
    plans.append(Plan(read_table(rows, spec), spec))
threads = psutil.Process().num_threads()
warm_up()
started, before = psutil.Process().num_threads() - threads, loaded()
for plan in plans:
    outcomes = [run_search(plan, number, Watcher()) for number in range(plan.searches)]
    NewModel.of(build_model(plan, assemble(plan, outcomes)))
print(json.dumps({"threads": started, "late": sorted(loaded() - before)}))
"""


def test_usual_jobs_import_and_compile_nothing_after_the_warm_up(monkeypatch):
    for library in ("OMP", "OPENBLAS"):
        monkeypatch.setenv(f"{library}_NUM_THREADS", "1")
    assert json.loads(subprocess.check_output([sys.executable, "-c", SCRIPT])) == {"threads": 0, "late": []}
