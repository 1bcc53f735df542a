"""Real servers on loopback, for the tests and the benchmarks."""

from tests.support.processes import eventually
from tests.support.wolfsift import Cluster, Serve

__all__ = ["Cluster", "Serve", "eventually"]
