"""Running the examples of docs/integrating.md as their readers would."""

import json
import re
import subprocess
from pathlib import Path

from tests.support.servers import environment
from tests.support.work import table

PAGE = Path(__file__).parents[2] / "docs/integrating.md"
ROWS = {"X": [[row % 3, row % 2 + row / 100] for row in range(20)], "y": [row % 2 for row in range(20)]}
"""Only column 1 tells the classes apart."""


def example(language):
    return re.search(f"^```{language}\n(.*?)^```$", PAGE.read_text(), re.M | re.S)[1]


class Reader:
    """Someone with a folder, a table in which column 0 or 1 is enough, and a service's address and key."""

    def __init__(self, folder, url, key):
        self._folder, self._variables = folder, environment({"WOLFSIFT_SERVER": url, "WOLFSIFT_API_KEY": key})
        (folder / "cancer.csv").write_bytes(table(features=6).replace(b"label", b"diagnosis"))

    def run(self, *command):
        """Its output, which has no warning."""
        done = subprocess.run(command, cwd=self._folder, env=self._variables, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        assert not re.search("warn|⚠", done.stdout + done.stderr, re.I), done.stdout + done.stderr
        return done.stdout

    def check_indices(self, *command):
        """The program prints the indices of the file's job, and then those of a job on ROWS."""
        of_file, of_rows = (json.loads(re.search(r"\[.*?\]", line)[0]) for line in self.run(*command).splitlines())
        assert {0, 1} & set(of_file)
        assert of_rows == [1]
