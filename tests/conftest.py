import os

import pytest

# Tests run side by side, and idle threads of the numerical libraries would spin on each other's cores.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@pytest.fixture(scope="session")
def need():
    """Skips a test on a machine that lacks something. In CI it fails instead."""
    from tests.support.servers import missing

    def check(*needs):
        if lacking := missing(*needs):
            (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"needs {', '.join(lacking)}")

    return check


@pytest.fixture(scope="session")
def service(tmp_path_factory):
    """A real `wolfsift serve` at `.url`, with two workers and no keys."""
    from tests.support import Serve

    with Serve(tmp_path_factory.mktemp("service")) as running:
        yield running


@pytest.fixture(scope="module")
def browser(need):
    """For one module only: while it is open, Playwright holds the thread's event loop."""
    need("axe-core", "chromium", "playwright")
    from tests.support.browser import launch

    with launch() as running:
        yield running
