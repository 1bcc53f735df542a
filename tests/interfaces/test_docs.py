"""Runs the examples of README.md and docs/*.md.

A page's python and sh blocks run in order, in a folder that has the sample files, and keep their variables.
`<!-- not run -->` on the line before a block leaves it out.
"""

import os
import re
import subprocess
import textwrap
from pathlib import Path

import pytest

from wolfsift_client.async_client import DEFAULT_URL

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(r"^(?P<skip> *<!-- not run -->\s*\n)? *```(?P<language>\w*)\n(?P<code>.*?)^ *```$", re.M | re.S)
SHELLS = ("sh", "bash", "shell")


def examples(text):
    return [
        (block["language"], textwrap.dedent(block["code"]))
        for block in BLOCK.finditer(text)
        if not block["skip"] and block["language"] in ("python", *SHELLS)
    ]


def run_examples(text, url):
    names, variables = {"__name__": "example"}, dict(os.environ)
    for language, code in examples(text.replace(DEFAULT_URL, url)):
        if language == "python":
            exec(compile(code, "example", "exec"), names)
            continue
        script = f"{code}\nenv -0 > .variables"
        done = subprocess.run(["bash", "-aeo", "pipefail", "-c", script], env=variables, capture_output=True, text=True)
        assert done.returncode == 0, f"{code}\n{done.stdout[-2000:]}\n{done.stderr[-2000:]}"
        assert not re.search(r'"status": ?[45]\d\d\b', done.stdout), f"{code}\n{done.stdout[-2000:]}"
        variables = dict(entry.split("=", 1) for entry in Path(".variables").read_text().split("\0") if entry)


PAGES = [page for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))) if examples(page.read_text("utf-8"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, service, folder, shell_path, monkeypatch, need):
    need(*(program for program in ("curl", "jq") if f"{program} " in page.read_text("utf-8")))
    monkeypatch.setenv("WOLFSIFT_SERVER", service.url)
    run_examples(page.read_text("utf-8"), service.url)


def test_a_broken_example_fails_unless_marked(folder):
    page = "```sh\nA=1\n```\n```text\nfalse\n```\n```sh\ntest $A = 1\n```\n{}```sh\nfalse | cat\n```\n"
    run_examples(page.format("<!-- not run -->\n"), "")
    with pytest.raises(AssertionError, match="false"):
        run_examples(page.format(""), "")
