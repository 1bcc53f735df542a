"""Headless Chromium, and a check of accessibility."""

import shutil
import sys
from contextlib import contextmanager
from pathlib import Path

AXE = Path(sys.prefix, "node_modules/axe-core/axe.min.js")
LAPTOP, PHONE = {"width": 1280, "height": 800}, {"width": 360, "height": 740}
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-site-isolation-trials",  # Or each page would pay for a process of its own.
]


@contextmanager
def launch():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)


def serious_faults(page):
    """What axe-core rates serious or critical: each rule, with the first elements that break it."""
    if page.evaluate("typeof axe") == "undefined":
        page.evaluate(AXE.read_text())
    found = page.evaluate("axe.run({resultTypes: ['violations'], preload: false}).then(all => all.violations)")
    return [
        (rule["id"], [node["html"][:200] for node in rule["nodes"][:3]])
        for rule in found
        if rule["impact"] in ("serious", "critical")
    ]
