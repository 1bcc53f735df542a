import pytest

from tests.support import Serve
from tests.web.visits import Visit

KEYS = "ann:ann-secret, bob:bob-secret"


@pytest.fixture(scope="session")
def keyed(tmp_path_factory):
    """A service with keys, under a prefix."""
    with Serve(
        tmp_path_factory.mktemp("keyed"), workers=1, api_keys=KEYS, root_path="/ml", max_bytes=100_000
    ) as running:
        yield running


@pytest.fixture(scope="module")
def window(browser):
    """Shared, as opening one costs more than most tests."""
    return Visit(browser)


@pytest.fixture
def visit(window):
    """Opens a service's pages, which must ask nothing of any other address and report no fault."""
    yield window.begin
    window.page.goto("about:blank")
    assert window.faults == []


@pytest.fixture
def http(service):
    with service.client() as client:
        yield client
