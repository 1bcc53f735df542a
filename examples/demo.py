"""Start the service, select features from scikit-learn's breast-cancer data over HTTP, and stop again."""

import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from sklearn.datasets import load_breast_cancer

from wolfsift_cli.printing import print_report
from wolfsift_client import Client


@contextmanager
def running_service(folder: Path) -> Iterator[str]:
    """Gives the address of a `wolfsift serve` on a free port."""
    command = [sys.executable, "-m", "wolfsift_cli", "serve", "--port", "0", "--data-dir", str(folder / "data")]
    log = folder / "service.log"
    with (
        log.open("w") as errors,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, text=True) as service,
    ):
        try:
            for line in service.stdout or ():
                if address := re.search(r"ready at (\S+)", line):
                    yield address[1]
                    return
            sys.exit(f"The service did not start:\n{log.read_text()}")
        finally:
            service.terminate()


def main() -> None:
    cancer = load_breast_cancer(as_frame=True)
    table = cancer.data.assign(diagnosis=cancer.target_names[cancer.target])
    print("Starting the service. The first start compiles its kernels, and takes longer.", flush=True)
    with TemporaryDirectory() as folder, running_service(Path(folder)) as url, Client(url) as client:
        job = client.submit(table, target="diagnosis")
        print(f"Submitted {url}/jobs/{job.id}", flush=True)
        report = client.report(client.wait(job, progress=True))
        print()
        print_report(report, as_json=False)
    print("\nThe service has stopped. `wolfsift serve` starts one that keeps its results.")


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        main()
