import pytest


@pytest.fixture(scope="session")
def service(tmp_path_factory):
    """A real `wolfsift serve` at `.url`, with two workers and no keys."""
    from tests.support import Serve

    with Serve(tmp_path_factory.mktemp("service")) as running:
        yield running
