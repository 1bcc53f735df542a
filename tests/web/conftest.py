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


@pytest.fixture
def visit(browser):
    """Opens a service's pages in a new browser, which must ask nothing of any other address and report no fault."""
    visits = []

    def begin(service, prefix="", **options):
        visits.append(Visit(browser, service.url + prefix, **options))
        return visits[-1]

    yield begin
    for each in visits:
        each.page.context.close()
    assert [fault for each in visits for fault in each.faults] == []


@pytest.fixture
def http(service):
    with service.client() as client:
        yield client
