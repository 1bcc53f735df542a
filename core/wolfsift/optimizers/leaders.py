"""The grey wolves' three leaders, kept as the original code keeps them."""

from typing import Any

from numpy.typing import NDArray

from wolfsift.arrays import Floats


class Leaders:
    """Alpha, beta and delta. They outlive the pack, and one that is displaced is discarded, not moved down.

    Only this rule reproduces the published tables.
    """

    def __init__(self, positions: NDArray[Any], costs: Floats) -> None:
        self.positions = positions
        self.costs: list[float] = costs.tolist()

    def update(self, pack: NDArray[Any], costs: Floats) -> None:
        for member, cost in enumerate(costs.tolist()):
            for place, held in enumerate(self.costs):
                if cost < held:
                    self.positions[place], self.costs[place] = pack[member], cost
                if cost <= held:
                    break


def worst_three(costs: Floats) -> NDArray[Any]:
    """The wolves that HGDGWO replaces by its leaders' children. Alpha's takes the very worst."""
    return costs.argsort(kind="stable")[:-4:-1]
