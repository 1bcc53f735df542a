import os

import pytest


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
